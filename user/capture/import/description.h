/* SPDX-License-Identifier: GPL-2.0-only */
/* What a perf.data says of its recording as a whole: the scope, its time and the machine. */
#ifndef WPLAT_CAPTURE_IMPORT_DESCRIPTION_H
#define WPLAT_CAPTURE_IMPORT_DESCRIPTION_H

#include "capture/base/options.h"
#include "capture/import/contents.h"
#include "store/writer.h"

struct description {
	const char *scope_name;
	bool of_threads; /* its samples are only of a command, or of chosen threads */
	enum stack_method stacks;
	bool has_lbr_stacks;
	bool unwinds; /* it is from this architecture, so its registers mean something here */
	u64 began;    /* never 0 */
	u64 ended;
	u64 most_cpu_ns; /* that its CPUs can have had in that time, or ~0 if that is unknown */
};

/* It points into the other two. */
void description_init(struct description *description, const struct perf_file *file,
		      const struct contents *contents);
void description_write(const struct description *description, const struct perf_file *file,
		       struct writer *writer);

#endif
