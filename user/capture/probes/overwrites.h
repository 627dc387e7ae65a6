/* SPDX-License-Identifier: GPL-2.0-only */
/* Notices a write to a file that has probes, which would then lie in the wrong places. */
#ifndef WPLAT_CAPTURE_PROBES_OVERWRITES_H
#define WPLAT_CAPTURE_PROBES_OVERWRITES_H

#include "capture/probes/code_file.h"

struct probed_file {
	int fd;
	bool leased; /* so a writer waits in open() until ->fd is closed */
	struct timespec modified;
	char *path;
};

typedef VEC(struct probed_file) probed_file_vec;

void overwrites_watch(probed_file_vec *files, const struct code_file *file);
/* The path of a file that is being written over, or NULL. */
const char *overwrites_check(const probed_file_vec *files);
/* Call it once the probes have gone, or a process that removes them shares the leases. */
void overwrites_deinit(probed_file_vec *files);

#endif
