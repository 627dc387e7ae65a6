/* SPDX-License-Identifier: GPL-2.0-only */
/* The help for --sort, which lists the keys from their table. */
#ifndef WPLAT_CMD_KEY_HELP_H
#define WPLAT_CMD_KEY_HELP_H

/* It is typed as a key of report, but is a view of its own, since one sample counts for many files. */
#define FILE_KEY "file"

/* All keys; those that mean the same in two recordings; those that a live view has. */
extern char key_help[], shared_key_help[], live_key_help[];
/* Those of a table of waits. */
extern char wait_key_help[];
/* All but the view by file. */
extern char row_key_help[];

/* Fills them in. */
void key_help_init(void);

#endif
