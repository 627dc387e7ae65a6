// SPDX-License-Identifier: GPL-2.0-only
#include "render/tui/browser.h"

#define LARGE_RECORDING (256 << 10)

void browser_configure(struct browser *browser, struct filter *filter,
		       const struct profile_options *profile)
{
	browser->filter = filter;
	browser->keys = profile->keys;
	browser->options = (struct outline_options){
		.nested = profile->hierarchy,
		.children = profile->children,
		.callees = profile->graph ? profile->graph == GRAPH_CALLEES :
					    profile->children || !key_list_has_code(&profile->keys),
		.order = profile->order.kind == ORDER_BY_PARALLELISM ? ORDER_PARALLELISM :
			 profile->order.metric == METRIC_CPU	     ? ORDER_CPU :
								       ORDER_WALL,
		.percent_limit = profile->percent_limit,
	};
}

struct error *browser_check_keys(const struct key_list *keys, bool live)
{
	if (key_list_has(keys, KEY_TIME))
		return error_remedy(error_create("this view cannot sort by time"),
				    "use: wplat report --sort time");
	if (live && key_list_needs_details(keys))
		return error_remedy(error_create("steps are known only in a recording"),
				    "use wplat record, and then: wplat report --sort step");
	return NULL;
}

void browser_deinit(struct browser *browser)
{
	screen_deinit(&browser->screen);
	panel_close(&browser->view.panel);
	outline_deinit(&browser->view.outline);
	table_deinit(&browser->stacks.table);
	expand_state_reset(&browser->expanded, EXPAND_UNSET);
	vec_deinit(&browser->view.lines);
	free(browser->view.typed);
	free(browser->view.message);
	free(browser->options.search);
	free(browser->options.focus);
	free(browser->scope);
}

bool browser_go_to(struct browser *browser, u32 id)
{
	vec_for_each(line, &browser->view.lines) {
		if (line->id != id)
			continue;
		browser->view.scroll.cursor = line - browser->view.lines.at;
		return true;
	}
	return false;
}

void browser_lay_out(struct browser *browser)
{
	struct browser_view *view = &browser->view;
	u32 id = browser_line(browser) ? browser_line(browser)->id : 0;

	expand_state_lay_out(&browser->expanded, &view->outline, &view->lines);
	if (browser->follows)
		browser_go_to(browser, id);
	view->scroll.cursor = MIN(view->scroll.cursor, view->lines.count - !!view->lines.count);
}

static bool is_chosen(const struct browser *browser, u32 place)
{
	const struct selection *selection = browser->selection;

	return browser->scope && place < selection->scopes.count &&
	       !strcmp(recording_string(selection->rec, selection_scope(selection, place)->name),
		       browser->scope);
}

/* Two scopes can have one name. A chosen one that has ended gives way to all of them. */
static u32 place_of_scope(const struct browser *browser)
{
	const struct selection *selection = browser->selection;

	if (is_chosen(browser, browser->options.place))
		return browser->options.place;
	for (u32 i = 0; i < selection->scopes.count; i++)
		if (is_chosen(browser, i))
			return i;
	/* The scopes of a live split come and go, and the view would jump with their number. */
	if (browser->view.history && !recording_says(selection->rec, "split", "none"))
		return OUTLINE_ALL_SCOPES;
	return selection->scopes.count == 1 ? 0 : OUTLINE_ALL_SCOPES;
}

static void ask_for_patience(struct browser *browser)
{
	if (browser->screen.terminal && browser->selection->rec->good_bytes > LARGE_RECORDING)
		browser_view_flash(&browser->screen, "Adding up...");
}

void browser_build(struct browser *browser)
{
	ask_for_patience(browser);
	browser->options.place = place_of_scope(browser);
	outline_deinit(&browser->view.outline);
	outline_init(&browser->view.outline, &browser->stacks, &browser->options);
	browser_lay_out(browser);
}

void browser_gather(struct browser *browser)
{
	ask_for_patience(browser);
	table_deinit(&browser->stacks.table);
	stack_table_init(&browser->stacks, browser->selection, &browser->keys);
	browser_build(browser);
}

void browser_load(struct browser *browser, struct selection *selection)
{
	browser->selection = selection;
	browser_gather(browser);
}

void browser_say(struct browser *browser, const char *format, ...)
{
	va_list args;

	free(browser->view.message);
	va_start(args, format);
	browser->view.message = xformat_list(format, args);
	va_end(args);
}
