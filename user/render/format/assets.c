// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/assets.h"

/* The assembler reads the file, from the root of the tree. The Makefile knows of the dependency. */
#define FILE_TEXT(file) ".incbin \"user/render/assets/" file "\"\n"
#define EMBED(symbol, texts)                                                     \
	__asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ":\n" texts \
		".byte 0\n.popsection")

/* clang-format off */
#define REPORT_SCRIPTS \
	FILE_TEXT("report/data.js") \
	FILE_TEXT("report/sums.js") \
	FILE_TEXT("report/parts.js") \
	FILE_TEXT("report/chart.js") \
	FILE_TEXT("report/timeline.js") \
	FILE_TEXT("report/flames.js") \
	FILE_TEXT("report/tables.js") \
	FILE_TEXT("report/main.js")
/* clang-format on */

EMBED(asset_flame_css, FILE_TEXT("flame.css"));
EMBED(asset_flame_js, FILE_TEXT("flame.js"));
EMBED(asset_report_html, FILE_TEXT("report/page.html"));
EMBED(asset_report_css, FILE_TEXT("report/page.css"));
EMBED(asset_report_js, REPORT_SCRIPTS);
