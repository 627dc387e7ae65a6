// SPDX-License-Identifier: GPL-2.0-only
/* Whatever the importer accepts must come out as a recording that opens. */
#include <sys/mman.h>
#include <zlib.h>

#include "capture/import/perf_import.h"
#include "exercise.h"
#include "store/event_choice.h"

/* An input is a folder if it has these between its files. */
#define SEPARATOR "||||"
#define MAX_EVENTS_SHOWN 4
/* The views take far longer than the importer, and have a target of their own. */
#define ONE_IN_SO_MANY_VIEWED 8

static void split(struct import_request *request, struct cursor in)
{
	const u8 *found;

	while ((found = memmem(in.at, in.left, SEPARATOR, strlen(SEPARATOR)))) {
		struct cursor file = cursor_take(&in, found - in.at);

		*(request->is_folder ? vec_push(&request->parts) : &request->bytes) = file;
		request->is_folder = true;
		cursor_take(&in, strlen(SEPARATOR));
	}
	*(request->is_folder ? vec_push(&request->parts) : &request->bytes) = in;
}

static void show_each_event(const char *bytes, size_t size)
{
	auto_fclose FILE *out = fopen("/dev/null", "we");
	struct filter filter = {};
	struct recording rec;

	if (recording_init(&rec, bytes, size, "input", READ_DETAILS) ||
	    rec.end == RECORDING_DAMAGED)
		abort();
	for (u32 id = 0; id < MIN(recording_nr_events(&rec), MAX_EVENTS_SHOWN); id++) {
		struct selection selection;

		error_destroy(
			recording_choose_event(&rec, recording_event(&rec, id)->name, WANT_ANY));
		if (selection_init(&selection, &rec, &filter))
			abort();
		script_write(out, &selection, metric_of_overhead(&rec));
		selection_deinit(&selection);
	}
	recording_deinit(&rec);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	bool is_viewed = crc32(0, data, size) % ONE_IN_SO_MANY_VIEWED == 0;
	struct import_request request = { .name = "input" };
	auto_close int fd = memfd_create("recording", 0);
	auto_free char *bytes = NULL;
	struct error *error;

	if (!perf_file_has_magic(data, size))
		return 0;
	split(&request, cursor_over(data, size));
	error = perf_import(&request, fd);
	vec_deinit(&request.parts);
	if (error) {
		error_destroy(error);
		return 0;
	}
	bytes = file_read(&size, "/proc/self/fd/%d", fd);
	show_each_event(bytes, size);
	if (is_viewed && !exercise(bytes, size))
		abort();
	return 0;
}
