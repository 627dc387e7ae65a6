// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/report_tui.h"
#include "cmd/signals.h"
#include "render/tui/browser_keys.h"

#define TIMELINE_BUCKETS (2 * STRIP_MAX_COLUMNS)

/* The strip shows every level of parallelism, whatever the table is narrowed to. */
static void find_timelines(struct timelines *timelines, struct input *input)
{
	range_vec chosen = input->filter.parallelism;

	input->filter.parallelism = (range_vec){};
	timelines_init(timelines, &input->selection, TIMELINE_BUCKETS);
	input->filter.parallelism = chosen;
}

int report_tui_run(struct input *input, const struct profile_options *profile)
{
	struct browser browser = {};
	auto_free char *title = NULL;
	struct timelines timelines;
	struct signals signals;
	struct error *error;

	cmdline_check(browser_check_keys(&profile->keys, false));
	error = screen_init(&browser.screen);
	if (error)
		message_check(error_remedy(error, "leave out --tui for plain text"));
	input_open(input, true);
	title = xformat("wplat report: %s", input->path);
	browser.view.title = title;
	find_timelines(&timelines, input);
	browser.view.timelines = timelines.at;
	browser_configure(&browser, &input->filter, profile);
	browser_load(&browser, &input->selection);

	message_check(signals_init(&signals, false) ?: screen_enter(&browser.screen));
	browser_draw(&browser);
	while (browser_take_keys(&browser) && !signals_take(&signals, &(struct child){}))
		screen_wait(&browser.screen, signals.fd);
	browser_deinit(&browser);
	timelines_deinit(&timelines);
	input_close(input);
	return EXIT_SUCCESS;
}
