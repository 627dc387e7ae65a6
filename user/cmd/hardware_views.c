// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/hardware_views.h"
#include "render/text/cache_line_table.h"
#include "store/imported.h"

#define OPTION_MEM_MODE 0x280

const struct option_spec hardware_options[] = {
	{ 'b', "branch-stack", NULL, "the branches in a file from perf record -b" },
	{ OPTION_MEM_MODE, "mem-mode", NULL, "the accesses in a file from perf mem record" },
	{},
};

void hardware_choose(struct input *input, const struct cmdline *line, enum hardware_view view)
{
	static const char *const names[] = {
		[VIEW_OF_BRANCHES] = "branches (-b)",
		[VIEW_OF_MEMORY] = "memory (--mem-mode)",
		[VIEW_OF_CACHE_LINES] = "cache lines (--c2c)",
	};

	if (input->view && input->view != view)
		cmdline_refuse(line, "%s and %s are two views, with keys of their own: choose one",
			       names[input->view], names[view]);
	input->view = view;
}

bool hardware_take_option(struct input *input, const struct cmdline *line, int key)
{
	if (key != 'b' && key != OPTION_MEM_MODE)
		return false;
	hardware_choose(input, line, key == 'b' ? VIEW_OF_BRANCHES : VIEW_OF_MEMORY);
	return true;
}

void hardware_take_keys(struct input *input, const struct cmdline *line, struct key_list *keys,
			const char *text)
{
	auto_free char *words = xformat("%s", text);

	for (char *rest = words, *word; (word = strsep(&rest, ", "));) {
		enum key key = key_find(word);

		if (key == nr_key_infos || !key_infos[key].hardware) {
			cmdline_check(key_list_parse(keys, word));
			continue;
		}
		hardware_choose(input, line,
				key_infos[key].hardware == HARDWARE_BRANCHES ? VIEW_OF_BRANCHES :
									       VIEW_OF_MEMORY);
		key_list_add(keys, key);
	}
}

void hardware_add_default_keys(const struct input *input, struct key_list *keys)
{
	static const struct key_list defaults[] = {
		[VIEW_OF_BRANCHES] = { { KEY_COMM, KEY_SYMBOL_FROM, KEY_SYMBOL_TO }, 3 },
		[VIEW_OF_MEMORY] = { { KEY_MEMORY_LEVEL, KEY_SYM, KEY_DATA_OBJECT }, 3 },
	};

	if (input->view == VIEW_OF_BRANCHES || input->view == VIEW_OF_MEMORY)
		*keys = defaults[input->view];
}

void hardware_report_cache_lines(struct input *input, double percent_limit, bool json)
{
	struct cache_lines lines;

	cache_lines_init(&lines, &input->selection, percent_limit);
	(json ? cache_lines_json_write : cache_lines_text_write)(stdout, &lines);
	cache_lines_deinit(&lines);
}

void hardware_note_views(const struct input *input)
{
	const struct recording *rec = &input->rec;
	bool branches = input->is_perf_data && *recording_info(rec, HAS_BRANCHES_KEY);
	const char *memory = input->is_perf_data ? recording_info(rec, HAS_MEMORY_KEY) : "";

	if (input->view)
		return;
	if (branches)
		message_note("%s has branch records: see them with: wplat report -b", input->path);
	if (!strcmp(memory, "sources"))
		message_note(
			"%s has samples of memory accesses: see them with: wplat report --mem-mode, and the cache lines that CPUs fight over with --c2c",
			input->path);
	else if (*memory)
		message_note("%s has data addresses: see them with: wplat report --mem-mode",
			     input->path);
	if (recording_says(rec, SCHED_KEY, "partial"))
		message_note(
			"the scheduler's samples in %s do not say who ran when, so they give no waits: add --switch-events, or use perf sched record",
			input->path);
	else if (recording_has_sched_samples(rec))
		message_note("%s has the scheduler's samples: see them with: wplat waits --off-cpu",
			     input->path);
}
