// SPDX-License-Identifier: GPL-2.0-only
/* Spends time in code whose symbols are unusual, each part under a caller of its own. x86-64. */
#include "burn.h"

#define LOOP "1: dec %rdi; jnz 1b; ret;"
#define TURNS 40000000

/* The last has unwind rules and no symbol, and must not be taken for more of its neighbour. */
__asm__(".text; .globl untyped, unsized, with_rules;"
	"untyped:" LOOP ".type unsized, @function; unsized:" LOOP "with_rules: .cfi_startproc;" LOOP
	".cfi_endproc;"
	".globl before; before: ret; .Lnameless: .cfi_startproc;" LOOP ".cfi_endproc;"
	".data; nameless: .quad .Lnameless; .text");

void __aliased_inside(void), parted(int always);
void untyped(long turns), unsized(long turns), with_rules(long turns);
extern void (*nameless)(long turns);

KEPT static void chosen(void)
{
	BURN(20);
}

__attribute__((used)) static void (*choose(void))(void)
{
	return chosen;
}

void indirect(void) __attribute__((ifunc("choose")));

KEPT void __aliased_inside(void)
{
	BURN(21);
}

void aliased(void) __attribute__((weak, alias("__aliased_inside")));

KEPT __attribute__((cold)) static void rarely(void)
{
	STAY();
}

KEPT void parted(int always)
{
	if (always) {
		rarely();
		BURN(22);
		rarely();
	}
	STAY();
}

int main(int argc, char **argv)
{
	untyped(TURNS);
	unsized(TURNS);
	with_rules(TURNS);
	nameless(TURNS);
	indirect();
	__aliased_inside();
	parted(argc);
	return 0;
}
