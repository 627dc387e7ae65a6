// SPDX-License-Identifier: GPL-2.0-only
#include "capture/probes/points.h"
#include "cmd/span_options.h"

enum {
	OPTION_SPAN = 0x600,
	OPTION_SPAN_ID,
	OPTION_SPAN_OVER,
	OPTION_NO_OFF_CPU
};

const struct option_spec span_options[] = {
	{ OPTION_SPAN, "span", "WHAT",
	  "time each call of [FILE:]FUNCTION or kernel:FUNCTION, or from A..B; implies --off-cpu" },
	{ OPTION_SPAN_ID, "span-id", "ARG",
	  "pair A..B across threads by an argument, such as arg0 for the first" },
	{ OPTION_SPAN_OVER, "span-over", "TIME",
	  "count every span, and keep detail only for those that are longer" },
	{ OPTION_NO_OFF_CPU, "no-off-cpu", NULL,
	  "with --span, record no waits, and no stacks without -g" },
	{},
};

static void add_span(struct capture_options *options, const char *text)
{
	vec_for_each(span, &options->spans)
		if (!strcmp(*span, text))
			return;
	*vec_push(&options->spans) = text;
}

bool span_options_take(struct span_request *request, struct capture_options *options,
		       struct cmdline *line, int key)
{
	if (key == OPTION_SPAN)
		add_span(options, line->value);
	else if (key == OPTION_SPAN_ID)
		options->span_id = line->value;
	else if (key == OPTION_SPAN_OVER)
		options->span_over_ns = cmdline_duration(line, line->value);
	else if (key == OPTION_NO_OFF_CPU)
		request->no_off_cpu = true;
	else
		return false;
	return true;
}

void span_options_settle(const struct span_request *request, struct capture_options *options,
			 struct cmdline *line)
{
	point_vec points = {};
	struct error *error;

	if (request->no_off_cpu && options->off_cpu)
		cmdline_refuse(
			line, "--off-cpu and --no-off-cpu contradict each other: give one of them");
	if (!options->spans.count && (options->span_id || options->span_over_ns))
		cmdline_refuse(line, "%s needs a span: add --span FUNCTION or --span A..B",
			       options->span_id ? "--span-id" : "--span-over");
	error = points_parse(&points, options);
	points_deinit(&points);
	cmdline_check(error);
	if (options->spans.count && !request->no_off_cpu) {
		options->off_cpu = true;
		options->stacks = options->stacks ?: STACKS_DWARF;
	}
}

void span_messages_show(struct prober *prober, bool quiet)
{
	probe_message_vec messages = prober_take_messages(prober);

	vec_for_each(message, &messages) {
		if (message->warning) {
			message_warn(message->text);
			continue;
		}
		if (!quiet)
			message_note("%s", message->text->message);
		error_destroy(message->text);
	}
	vec_deinit(&messages);
}

struct error *span_messages_finish(struct prober *prober, bool quiet, bool has_command)
{
	bool placed = prober_finish(prober);

	span_messages_show(prober, quiet);
	return placed || has_command ? NULL : error_create("the recording has no spans");
}
