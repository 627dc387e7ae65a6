// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/destination.h"
#include "cmd/diff_page.h"
#include "cmd/page.h"
#include "render/html/html_comparison.h"

void diff_page_prepare(const char *path, const struct filter *filter, const struct cmdline *line)
{
	struct filter others = *filter;

	others.spans.given = false;
	if (filter_narrows(&others))
		cmdline_refuse(line,
			       "--html takes no filters but --scope, --in-span and --slowest");
	if (!strcmp(path, "-"))
		cmdline_refuse(line, "--html needs a file, since the table takes standard output");
	page_prepare();
}

static void write_page(const char *path, struct input *input,
		       const struct html_comparison *comparison)
{
	struct destination destination;

	message_check(destination_open(&destination, path, input->path));
	page_write_compared(destination.file, &input->selection, comparison);
	message_check(destination_close(&destination));
}

void diff_page_write(const char *path, const struct diff *diff, struct input inputs[NR_SIDES])
{
	message_check(destination_check(path, inputs[BEFORE].path));
	write_page(path, &inputs[AFTER],
		   &(struct html_comparison){
			   diff, .paths = { inputs[BEFORE].path, inputs[AFTER].path } });
}

void diff_page_write_runs(const char *path, const struct diff_runs *runs, const struct input *model)
{
	struct input input = *model;

	vec_for_each(run, &runs->set.runs)
		message_check(destination_check(path, run->path));
	input.path = runs->paths[AFTER].at[runs->paths[AFTER].count - 1];
	input_open(&input, true);
	write_page(path, &input,
		   &(struct html_comparison){ .gate = &runs->gate, .paths[AFTER] = input.path });
	input.filter = (struct filter){}; /* it is the model's */
	input_close(&input);
}
