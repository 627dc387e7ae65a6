// SPDX-License-Identifier: GPL-2.0-only
/* A Python that is a library. */
#include <Python.h>

int main(int argc, char **argv)
{
	return Py_BytesMain(argc, argv);
}
