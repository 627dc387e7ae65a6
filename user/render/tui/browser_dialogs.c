// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/style.h"
#include "render/tui/browser_dialogs.h"

static const char *const help[] = {
	"Up Down j k   move; also PgUp, PgDn, Space, Home and End",
	"Enter +       open or close the row; also Right and Left",
	"e  E  C       open all below the row; open all; close all",
	"<  >          the callers, or the callees, of the function in the row",
	"g             turn the call trees round: callers or callees",
	"a             count what a function calls in its time, or not",
	"/  n  N       keep the rows that hold some text; next and previous",
	"p             keep the time with so many threads running",
	"L             hide the rows under some percentage",
	"Esc           take one of these off, or go back to all scopes",
	"s  H          choose the sort keys; nest them or not",
	"o             order by wall time, CPU time, parallelism or name",
	"Tab  S        the next scope; choose a scope",
	"i             the row's whole name, and the recording's details",
	"f             in top: freeze the view, or let it go on",
	"q             quit",
	"",
	"Wall is a row's share of the elapsed time: each moment is divided among the threads that run.",
	"Latency is the same in percent, and Parallelism is CPU over Wall.",
	"Yellow ran alone, and cyan in parallel.",
};

static const struct preset {
	const char *keys;
	const char *what;
	bool needs_details;
} presets[] = {
	{ "comm,sym", "commands and their functions", false },
	{ "comm", "commands", false },
	{ "sym", "functions", false },
	{ "step,comm,sym", "what each process did", true },
	{ "pid,tid,sym", "processes and threads", false },
	{ "dso,sym", "programs and libraries", false },
	{ "sym,srcline", "lines of source", false },
	{ "cgroup,comm,sym", "cgroups", false },
	{ "parallelism,comm,sym", "how many threads were running", false },
};

static void ask(struct browser *browser, const char *prompt,
		void (*take)(struct browser *browser, const char *text))
{
	free(browser->view.typed);
	browser->view.typed = xformat("%s", "");
	browser->view.prompt = prompt;
	browser->take_text = take;
}

static void add_item(struct browser *browser, char *text)
{
	*vec_push(&browser->view.panel.items) = text;
}

static void add_detail(struct browser *browser, const char *label, const char *text)
{
	add_item(browser, xformat("%-12s%s", label, text));
}

void dialog_help(struct browser *browser)
{
	browser->view.panel.title = "Keys";
	for (size_t i = 0; i < ARRAY_SIZE(help); i++)
		add_item(browser, xformat("%s", help[i]));
}

