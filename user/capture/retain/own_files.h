/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes, finds and removes a recorder's files under a folder's descriptor. No link is followed. */
#ifndef WPLAT_CAPTURE_RETAIN_OWN_FILES_H
#define WPLAT_CAPTURE_RETAIN_OWN_FILES_H

#include "capture/session/invoker.h"

typedef VEC(char *) name_vec;

/* The entries that begin as a segment's name does, oldest first. */
void own_names_list(int folder, name_vec *names);
void own_names_deinit(name_vec *names);

/* These return -1 with errno set. What they make goes to @owner, unless that is NULL. */
int own_file_create(int folder, const char *name, const struct invoker *owner);
int own_folder_open(int parent, const char *name);
/* Opens it, having made it if it was not there. */
int own_folder_make(int parent, const char *name, const struct invoker *owner);
/* Opens it to read, if it is a regular file with a segment's name that begins as a recording does. */
int own_segment_open(int folder, const char *name);
/* Leaves whatever own_segment_open() refuses. */
void own_segment_remove(int folder, const char *name);

#endif
