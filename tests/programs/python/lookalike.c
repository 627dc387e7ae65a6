// SPDX-License-Identifier: GPL-2.0-only
/* A small library with the symbols of an interpreter, for a fuzzer to start from. */
const unsigned long Py_Version = 0x030d00f0;
unsigned long PyCode_Type = 1;
unsigned long _PyRuntime[96] = { 0x7970677562656478, 0x030d00f0 };

void _PyEval_EvalFrameDefault(void);

void _PyEval_EvalFrameDefault(void)
{
}
