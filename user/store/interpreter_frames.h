/* SPDX-License-Identifier: GPL-2.0-only */
/* Charges what an interpreter does for a script's function to that function. */
#ifndef WPLAT_STORE_INTERPRETER_FRAMES_H
#define WPLAT_STORE_INTERPRETER_FRAMES_H

#include "store/recording.h"

/*
 * Below a script's function, takes out the interpreter's frames, and those of the C library that it
 * calls. Other libraries and the kernel stay. Elsewhere, it takes out only the interpreter's frames
 * that have no name. Every stack keeps its id, so two may now be equal.
 */
void interpreter_frames_fold(struct recording *rec);

#endif
