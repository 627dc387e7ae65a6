// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/import/perf_folder.h"
#include "capture/import/perf_import.h"
#include "cmd/event_notes.h"
#include "cmd/folder_input.h"
#include "cmd/import_notes.h"
#include "cmd/input.h"
#include "cmd/span_notes.h"
#include "cmd/window.h"
#include "render/format/style.h"
#include "store/imported.h"
#include "store/wait_sieve.h"
#include "util/file.h"

enum {
	OPTION_SCOPE = 0x200,
	OPTION_EVENT,
	OPTION_PARALLELISM,
	OPTION_TIME,
	OPTION_STEP,
	OPTION_NATIVE,
	OPTION_IN_SPAN,
	OPTION_SLOWEST,
	OPTION_ORDER
};

const struct option_spec input_options[] = {
	{ 'i', "input", "FILE",
	  "a recording, a --retain folder or a perf.data (default wplat.data)" },
	{ OPTION_SCOPE, "scope", "NAME", "only this scope" },
	{ OPTION_EVENT, "event", "NAME", "which sampled event, where there are several" },
	{},
};

const struct option_spec filter_options[] = {
	{ OPTION_PARALLELISM, "parallelism", "LIST", "only time with so many running: 1, 1-2, 8-" },
	{ OPTION_TIME, "time", "FROM,TO", "only this stretch, as in 2,5 or 10%-50% or 03:12,+2s" },
	{ OPTION_STEP, "step", "GLOB", "only these steps, with all that they started" },
	{ 'c', "comms", "LIST", "only these commands" },
	{ 'd', "dsos", "LIST", "only these programs and libraries" },
	{ 'S', "symbols", "LIST", "only these functions" },
	{ OPTION_NATIVE, "native", NULL, "also show the C functions that run Python's" },
	{ OPTION_IN_SPAN, "in-span", "NAME", "only the time inside these spans" },
	{ OPTION_SLOWEST, "slowest", "N", "only inside the slowest spans, as in 1% or 20" },
	{},
};

const struct option_spec order_options[] = {
	{ OPTION_ORDER, "order-by", "COLUMN", "rank the rows by this, as in cpu, duration or max" },
	{},
};

static void take_slowest(struct span_filter *spans, const struct cmdline *line)
{
	char *end;
	double number = strtod(line->value, &end);
	bool is_percent = !strcmp(end, "%");

	if (!isdigit((u8)line->value[*line->value == '.']) ||
	    (is_percent ? number < 1e-9 || number > 100 :
			  number < 1 || line->value[strspn(line->value, "0123456789")]))
		cmdline_refuse_value(line,
				     "a part of the spans or a number of them, such as 1% or 20");
	spans->given = true;
	spans->slowest_percent = is_percent ? number : 0;
	spans->slowest_count = is_percent ? 0 : strtoull(line->value, NULL, 10);
}

bool input_take_option(struct input *input, struct cmdline *line, int key)
{
	switch (key) {
	case 'i':
		input->path = line->value;
		return true;
	case OPTION_SCOPE:
		input->filter.scope = line->value;
		return true;
	case OPTION_EVENT:
		input->event = line->value;
		return true;
	case OPTION_PARALLELISM:
		if (!ranges_parse(line->value, &input->filter.parallelism))
			cmdline_refuse_value(line, "numbers of threads such as 1, 1-2 or 4,8-");
		return true;
	case OPTION_TIME:
		input->filter.time = window_parse(line);
		return true;
	case OPTION_STEP:
		*vec_push(&input->filter.steps) = line->value;
		return true;
	case OPTION_NATIVE:
		input->native = true;
		return true;
	case OPTION_IN_SPAN:
		input->filter.spans.given = true;
		*vec_push(&input->filter.spans.names) = line->value;
		return true;
	case OPTION_SLOWEST:
		take_slowest(&input->filter.spans, line);
		return true;
	case OPTION_ORDER:
		input->order = line->value;
		return true;
	case 'c':
		*vec_push(&input->filter.lists[KEY_COMM]) = line->value;
		return true;
	case 'd':
		*vec_push(&input->filter.lists[KEY_DSO]) = line->value;
		return true;
	case 'S':
		*vec_push(&input->filter.lists[KEY_SYM]) = line->value;
		return true;
	default:
		return false;
	}
}

void input_take_rest(struct input *input, struct cmdline *line)
{
	if (!input->path)
		input->path = cmdline_take_word(line);
	cmdline_expect_end(line);
}

