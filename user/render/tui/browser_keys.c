// SPDX-License-Identifier: GPL-2.0-only
#include <sys/ttydefaults.h>
#include <wchar.h>

#include "render/tui/browser_dialogs.h"
#include "render/tui/browser_keys.h"

/* Returns whether @key is one that moves. */
static bool take_motion(struct scroll *scroll, size_t count, int key)
{
	size_t last = count - !!count;

	if (key == PRESS_UP || key == 'k')
		scroll->cursor -= !!scroll->cursor;
	else if (key == PRESS_DOWN || key == 'j')
		scroll->cursor++;
	else if (key == PRESS_PAGE_UP)
		scroll->cursor -= MIN(scroll->cursor, scroll->height);
	else if (key == PRESS_PAGE_DOWN || key == ' ')
		scroll->cursor += scroll->height;
	else if (key == PRESS_HOME)
		scroll->cursor = 0;
	else if (key == PRESS_END || key == 'G')
		scroll->cursor = last;
	else
		return false;
	scroll->cursor = MIN(scroll->cursor, last);
	return true;
}

static void key_in_prompt(struct browser *browser, int key)
{
	struct browser_view *view = &browser->view;
	size_t length = strlen(view->typed);

	if (key == '\n' || key == PRESS_ESCAPE)
		view->prompt = NULL;
	if (key == '\n') {
		browser->take_text(browser, view->typed);
	} else if (key == PRESS_ERASE) {
		/* Back to the first byte of a character. */
		while (length && (view->typed[--length] & 0xc0) == 0x80)
			;
		view->typed[length] = 0;
	} else if (key == CTRL('U')) {
		*view->typed = 0;
	} else if (key < PRESS_UP && key >= ' ' && wcwidth(key) >= 0) {
		auto_free char *before = view->typed;

		view->typed = xformat("%s%lc", before, (wint_t)key);
	}
}

static void key_in_panel(struct browser *browser, int key)
{
	struct panel *panel = &browser->view.panel;
	bool chosen = panel->menu && (key == '\n' || key == PRESS_RIGHT);
	size_t index = panel->scroll.cursor;

	if (take_motion(&panel->scroll, MAX(panel->items.count, panel->nr_lines), key))
		return;
	if (chosen || key == '\n' || key == PRESS_ESCAPE || key == PRESS_LEFT || key == 'q' ||
	    key == '?')
		panel_close(panel);
	if (chosen)
		browser->take_choice(browser, index);
}

static bool lacks_stacks(struct browser *browser)
{
	bool lacks = recording_says(browser->selection->rec, "stacks", "none");

	if (lacks)
		browser_say(browser, "There are no call stacks: %s with -g",
			    browser->view.history ? "run top" : "record");
	return lacks;
}

static void set_fold(struct browser *browser, enum expansion fold)
{
	const struct outline_line *line = browser_line(browser);
	const struct node *node = &browser->view.outline.nodes.at[line->node];

	if (!node->has_parts) {
		if (outline_function(&browser->view.outline, node))
			lacks_stacks(browser);
		return;
	}
	map_set(&browser->expanded.by_id, node->id, fold);
	browser_lay_out(browser);
}

static void key_on_line(struct browser *browser, const struct outline_line *line, int key)
{
	if (key == '\n' || key == '+')
		set_fold(browser, line->open ? EXPAND_CLOSED : EXPAND_OPEN);
	else if (key == 'e')
		set_fold(browser, EXPAND_DEEP);
	else if (key == PRESS_RIGHT && !line->open)
		set_fold(browser, EXPAND_OPEN);
	else if (key == PRESS_RIGHT)
		take_motion(&browser->view.scroll, browser->view.lines.count, PRESS_DOWN);
	else if (line->open)
		set_fold(browser, EXPAND_CLOSED);
	else if (line->above)
		browser->view.scroll.cursor = line->above - 1;
}

static void fold_all(struct browser *browser, enum expansion fold)
{
	for (const struct outline_line *line;
	     fold == EXPAND_CLOSED && (line = browser_line(browser)) && line->above;)
		browser->view.scroll.cursor = line->above - 1;
	expand_state_reset(&browser->expanded, fold);
	browser_lay_out(browser);
}

static void focus(struct browser *browser, bool callees)
{
	const struct outline *outline = &browser->view.outline;
	const struct outline_line *line = browser_line(browser);
	const char *name = line ? outline_function(outline, &outline->nodes.at[line->node]) : NULL;

	if (lacks_stacks(browser))
		return;
	if (!name) {
		browser_say(browser, "Move to a function first");
		return;
	}
	if (!browser->options.focus)
		browser->before_focus = line->id;
	free(browser->options.focus);
	browser->options.focus = xformat("%s", name);
	browser->options.callees = callees;
	/* The search has served to find it, and would now hide some of its time. */
	free(browser->options.search);
	browser->options.search = NULL;
	if (browser->expanded.all == EXPAND_CLOSED)
		browser->expanded.all = EXPAND_UNSET;
	browser_build(browser);
	browser->view.scroll.cursor = 0;
}

