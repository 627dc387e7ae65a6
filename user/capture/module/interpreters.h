/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the module of each Python interpreter that the target maps. */
#ifndef WPLAT_CAPTURE_MODULE_INTERPRETERS_H
#define WPLAT_CAPTURE_MODULE_INTERPRETERS_H

#include "capture/base/scope_filter.h"
#include "capture/module/link.h"
#include "capture/python/files.h"

struct interpreters {
	struct module_link *link; /* NULL if Python's frames are not wanted */
	int fd;			  /* the recording */
	bool refused;		  /* by a module that is too old to read frames */
	struct scope_filter *filter;
	struct python_files files;
	struct map told; /* by the file's serial */
};

/* Before the start, so that the command has frames from its first sample. */
void interpreters_add_command(struct interpreters *interpreters, const char *program);
/* Looks at the mappings in @batch from the offset @from on, and may add notes to it. */
void interpreters_add_mapped(struct interpreters *interpreters, byte_vec *batch, size_t from);
void interpreters_deinit(struct interpreters *interpreters);

#endif
