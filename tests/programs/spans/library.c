// SPDX-License-Identifier: GPL-2.0-only
long in_library(long value);

long in_library(long value)
{
	return value * 2;
}
