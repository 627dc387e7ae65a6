// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>
#include <unistd.h>

#include "cmd/export_cut.h"
#include "cmd/export_rows.h"
#include "cmd/hardware_views.h"
#include "cmd/page.h"
#include "cmd/span_input.h"
#include "cmd/span_notes.h"
#include "cmd/verbs.h"
#include "cmd/weight.h"
#include "render/export/folded.h"
#include "render/export/pprof.h"
#include "render/export/svg.h"
#include "render/export/trace.h"

#define FORMAT_NAMES "svg, html, folded, pprof, trace, jsonl or wplat"
#define MAX_ENDINGS 3

enum {
	OPTION_FORMAT = 0x100,
	OPTION_WEIGHT
};

static const struct option_spec options[] = {
	{ 'o', "output", "FILE",
	  "the file to write, or - for standard output (default wplat.svg)" },
	{ OPTION_FORMAT, "format", "FORMAT", FORMAT_NAMES " (default: by the file's ending)" },
	{ OPTION_WEIGHT, "weight", "WEIGHT", "wall (default), cpu, off-cpu, span or events" },
	{},
};

/* The first format is the default, and a format's first ending is that of its default file. */
static const struct format {
	const char *name;
	const char *endings[MAX_ENDINGS];
	bool binary;
	bool whole; /* it shows steps and waits, and takes no weight */
	void (*write)(FILE *out, struct selection *selection, enum metric metric);
} formats[] = {
	{ "svg", { ".svg" }, false, false, svg_write },
	{ "html", { ".html", ".htm" }, false, true, page_write },
	{ "folded", { ".folded", ".collapsed" }, false, false, folded_write },
	{ "pprof", { ".pb.gz", ".pprof", ".pprof.gz" }, true, false, pprof_write },
	{ "trace", { ".trace.json", ".json" }, false, true, trace_write },
	{ "jsonl", { ".jsonl", ".ndjson" }, false, true, NULL },
	{ "wplat", { ".cut.data", ".data", ".wplat" }, true, true, NULL },
};

struct request {
	struct input input;
	const struct format *format;
	const char *output;
	enum metric metric;
	bool has_metric;
	struct export_rows rows;
};

static const struct format *format_named(const struct cmdline *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcmp(line->value, formats[i].name))
			return &formats[i];
	cmdline_refuse_value(line, FORMAT_NAMES);
}

static bool ends_with(const char *text, const char *ending)
{
	return strlen(text) >= strlen(ending) &&
	       !strcasecmp(text + strlen(text) - strlen(ending), ending);
}

static const struct format *format_of_file(const struct cmdline *line, const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		for (size_t j = 0; j < MAX_ENDINGS && formats[i].endings[j]; j++)
			if (ends_with(path, formats[i].endings[j]))
				return &formats[i];
	cmdline_refuse(line, "'%s' does not name a format: add --format with " FORMAT_NAMES, path);
}

static bool is_cut(const struct request *request)
{
	return !strcmp(request->format->name, "wplat");
}

static void parse(struct request *request, struct cmdline *line)
{
	const struct option_spec *not_for_cut = NULL;
	struct filter others;

	for (int key; (key = cmdline_next(line));) {
		if (!not_for_cut && !export_cut_takes(line->option))
			not_for_cut = line->option;
		if (key == 'o') {
			request->output = line->value;
		} else if (key == OPTION_FORMAT) {
			request->format = format_named(line);
		} else if (key == OPTION_WEIGHT) {
			request->metric = weight_parse(line);
			request->has_metric = true;
		} else if (!export_rows_take_option(&request->rows, &request->input, line, key) &&
			   !hardware_take_option(&request->input, line, key)) {
			input_take_option(&request->input, line, key);
		}
	}
	input_take_rest(&request->input, line);
	if (!request->format)
		request->format = request->output ? format_of_file(line, request->output) : formats;
	if (is_cut(request) && not_for_cut)
		cmdline_refuse(
			line,
			"--format wplat writes all the time of a stretch, so it takes --scope and --time, but no --%s",
			not_for_cut->name);
	export_rows_settle(&request->rows, line, request->format->name);
	if (request->format->whole && request->format->write && request->input.view)
		cmdline_refuse(
			line,
			"%s shows time, so it takes neither -b nor --mem-mode: export svg, folded, pprof or jsonl",
			request->format->name);
	if (request->format->whole && request->has_metric)
		cmdline_refuse(line, "%s holds both wall and CPU time, so it takes no --weight",
			       request->format->name);
	if (request->input.filter.spans.given && !request->has_metric && !request->format->whole) {
		request->metric = METRIC_SPAN;
		request->has_metric = true;
	}
	request->input.filter.spans.given |= request->metric == METRIC_SPAN;
	others = request->input.filter;
	others.spans.given = false;
	if (request->format->write == page_write && filter_narrows(&others))
		cmdline_refuse(
			line,
			"html has filters of its own, so it takes none but --scope, --in-span and --slowest");
}

