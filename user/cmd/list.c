// SPDX-License-Identifier: GPL-2.0-only
#include <pwd.h>

#include "capture/module/link.h"
#include "cmd/verbs.h"
#include "render/format/style.h"

static void put_recording(const struct module_recording *recording)
{
	static const char *const states[] = { "created", "configured", "running", "stopped" };
	const struct passwd *user = getpwuid(recording->owner_uid);
	auto_free char *owner =
		user ? xformat("%s", user->pw_name) : xformat("%u", recording->owner_uid);

	printf("%4u  %-10s  %8u  %8s  %7u  %6u  %s\n", recording->id,
	       recording->state < ARRAY_SIZE(states) ? states[recording->state] : "?",
	       recording->owner_pid,
	       recording->began ? style_time(clock_now() - recording->began).text : "",
	       recording->nr_threads, recording->nr_scopes, owner);
}

static int run_list(struct cmdline *line)
{
	module_recording_vec recordings = {};
	struct module_link link;

	cmdline_next(line);
	cmdline_expect_end(line);
	message_check(module_link_init(&link) ?: module_list(&link, &recordings));
	puts(recordings.count ? "  ID  State       Recorder       Age  Threads  Scopes  User" :
				"Nothing is being recorded.");
	vec_for_each(recording, &recordings)
		put_recording(recording);
	vec_deinit(&recordings);
	module_link_deinit(&link);
	return EXIT_SUCCESS;
}

const struct verb list_verb = {
	.name = "list",
	.summary = "show the recordings that the module is making",
	.usage = "",
	.examples = "  sudo wplat list   who is keeping the module busy\n",
	.description =
		"Shows each recording that the module holds, with the process and user that "
		"make it. The module cannot be unloaded while there is one. Recordings of the "
		"perf engine are not shown.",
	.sample = "$ sudo wplat list\n"
		  "Nothing is being recorded.\n",
	.options = (const struct option_spec *const[]){ NULL },
	.run = run_list,
};
