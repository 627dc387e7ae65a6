/* SPDX-License-Identifier: GPL-2.0-only */
/* The file that a recording goes to. The previous one is untouched until the new one is live. */
#ifndef WPLAT_STORE_OUTPUT_H
#define WPLAT_STORE_OUTPUT_H

#include "util/error.h"

struct output {
	int fd;
	const char *path;
	char *temporary; /* its name until it is published */
};

struct error *output_init(struct output *output, const char *path);
/* Moves any previous file to PATH.old, and this one into its place. */
struct error *output_publish(struct output *output);
/* Removes the file if it was never published. */
void output_deinit(struct output *output);

#endif
