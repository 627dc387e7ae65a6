// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/arch.h"

#ifdef __x86_64__

#define JUMP_BYTES 6 /* ff 25, and a displacement from the next instruction */

u64 arch_return_address(u64 saved)
{
	return saved;
}

size_t arch_stub_start(const u8 *code, size_t size)
{
	return 0;
}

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

#else /* arm64 */

#define NOP 0xd503201f
#define BRANCH_TO_X17 0xd61f0220
#define PUSH_X16_X30 0xa9bf7bf0
#define IS_PAGE_TO_X16(word) (((word)&0x9f00001f) == 0x90000010) /* adrp x16, PAGE */
#define IS_LOAD_TO_X17(word) (((word)&0xffc003ff) == 0xf9400211) /* ldr x17, [x16, OFFSET] */
#define HEADER_BYTES 32

/* XPACLRI knows how wide this kernel's addresses are. A CPU that signs nothing ignores it. */
u64 arch_return_address(u64 saved)
{
	register u64 link __asm__("x30") = saved;

	__asm__("hint #7" : "+r"(link));
	return link;
}

static u32 instruction(const u8 *code, size_t size, size_t index)
{
	u32 word = 0;

	if ((index + 1) * sizeof(word) <= size)
		memcpy(&word, code + index * sizeof(word), sizeof(word));
	return word;
}

/* The header pushes two registers, perhaps after a BTI. */
size_t arch_stub_start(const u8 *code, size_t size)
{
	return instruction(code, size, 0) == PUSH_X16_X30 ||
			       instruction(code, size, 1) == PUSH_X16_X30 ?
		       HEADER_BYTES :
		       0;
}

/* A plain stub is four instructions. With BTI or authentication, it is padded to six. */
size_t arch_stub_size(const u8 *code, size_t size, u64 declared)
{
	size_t first = arch_stub_start(code, size) / sizeof(u32);

	return instruction(code, size, first + 3) == BRANCH_TO_X17 &&
			       instruction(code, size, first + 4) != NOP ?
		       16 :
		       24;
}

u64 arch_stub_slot(const u8 *code, size_t size, u64 address)
{
	for (size_t i = 0; i < 2; i++) {
		u32 page = instruction(code, size, i), load = instruction(code, size, i + 1);
		/* 21 signed bits, in two fields. */
		s64 pages = (int)(page << 8) >> 13;

		pages = pages * 4 + (page >> 29 & 3);
		if (IS_PAGE_TO_X16(page) && IS_LOAD_TO_X17(load))
			return ((address + i * sizeof(u32)) & ~0xfffULL) + pages * 0x1000 +
			       (load >> 10 & 0xfff) * sizeof(u64);
	}
	return 0;
}

#endif