static struct error *cannot_read(const char *path)
{
	struct error *error = error_from_errno("cannot read %s", path);

	if (error->code == EACCES)
		return error_remedy(error,
				    "a recording is private to its owner: use sudo, or chown it");
	return error_remedy(error,
			    "name a recording with -i FILE, or make one: wplat record -- COMMAND");
}

/* A pipe is copied to memory, since a recording is read more than once. */
static int spool(int from)
{
	int to = memfd_create("recording", MFD_CLOEXEC);
	char buffer[1 << 16];
	ssize_t got = -1;

	while (to >= 0 && (got = read(from, buffer, sizeof(buffer))) > 0)
		if (file_write_all(to, buffer, got))
			break;
	if (!got)
		return to;
	close_indirect(&to);
	return -1;
}

static struct error *map_file(struct input *input, int fd)
{
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return cannot_read(input->path);
	if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
		auto_close int copy = spool(fd);

		return map_file(input, copy);
	}
	if (!S_ISREG(status.st_mode))
		return error_remedy(
			error_create("%s is not a recording: it is a device", input->path),
			"give -i a file that wplat record wrote");
	input->size = status.st_size;
	input->bytes = input->size ? mmap(NULL, input->size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
	return input->bytes == MAP_FAILED ? cannot_read(input->path) : NULL;
}

/* From here on, a perf.data file is a recording like any other. */
static struct error *import(struct input *input, struct import_request *request)
{
	auto_close int fd = memfd_create("recording", MFD_CLOEXEC);

	request->view = input->view;
	input->is_perf_data = true;
	return fd < 0 ? cannot_read(input->path) : perf_import(request, fd) ?: map_file(input, fd);
}

static struct error *import_perf_data(struct input *input)
{
	struct import_request request = { .name = input->path,
					  .bytes = cursor_over(input->bytes, input->size) };
	void *bytes = input->bytes;
	struct error *error = import(input, &request);

	munmap(bytes, request.bytes.left);
	return error;
}

static struct error *import_perf_folder(struct input *input, int fd)
{
	struct import_request request = { .name = input->path };
	struct error *error = perf_folder_open(&request, fd) ?: import(input, &request);

	perf_folder_close(&request);
	return error;
}

static bool is_folder(int fd)
{
	struct stat status;

	return fd >= 0 && !fstat(fd, &status) && S_ISDIR(status.st_mode);
}

/* From here on, a folder of segments is one recording. */
static struct error *join_folder(struct input *input)
{
	auto_close int fd = memfd_create("recording", MFD_CLOEXEC);

	if (fd >= 0)
		folder_input_join(input->path, &input->filter.time, input->copies, fd);
	return map_file(input, fd);
}

static void warn_of_gaps(const struct input *input)
{
	const struct recording *rec = &input->rec;

	if (rec->end != RECORDING_WHOLE)
		message_warn(error_create("%s is %s; this shows its first %s", input->path,
					  rec->end == RECORDING_DAMAGED ? "damaged" : "cut short",
					  style_time(rec->scopes.at[0].elapsed_ns).text));
	for (int cause = 0; cause < NR_LOSS_CAUSES; cause++)
		if (rec->losses[cause] && loss_infos[cause].remedy)
			message_note("in %s, %s %s", input->path,
				     style_count(rec->losses[cause]).text, loss_infos[cause].what);
	if (*recording_info(rec, PYTHON_NOTE_KEY))
		message_note("%s", recording_info(rec, PYTHON_NOTE_KEY));
	if (*recording_info(rec, "span-over") && !input->reads_spans && !input->filter.spans.given)
		message_note(
			"%s was recorded with --span-over: outside the long spans and a few examples, most waits are left out, and one sample stands for many",
			input->path);
	import_notes_print(rec, input->path);
	if (*recording_info(rec, SCHED_BREAKS_KEY))
		message_note(
			"%s lacks at least %s of the scheduler's switches, so some time is given to the wrong thread",
			input->path, recording_info(rec, SCHED_BREAKS_KEY));
	if (!input->event && !input->copies)
		event_notes_on_others(rec, input->path);
	if (recording_stored_weights(rec) == WEIGHTS_CPU)
		message_warn(error_remedy(
			error_create("%s has no context switches, so it shows %s and no wall time",
				     input->path, metric_infos[metric_of_overhead(rec)].noun),
			"record with: wplat record, perf record --latency, or perf record --switch-events"));
}

