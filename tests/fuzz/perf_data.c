// SPDX-License-Identifier: GPL-2.0-only
/* Whatever the importer accepts must come out as a recording that opens. */
#include <sys/mman.h>

#include "capture/import/perf_import.h"
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_close int fd = memfd_create("recording", 0);
	auto_free char *bytes = NULL;
	struct error *error;

	if (!perf_file_has_magic(data, size))
		return 0;
	error = perf_import(
		&(struct import_request){ .name = "input", .bytes = cursor_over(data, size) }, fd);
	if (error) {
		error_destroy(error);
		return 0;
	}
	bytes = file_read(&size, "/proc/self/fd/%d", fd);
	if (!exercise(bytes, size))
		abort();
	return 0;
}
