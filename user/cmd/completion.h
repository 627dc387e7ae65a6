/* SPDX-License-Identifier: GPL-2.0-only */
/* Completion scripts for shells, from the verbs' tables. */
#ifndef WPLAT_CMD_COMPLETION_H
#define WPLAT_CMD_COMPLETION_H

#include <stdio.h>

void completion_write_bash(FILE *out);
void completion_write_zsh(FILE *out);

#endif