static void step_back(struct browser *browser)
{
	struct outline_options *options = &browser->options;

	if (options->search) {
		free(options->search);
		options->search = NULL;
		browser_build(browser);
	} else if (options->focus) {
		free(options->focus);
		options->focus = NULL;
		options->callees = options->children || !key_list_has_code(&browser->keys);
		browser_build(browser);
		browser_go_to(browser, browser->before_focus);
	} else if (browser->filter->parallelism.count) {
		vec_deinit(&browser->filter->parallelism);
		browser_gather(browser);
	} else if (options->percent_limit > 0) {
		options->percent_limit = 0;
		browser_lay_out(browser);
	} else if (browser->scope) {
		browser_choose_scope(browser, OUTLINE_ALL_SCOPES);
	}
}

/* All of them together come between the last and the first. */
static void turn_scope(struct browser *browser, bool forwards)
{
	u32 count = browser->selection->scopes.count, turn = browser->options.place + 1;

	if (count == 1 && !browser->scope && turn)
		browser_say(browser, "There is only this scope: --per cgroup makes several");
	else
		browser_choose_scope(browser, (turn + (forwards ? 1 : count)) % (count + 1) - 1);
}

/* A function's callees are no part of the row above it, so they do not go with nesting. */
static void change_option(struct browser *browser, int key)
{
	static const char *const orders[NR_ORDERS] = { "wall time", "CPU time",
						       "parallelism, the least first", "name" };
	struct outline_options *options = &browser->options;

	if (key == 'o') {
		options->order = (options->order + 1) % NR_ORDERS;
		browser_say(browser, "In the order of %s", orders[options->order]);
	} else if (key == 'H') {
		options->nested = !options->nested;
		options->children = false;
	} else if (lacks_stacks(browser)) {
		return;
	} else if (key == 'g') {
		options->callees = !options->callees;
	} else {
		options->children = !options->children;
		options->nested = !options->children;
		options->callees = options->children || !key_list_has_code(&browser->keys);
	}
	browser_build(browser);
	if (key != 'g')
		browser->view.scroll.cursor = 0;
}

static void key_in_table(struct browser *browser, int key)
{
	static void (*const dialogs[128])(struct browser *) = {
		['/'] = dialog_search, ['p'] = dialog_parallelism, ['L'] = dialog_limit,
		['s'] = dialog_sort,   ['S'] = dialog_scope,	   ['i'] = dialog_details,
	};

	if (key != PRESS_OTHER)
		browser->follows = key != PRESS_HOME && (browser->follows || key != 'f');
	switch (key) {
	case '\n':
	case '+':
	case 'e':
	case 'c':
	case '-':
	case PRESS_LEFT:
	case PRESS_RIGHT:
		if (browser_line(browser))
			key_on_line(browser, browser_line(browser), key);
		break;
	case 'E':
	case 'C':
		fold_all(browser, key == 'E' ? EXPAND_DEEP : EXPAND_CLOSED);
		break;
	case '<':
	case '>':
		focus(browser, key == '>');
		break;
	case 'n':
	case 'N':
		browser_find(browser, key == 'n' ? 1 : -1);
		break;
	case '\t':
	case PRESS_BACK_TAB:
		turn_scope(browser, key == '\t');
		break;
	case 'o':
	case 'H':
	case 'g':
	case 'a':
		change_option(browser, key);
		break;
	case 'f':
		browser->frozen = browser->view.history && !browser->frozen;
		browser->view.state = browser->frozen ? "frozen" : NULL;
		break;
	case PRESS_ESCAPE:
	case PRESS_ERASE:
		step_back(browser);
		break;
	default:
		if (key < (int)ARRAY_SIZE(dialogs) && dialogs[key])
			dialogs[key](browser);
		else
			take_motion(&browser->view.scroll, browser->view.lines.count, key);
	}
}

bool browser_take_keys(struct browser *browser)
{
	struct browser_view *view = &browser->view;
	bool any = false;

	for (int key; (key = screen_key(&browser->screen)); any = true) {
		if (key == PRESS_HANGUP)
			return false;
		free(view->message);
		view->message = NULL;
		if (view->prompt)
			key_in_prompt(browser, key);
		else if (view->panel.title)
			key_in_panel(browser, key);
		else if (key == 'q')
			return false;
		else if (key == '?' || key == 'h' || key == PRESS_HELP)
			dialog_help(browser);
		else if (browser->selection)
			key_in_table(browser, key);
	}
	if (any)
		browser_draw(browser);
	return true;
}
