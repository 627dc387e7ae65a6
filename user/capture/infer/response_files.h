/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the arguments that a compiler or linker is given as @FILE. */
#ifndef WPLAT_CAPTURE_INFER_RESPONSE_FILES_H
#define WPLAT_CAPTURE_INFER_RESPONSE_FILES_H

#include "capture/infer/words.h"

/*
 * Puts each file's words in place of its name. One that cannot be read stays as it is, as do those
 * of any other program: curl's @FILE may hold a secret.
 */
void response_files_expand(word_list *words, struct launch launch);
bool response_files_are_named(const char *args, size_t size);
/*
 * The same for the arguments of an exec record. Returns false, and leaves @expanded empty, if they
 * name no response file, if that blocks for too long, or if the result would have to be cut.
 */
bool response_files_expand_args(byte_vec *expanded, const char *args, size_t size,
				struct launch launch);

#endif
