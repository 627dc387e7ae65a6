/* SPDX-License-Identifier: GPL-2.0-only */
/* Small helpers for files, mostly those under /proc and /sys. */
#ifndef WPLAT_UTIL_FILE_H
#define WPLAT_UTIL_FILE_H

#include <stdio.h>

#include "util/base.h"

void fclose_indirect(FILE **file);
#define auto_fclose __attribute__((cleanup(fclose_indirect)))

/* These return NULL or -1 with errno set. */
/* The whole file with a NUL after it. @size may be NULL. */
PRINTF_LIKE(2) char *file_read(size_t *size, const char *path_format, ...);
PRINTF_LIKE(1) char *file_read_link(const char *path_format, ...);
int file_write_all(int fd, const void *data, size_t size);
/* Opens an O_PATH descriptor's file only if it is regular and has a size: no device, nor /proc. */
int file_reopen_regular(int handle);
/*
 * Call it before starting a thread. From then on the kernel waits for an RCU grace period each time
 * that it enlarges the table of descriptors, and a real-time task can put that off for good.
 */
void file_reserve_descriptors(void);

const char *path_basename(const char *path);
/* The entries of a directory whose names are numbers, such as the processes in /proc. */
void dir_list_numbers(const char *path, u32_vec *numbers);

#endif
