// SPDX-License-Identifier: GPL-2.0-only
#include "render/assets.h"

/* The assembler reads the file, from the root of the tree. The Makefile knows of the dependency. */
#define EMBED(symbol, file)                                 \
	__asm__(".pushsection .rodata\n"                    \
		".globl " #symbol "\n" #symbol ":\n"        \
		".incbin \"user/render/assets/" file "\"\n" \
		".byte 0\n"                                 \
		".popsection")

EMBED(asset_flame_css, "flame.css");
EMBED(asset_flame_js, "flame.js");
