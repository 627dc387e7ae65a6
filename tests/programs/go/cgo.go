// SPDX-License-Identifier: GPL-2.0-only

// With this file, the system's linker makes the program, and C code comes before Go's.
package main

// int answer(void) { return 42; }
import "C"

var answer = C.answer()
