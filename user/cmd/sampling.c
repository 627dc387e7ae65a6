// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <unistd.h>

#include "capture/perf/refusal.h"
#include "capture/session/engine_choice.h"
#include "cmd/message.h"
#include "cmd/sampled_events.h"
#include "cmd/sampling.h"

#define DEFAULT_FREQUENCY 997 /* prime, so as not to keep step with a timer */
#define DEFAULT_THIN_ABOVE 8
#define MAX_THIN_ABOVE 65536
#define THIN_OFF UINT32_MAX /* only until the options are settled */

enum {
	OPTION_CALL_GRAPH = 0x300,
	OPTION_ENGINE,
	OPTION_MAX_THREADS,
	OPTION_NO_ARGS,
	OPTION_NO_PYTHON,
	OPTION_OFF_CPU,
	OPTION_THIN
};

const struct option_spec sampling_options[] = {
	{ 'F', "freq", "HZ", "samples a second on each CPU (default 997), or: max" },
	{ 'c', "count", "PERIOD", "sample every PERIOD events instead" },
	{ 'e', "event", "EVENTS",
	  "as in perf, such as: cpu-clock (default), page-faults, cycles or cache-misses" },
	{ 'g', NULL, NULL, "record call stacks" },
	{ OPTION_CALL_GRAPH, "call-graph", "HOW",
	  "dwarf[,BYTES] (as -g: works on any binary) or fp (cheap)" },
	{ OPTION_THIN, "thin", "N",
	  "with over N threads running, keep N threads' worth of samples (default 8), or: off" },
	{ OPTION_NO_PYTHON, "no-python", NULL, "do not read Python's frames" },
	{},
};

const struct option_spec detail_options[] = {
	{ OPTION_OFF_CPU, "off-cpu", NULL,
	  "record every wait, with its stack and waker; implies -g" },
	{ OPTION_NO_ARGS, "no-args", NULL, "record no command-line arguments" },
	{},
};

const struct option_spec engine_options[] = {
	{ OPTION_ENGINE, "engine", "NAME", "auto (default), module or perf" },
	{ 'm', "mmap-pages", "PAGES", "the size of each CPU's ring, in pages or as 4M" },
	{ OPTION_MAX_THREADS, "max-threads", "N",
	  "live threads to make room for (default 131072, or kernel.threads-max)" },
	{},
};

/* Rounded up to a power of two, as perf does. */
static u32 parse_ring_pages(struct cmdline *line)
{
	static const char units[] = "BKMG";
	size_t digits = strspn(line->value, "0123456789");
	const char *suffix = line->value + digits;
	const char *unit = *suffix && !suffix[1] ? strchr(units, toupper((u8)*suffix)) : NULL;
	u64 wanted = digits < 10 ? strtoull(line->value, NULL, 10) : 0;
	u32 pages = 1;

	if (unit)
		wanted = howmany(wanted << (10 * (unit - units)), getpagesize());
	if (!wanted || wanted > WPLAT_MAX_RING_PAGES || (*suffix && !unit)) {
		auto_free char *range =
			xformat("1 to %d pages, or a size such as 4M", WPLAT_MAX_RING_PAGES);

		cmdline_refuse_value(line, range);
	}
	while (pages < wanted)
		pages *= 2;
	return pages;
}

static void take_call_graph(struct capture_options *options, struct cmdline *line)
{
	options->stacks = STACKS_DWARF;
	options->stack_bytes = 0;
	if (!strcmp(line->value, "fp"))
		options->stacks = STACKS_FRAME_POINTERS;
	else if (!strncmp(line->value, "dwarf,", 6))
		options->stack_bytes =
			cmdline_number(line, line->value + 6, 8, WPLAT_MAX_STACK_BYTES);
	else if (strcmp(line->value, "dwarf") != 0)
		cmdline_refuse_value(line, "dwarf, dwarf,BYTES or fp");
}

