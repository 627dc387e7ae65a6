/* SPDX-License-Identifier: GPL-2.0-only */
/* The lists of inputs that build tools keep in files. */
#ifndef WPLAT_CAPTURE_INFER_DEPFILE_H
#define WPLAT_CAPTURE_INFER_DEPFILE_H

#include "capture/infer/words.h"

/* Adds the prerequisites of the rules in @text, which is make's syntax as cc -MD writes it. */
void depfile_parse(const char *text, word_list *paths);
/* Adds the archives that a file for Go's -importcfg names. */
void importcfg_parse(const char *text, word_list *paths);

#endif
