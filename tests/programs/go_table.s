# SPDX-License-Identifier: GPL-2.0-only
# One function with one inlined call, in the table of Go 1.20. A real one is too large to fuzz.

	.text
code:	.skip 16, 0x90
end:

	.section .gopclntab, "a"
header:	.long 0xfffffff1
	.byte 0, 0, 1, 8
	.quad 1, 1, 0, names - header, units - header, files - header, values - header, index - header
names:	.asciz "main.host"
callee:	.asciz "main.inlined"
units:	.long 0
files:	.asciz "main.go"
values:	.byte 0
zeros:	.byte 2, 16, 0
lines:	.byte 20, 8, 6, 8, 0
calls:	.byte 0, 8, 2, 8, 0
	.balign 8
index:	.long 0, record - index, end - code
record:	.long 0, 0, 0, 0, zeros - values, zeros - values, lines - values, 3, 0, 9
	.byte 0, 0, 0, 4
	.long 0, 0, calls - values, -1, -1, -1, 0
tree:	.long 0, callee - names, 0, 12

	.data
	.balign 8
	.quad header
	.irp part, names, units, files, values, index, index
	.quad \part, 1, 1
	.endr
	.quad 0, code, end, code
	.fill 17, 8
	.quad tree

	.section .note.GNU-stack, "", @progbits
