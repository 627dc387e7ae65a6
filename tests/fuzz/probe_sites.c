// SPDX-License-Identifier: GPL-2.0-only
/* Whatever a file holds, each probe that it gets lies in its code. */
#include <sys/mman.h>

#include "capture/probes/search.h"
#include "util/file.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static void search(struct code_file *file, const struct point *point)
{
	struct point_search found = { .point = point };
	struct sites sites = {};
	struct error *error = point_search_file(&found, file, true, &sites);

	vec_for_each(probe, &sites.probes)
		if (!error && (!probe->offset || probe->offset >= (u64)file->status.st_size ||
			       probe->semaphore >= (u64)file->status.st_size ||
			       probe->id_register >= ARCH_NR_REGS))
			abort();
	error_destroy(error ?: point_search_explain(&found));
	sites_deinit(&sites);
	point_search_deinit(&found);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const char *spans[] = { "usdt:shop:order__start..usdt:shop:order__done",
				"switches",
				"has_cold_part",
				"jumps_out",
				"chosen",
				"missing" };
	struct capture_options options = { .spans = { spans, ARRAY_SIZE(spans), 0 },
					   .span_id = "arg0..arg1" };
	int fd = memfd_create("program", 0);
	struct code_file *file;
	point_vec points = {};

	if (file_write_all(fd, data, size) || points_parse(&points, &options))
		abort();
	file = code_file_create(fd, "/program", 0);
	vec_for_each(point, &points)
		if (file)
			search(file, point);
	code_file_destroy(file);
	points_deinit(&points);
	return 0;
}
