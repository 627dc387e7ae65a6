/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines of /proc/PID/maps. */
#ifndef WPLAT_UTIL_PROC_MAPS_H
#define WPLAT_UTIL_PROC_MAPS_H

#include "util/base.h"

struct maps_line {
	u64 start;
	u64 end;
	u64 offset;
	u64 device; /* its major number, 32 bits above its minor one */
	u64 inode;
	bool executable;
	bool shared;
	const char *path; /* in the text */
};

typedef VEC(struct maps_line) maps_line_vec;

bool maps_parse_line(const char *text, struct maps_line *line);
/* Replaces @lines. It cuts up @text, which may be NULL. */
void maps_parse(char *text, maps_line_vec *lines);

#endif