static void note_filter(struct input *input)
{
	if (matcher_lacks_steps(&input->selection.matcher))
		message_warn(error_remedy(error_create("--step matches no step of %s", input->path),
					  "list them with: wplat report -s step"));
	if (input->filter.spans.given && !input->reads_spans)
		span_notes_on_counted(&input->selection);
}

void input_open(struct input *input, bool details)
{
	const struct filter *filter = &input->filter;
	u32 how = READ_MAPPED;
	auto_close int fd = -1;
	struct error *error;

	/* A large array that has a mapping of its own grows without a copy, and is given back. */
	mallopt(M_MMAP_THRESHOLD, 128 << 10);
	input->path = input->path ?: "wplat.data";
	fd = strcmp(input->path, "-") != 0 ? open(input->path, O_RDONLY | O_CLOEXEC) :
					     dup(STDIN_FILENO);
	if (!is_folder(fd))
		message_check(map_file(input, fd));
	else if (perf_folder_is_one(fd))
		message_check(import_perf_folder(input, fd));
	else
		message_check(join_folder(input));
	if (perf_file_has_magic(input->bytes, input->size))
		message_check(import_perf_data(input));
	if (details || filter->time.given || filter->steps.count)
		how |= READ_DETAILS;
	if (input->native)
		how |= READ_NATIVE;
	if (input->needs_all_files)
		how |= READ_ALL_FILES;
	if (input->puts_off_waits)
		how |= READ_WAITS_LATER;
	if (input->ignores_code && !input->view && !filter_needs_code(filter))
		how |= READ_NO_CODE;
	message_check(recording_init_sieved(&input->rec, input->bytes, input->size, input->path,
					    how, input->sieve));
	if (input->view && !input->rec.hardware)
		message_check(hardware_view_refuse(input->view, input->path));
	if (input->reads_spans && !recording_nr_span_kinds(&input->rec))
		message_check(error_remedy(error_create("%s has no spans", input->path),
					   "make a recording with: wplat record --span FUNCTION"));
	error = recording_choose_event(&input->rec, input->event, input->wants) ?:
			selection_init(&input->selection, &input->rec, &input->filter);
	if (error && input->is_one_of_two)
		message_note("in %s:", input->path);
	message_check(error);
	warn_of_gaps(input);
	folder_input_note_breaks(input->path, &input->selection);
	note_filter(input);
}

void input_read_again(struct input *input, u32 how)
{
	selection_deinit(&input->selection);
	recording_deinit(&input->rec);
	message_check(recording_init_sieved(&input->rec, input->bytes, input->size, input->path,
					    how, input->sieve));
	message_check(recording_choose_event(&input->rec, input->event, input->wants));
	message_check(selection_init(&input->selection, &input->rec, &input->filter));
}

struct order input_order(const struct input *input, u32 metrics, u32 kinds)
{
	struct order order;

	cmdline_check(order_parse(&order, input->order, metrics, kinds));
	return order;
}

enum event_want input_want_for(enum metric metric)
{
	if (metric == METRIC_EVENTS)
		return WANT_COUNT;
	return metric_needs_waits(metric) ? WANT_TIME : WANT_SAMPLED_TIME;
}

static const char *how_to_get(enum metric metric, const struct recording *rec)
{
	if (metric == METRIC_EVENTS)
		return "sample an event that is no clock, as with: wplat record -e page-faults";
	if (metric == METRIC_MISPREDICTED)
		return "add -b, for a file from perf record -b";
	if (metric == METRIC_OFF_CPU)
		return "record with: wplat record --off-cpu";
	if (recording_stored_weights(rec) != WEIGHTS_CPU)
		return "its event is a count: use --weight events, or sample a clock as well";
	return "record with wplat record, or use --weight cpu";
}

enum metric input_require(const struct input *input, enum metric metric)
{
	if (metric == METRIC_CPU)
		return metric_of_overhead(&input->rec);
	if (!metric_is_recorded(metric, &input->rec))
		message_check(error_remedy(
			error_create("%s has no %s", input->path, metric_infos[metric].noun), "%s",
			how_to_get(metric, &input->rec)));
	return metric;
}

void input_close(struct input *input)
{
	selection_deinit(&input->selection);
	recording_deinit(&input->rec);
	munmap(input->bytes, input->size);
	filter_deinit(&input->filter);
}
