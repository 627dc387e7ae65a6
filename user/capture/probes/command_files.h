/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that a command will run, worked out before it starts. */
#ifndef WPLAT_CAPTURE_PROBES_COMMAND_FILES_H
#define WPLAT_CAPTURE_PROBES_COMMAND_FILES_H

#include "capture/probes/code_file.h"

/*
 * Adds the command's program, and any that its words or its script's first line name, as with
 * env or sh -c. Returns whether the first word is itself a program.
 */
bool command_files_add_programs(code_file_vec *files, char *const *command);
/* Adds the libraries that all of @files are linked with, as the dynamic loader would find them. */
void command_files_add_libraries(code_file_vec *files);
/* The library that @user, which may be NULL, would get by a @name with no slash; or else the program. */
struct code_file *command_files_find(const struct code_file *user, const char *name);

#endif