static void take_thin(struct capture_options *options, struct cmdline *line)
{
	if (isdigit((u8)*line->value))
		options->thin_above =
			cmdline_number(line, line->value, 0, MAX_THIN_ABOVE) ?: THIN_OFF;
	else if (!strcmp(line->value, "off"))
		options->thin_above = THIN_OFF;
	else
		cmdline_refuse_value(line, "a number of threads, or off");
}

static void take_engine(struct capture_options *options, struct cmdline *line)
{
	options->engine = strcmp(line->value, "auto") != 0 ? line->value : NULL;
	if (options->engine && !engine_exists(options->engine))
		cmdline_refuse_value(line, "auto, module or perf");
}

/* The kernel lowers its limit by itself when sampling interrupts take too long. */
static u32 max_frequency(void)
{
	long allowed = perf_setting("perf_event_max_sample_rate", WPLAT_MAX_FREQ);

	return allowed > 0 ? MIN(allowed, WPLAT_MAX_FREQ) : WPLAT_MAX_FREQ;
}

bool sampling_take_option(struct capture_options *options, struct cmdline *line, int key)
{
	switch (key) {
	case 'F':
		options->frequency = strcmp(line->value, "max") != 0 ?
					     cmdline_number(line, line->value, 1, WPLAT_MAX_FREQ) :
					     max_frequency();
		break;
	case 'c':
		options->period = cmdline_number(line, line->value, 1, INT64_MAX);
		break;
	case 'e':
		cmdline_check(events_parse(&options->counted, line->value));
		break;
	case 'g':
		options->stacks = options->stacks ?: STACKS_DWARF;
		break;
	case OPTION_CALL_GRAPH:
		take_call_graph(options, line);
		break;
	case OPTION_THIN:
		take_thin(options, line);
		break;
	case OPTION_OFF_CPU:
		options->off_cpu = true;
		options->stacks = options->stacks ?: STACKS_DWARF;
		break;
	case OPTION_NO_ARGS:
		options->no_args = true;
		break;
	case OPTION_NO_PYTHON:
		options->no_python = true;
		break;
	case OPTION_ENGINE:
		take_engine(options, line);
		break;
	case 'm':
		options->ring_pages = parse_ring_pages(line);
		break;
	case OPTION_MAX_THREADS:
		options->max_threads =
			cmdline_number(line, line->value, WPLAT_MIN_THREADS, WPLAT_MAX_THREADS);
		break;
	default:
		return false;
	}
	return true;
}

void sampling_decline(struct capture_options *options)
{
	options->event = (struct event){ .name = xformat("cpu-clock"),
					 .type = PERF_TYPE_SOFTWARE,
					 .config = { PERF_COUNT_SW_CPU_CLOCK } };
	options->no_args = true;
}

/* As perf does. The module cannot see the limit, and would be throttled down to it. */
static u32 allowed_frequency(u32 wanted)
{
	u32 allowed = max_frequency();

	if (wanted <= allowed)
		return wanted;
	message_warn(error_remedy(
		error_create("sampling at %u Hz, not %u: that is kernel.perf_event_max_sample_rate",
			     allowed, wanted),
		"use a lower -F, or: sudo sysctl kernel.perf_event_max_sample_rate=%u", wanted));
	return allowed;
}

void sampling_settle(struct capture_options *options, struct cmdline *line)
{
	bool rate_given = options->frequency || options->period;

	options->thin_above = options->thin_above == THIN_OFF ? 0 :
			      options->thin_above	      ?:
								DEFAULT_THIN_ABOVE;
	if (options->frequency && options->period)
		cmdline_refuse(line, "-F and -c both set the rate: give one of them");
	options->frequency = options->period ?
				     MIN(DEFAULT_FREQUENCY, max_frequency()) :
				     allowed_frequency(options->frequency ?: DEFAULT_FREQUENCY);
	vec_for_each(event, &options->counted)
		event->frequency = allowed_frequency(event->frequency);
	sampled_events_settle(options, line, rate_given);
}
