/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints, on standard error, remarks that the page makes too. */
#ifndef WPLAT_CMD_NOTES_H
#define WPLAT_CMD_NOTES_H

#include "cmd/message.h"
#include "render/format/sentences.h"

/* It frees them. */
static inline void notes_print(sentence_vec notes)
{
	vec_for_each(note, &notes)
		message_note("%s", *note);
	sentences_deinit(&notes);
}

#endif