void dialog_details(struct browser *browser)
{
	static const char *const infos[] = { "command", "folder",    "host",  "kernel",
					     "event",	"frequency", "stacks" };
	const struct outline *outline = &browser->view.outline;
	const struct recording *rec = browser->selection->rec;
	const struct outline_line *line = browser_line(browser);

	browser->view.panel.title = "Details";
	if (line) {
		const struct node *node = &outline->nodes.at[line->node];

		for (u32 i = node->first_key; i < MAX(node->end_key, 1); i++) {
			auto_free char *name = outline_table_name(outline, node, i);

			add_detail(browser, "row", name);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(infos); i++)
		if (*recording_info(rec, infos[i]))
			add_detail(browser, infos[i], recording_info(rec, infos[i]));
	for (int cause = 0; cause < NR_LOSS_CAUSES; cause++) {
		auto_free char *text = NULL;

		if (!rec->losses[cause] || !loss_infos[cause].remedy)
			continue;
		text = xformat("%s %s: %s", style_count(rec->losses[cause]).text,
			       loss_infos[cause].what, loss_infos[cause].remedy);
		add_detail(browser, "lost", text);
	}
}

void browser_find(struct browser *browser, int step)
{
	struct browser_view *view = &browser->view;
	size_t count = view->lines.count, at = view->scroll.cursor + count + step;

	for (size_t tried = 0; tried < count; tried++, at += step < 0 ? count - 1 : 1) {
		const struct outline_line *line = &view->lines.at[at % count];

		if (!line->hidden && view->outline.nodes.at[line->node].found) {
			view->scroll.cursor = at % count;
			return;
		}
	}
}

static void take_search(struct browser *browser, const char *text)
{
	free(browser->options.search);
	browser->options.search = *text ? xformat("%s", text) : NULL;
	expand_state_reset(&browser->expanded, EXPAND_UNSET);
	browser_build(browser);
	browser->view.scroll.cursor = 0;
	browser_find(browser, 0);
}

void dialog_search(struct browser *browser)
{
	ask(browser, "Search for:", take_search);
}

static void take_parallelism(struct browser *browser, const char *text)
{
	range_vec ranges = {};

	if (*text && !ranges_parse(text, &ranges)) {
		browser_say(browser, "'%s' is not a number of threads such as 1, 1-2 or 4,8-",
			    text);
		vec_deinit(&ranges);
		return;
	}
	vec_deinit(&browser->filter->parallelism);
	browser->filter->parallelism = ranges;
	browser_gather(browser);
}

void dialog_parallelism(struct browser *browser)
{
	ask(browser, "Threads running (1, 1-2, 8-, or nothing for all):", take_parallelism);
}

static void take_limit(struct browser *browser, const char *text)
{
	char *end;
	double limit = strtod(text, &end);

	if (end[*end == '%'] || !(limit >= 0 && limit <= 100)) {
		browser_say(browser, "'%s' is not a percentage from 0 to 100", text);
		return;
	}
	browser->options.percent_limit = limit;
	browser_lay_out(browser);
}

void dialog_limit(struct browser *browser)
{
	ask(browser, "Hide rows under this percentage:", take_limit);
}

static void take_keys(struct browser *browser, const char *text)
{
	struct key_list keys = {};
	struct error *error =
		key_list_parse(&keys, text) ?: browser_check_keys(&keys, browser->view.history);

	if (error)
		browser_say(browser, "%s; %s", error->message, error->remedy);
	error_destroy(error);
	if (error || !keys.count)
		return;
	browser->keys = keys;
	browser->options.callees = browser->options.children || !key_list_has_code(&keys);
	free(browser->options.focus);
	browser->options.focus = NULL;
	browser_gather(browser);
	browser->view.scroll.cursor = 0;
}

static bool is_offered(const struct browser *browser, const struct preset *preset)
{
	return !preset->needs_details || recording_has_details(browser->selection->rec);
}

static void take_preset(struct browser *browser, size_t index)
{
	for (size_t i = 0; i < ARRAY_SIZE(presets); i++) {
		if (!is_offered(browser, &presets[i]) || index--)
			continue;
		browser->options.nested = !browser->options.children;
		take_keys(browser, presets[i].keys);
		return;
	}
	ask(browser, "Sort keys, with commas between:", take_keys);
}

void dialog_sort(struct browser *browser)
{
	browser->view.panel = (struct panel){ .title = "Sort by", .menu = true };
	browser->take_choice = take_preset;
	for (size_t i = 0; i < ARRAY_SIZE(presets); i++)
		if (is_offered(browser, &presets[i]))
			add_item(browser, xformat("%-22s%s", presets[i].keys, presets[i].what));
	add_item(browser, xformat("%-22s%s", "...", "other keys, as for --sort"));
}

void browser_choose_scope(struct browser *browser, u32 place)
{
	const struct selection *selection = browser->selection;

	free(browser->scope);
	browser->scope = NULL;
	browser->options.place = place;
	if (place < selection->scopes.count)
		browser->scope =
			xformat("%s", recording_string(selection->rec,
						       selection_scope(selection, place)->name));
	browser_build(browser);
	browser->view.scroll.cursor = 0;
}

static void take_scope(struct browser *browser, size_t index)
{
	browser_choose_scope(browser, index ? index - 1 : OUTLINE_ALL_SCOPES);
}

void dialog_scope(struct browser *browser)
{
	browser->view.panel = (struct panel){ .title = "Scope",
					      .menu = true,
					      .scroll.cursor = (u32)(browser->options.place + 1) };
	browser->take_choice = take_scope;
	add_item(browser, xformat("all"));
	for (u32 i = 0; i < browser->selection->scopes.count; i++)
		add_item(browser, browser_view_headline(browser->selection, i));
}
