// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/report_files.h"
#include "render/text/file_table.h"

static void require_reads(const struct input *input)
{
	if (!recording_says(&input->rec, "file-reads", "all"))
		message_check(error_remedy(
			error_create("%s does not say which files each step read", input->path),
			"record a clean build with: wplat record --files -- COMMAND"));
	if (!*recording_info(&input->rec, "files"))
		message_check(error_remedy(
			error_create("the engine that made %s could not see files", input->path),
			"find out why with: wplat doctor"));
}

void report_files(struct input *input, const struct file_cost_options *options, bool json)
{
	struct file_costs costs;

	require_reads(input);
	file_costs_init(&costs, &input->selection, options);
	(json ? file_json_write : file_text_write)(stdout, &costs);
	if (!fflush(stdout) && recording_says(&input->rec, "files", "inferred"))
		message_note(
			"these files were inferred, so a header shows only if a depfile names it: "
			"compile with -MD, or record with the module");
	file_costs_deinit(&costs);
}
