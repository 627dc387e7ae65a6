/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel cuts a long command name after 15 bytes, even inside a character. */
#ifndef WPLAT_STORE_COMMS_H
#define WPLAT_STORE_COMMS_H

#include "store/recording.h"

/*
 * Gives each such name a string of whole characters. Other uses of the stored one keep it. Returns
 * false if it had to load the waits that were put off, and one is not valid.
 */
bool comms_drop_cut_characters(struct recording *rec);

#endif
