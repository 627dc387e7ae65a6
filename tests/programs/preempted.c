// SPDX-License-Identifier: GPL-2.0-only
/*
 * Enters a function as Go's signal handler enters runtime.asyncPreempt: the address on the stack
 * follows no call. Here it follows a return, which has other unwind rules. For x86-64.
 */
void interrupted(void);

asm(".text\n"
    ".type runtime.asyncPreempt.abi0, @function\n"
    "runtime.asyncPreempt.abi0:\n"
    "	.cfi_startproc\n"
    "	mov $500000000, %ecx\n"
    "1:	dec %ecx\n"
    "	jnz 1b\n"
    "	ret\n"
    "	.cfi_endproc\n"
    ".size runtime.asyncPreempt.abi0, . - runtime.asyncPreempt.abi0\n"

    ".type interrupted, @function\n"
    "interrupted:\n"
    "	.cfi_startproc\n"
    "	push $1\n"
    "	.cfi_def_cfa_offset 16\n"
    "	lea 3f(%rip), %rax\n"
    "	push %rax\n"
    "	jmp runtime.asyncPreempt.abi0\n"
    "2:	pop %rax\n"
    "	.cfi_def_cfa_offset 8\n"
    "	ret\n"
    "	.cfi_def_cfa_offset 16\n"
    "3:	jmp 2b\n"
    "	.cfi_endproc\n"
    ".size interrupted, . - interrupted\n");

int main(void)
{
	interrupted();
	return 0;
}
