/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording lacks for a table of waits. */
#ifndef WPLAT_RENDER_FORMAT_WAIT_NOTES_H
#define WPLAT_RENDER_FORMAT_WAIT_NOTES_H

#include "analysis/waits/waits.h"
#include "render/format/sentences.h"

sentence_vec wait_notes_find(const struct recording *rec, const struct wait_options *wanted);

#endif
