// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/arch.h"

#define JUMP_BYTES 6 /* ff 25, and a displacement from the next instruction */

size_t arch_stub_size(const u8 *code, size_t size, u64 declared)
{
	if (declared == 8 || declared == 16)
		return declared;
	/* A short stub is a jump and two bytes of padding. */
	return size >= 8 && code[0] == 0xff && code[1] == 0x25 && code[JUMP_BYTES] != 0x68 ? 8 : 16;
}

u64 arch_stub_slot(const u8 *code, size_t size, u64 address)
{
	int displacement;

	for (size_t at = 0; at + JUMP_BYTES <= size; at++) {
		if (code[at] != 0xff || code[at + 1] != 0x25)
			continue;
		memcpy(&displacement, code + at + 2, sizeof(displacement));
		return address + at + JUMP_BYTES + displacement;
	}
	return 0;
}