static bool is_jsonl(const struct request *request)
{
	return !strcmp(request->format->name, "jsonl");
}

static void write_to(const char *path, struct request *request)
{
	struct destination destination;

	message_check(destination_open(&destination, path, request->input.path));
	if (request->format->binary && isatty(fileno(destination.file)))
		message_check(error_remedy(
			error_create("%s is binary, so it is not written to a terminal",
				     request->format->name),
			"name a file with -o FILE, or pipe it to a program"));
	if (is_jsonl(request))
		export_rows_write(destination.file, &request->rows, &request->input.selection);
	else if (is_cut(request))
		export_cut_write(&request->input, &destination);
	else if (request->format->write == pprof_write)
		pprof_write_labelled(destination.file, &request->input.selection, request->metric,
				     &request->rows.labels);
	else
		request->format->write(destination.file, &request->input.selection,
				       request->metric);
	message_check(destination_close(&destination));
}

static int run_export(struct cmdline *line)
{
	struct request request = {};
	auto_free char *default_path = NULL;

	parse(&request, line);
	request.input.ignores_code = request.format->write == trace_write;
	if (request.has_metric)
		request.input.wants = input_want_for(request.metric);
	if (request.format->write == trace_write && !request.input.event)
		request.input.wants = WANT_TIME;
	if (request.format->write == page_write)
		page_prepare();
	if (is_jsonl(&request))
		export_rows_open(&request.rows, &request.input);
	else if (is_cut(&request))
		export_cut_open(&request.input);
	else if (metric_needs_waits(request.metric))
		span_input_open_filtered(&request.input);
	else
		input_open(&request.input, request.format->whole);
	request.metric = request.has_metric ? input_require(&request.input, request.metric) :
					      metric_default(&request.input.rec);
	if (!request.has_metric && request.input.view &&
	    metric_is_recorded(METRIC_SERIAL, &request.input.rec))
		request.metric = METRIC_SERIAL;
	default_path = xformat("wplat%s", request.format->endings[0]);
	write_to(request.output ?: default_path, &request);
	if (request.format->write == trace_write)
		span_notes_on_trace(&request.input.selection);
	if (!request.output)
		message_note("wrote %s", default_path);
	vec_deinit(&request.rows.labels);
	input_close(&request.input);
	return EXIT_SUCCESS;
}

const struct verb export_verb = {
	.name = "export",
	.summary = "write a flame graph, or a profile for another viewer",
	.usage = "[OPTIONS]",
	.examples =
		"  wplat export                          a flame graph of wall time, in wplat.svg\n"
		"  wplat export -o build.html            the whole report, as one page\n"
		"  wplat export --weight cpu -o cpu.svg  the same for CPU time\n"
		"  wplat export --format trace           steps over time, for Perfetto\n"
		"  wplat export -o build.pb.gz           for pprof\n"
		"  wplat export -o a.jsonl -s step       a line for each step, for a database\n"
		"  wplat export --time 2,5 -o part.data  that stretch, as a recording to send\n"
		"  wplat export --format folded -o -     a line for each stack, in microseconds\n",
	.description =
		"Writes a recording for another viewer. Stacks are weighted by wall time unless "
		"--weight says otherwise, so a wide frame is one that people waited for. Record "
		"with -g to have whole stacks. The filters are those of wplat report.",
	.sample = "$ wplat export\n"
		  "wplat: wrote wplat.svg\n"
		  "$ wplat export --format folded -o - | head -2\n"
		  "[idle] 1486427\n"
		  "cc;[unsampled] 3277\n",
	.options = (const struct option_spec *const[]){ input_options, options, export_rows_options,
							hardware_options, filter_options, NULL },
	.run = run_export,
};
