// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/verbs.h"
#include "util/text.h"

/* clang-format off */
const struct verb *const verbs[] = {
	&record_verb,
	&report_verb,
	&waits_verb,
	&spans_verb,
	&path_verb,
	&predict_verb,
	&export_verb,
	&script_verb,
	&stat_verb,
	&annotate_verb,
	&diff_verb,
	&top_verb,
	&list_verb,
	&doctor_verb,
	&help_verb,
	NULL,
};
/* clang-format on */

const struct verb overview = {
	.summary = "a wall-clock profiler that shows where the seconds went",
	.usage = "VERB [OPTIONS]",
	.examples = "  wplat record -- make -j8         a command and all that it starts\n"
		    "  wplat record -a --cgroup build   a cgroup, until Ctrl-C\n"
		    "  wplat report                     the answer\n",
	.description =
		"A CPU profile blames whatever runs on many cores, while people wait for whatever "
		"runs alone. wplat counts the running threads of a scope, which is a command, a "
		"cgroup, some processes or the machine, and divides each moment among them. A "
		"thread's parts add up to its wall time. Time in which none runs is idle, and the "
		"wall times plus idle equal the elapsed time.\n"
		"The counting is done by a kernel module, or by perf events where the module is "
		"not available. Results go to standard output and messages to standard error. A "
		"mistake in the options gives exit status 2. NO_COLOR turns colour off.",
};

const struct verb *verb_find(const char *name)
{
	const struct verb *nearest = verbs[0];
	struct error *error;

	verb_for_each(verb)
		if (text_distance(verb->name, name) < text_distance(nearest->name, name))
			nearest = verb;
	if (!strcmp(nearest->name, name))
		return nearest;
	error = error_create("there is no verb '%s'", name);
	message_error(text_distance(nearest->name, name) <= 2 ?
			      error_remedy(error, "did you mean: wplat %s", nearest->name) :
			      error_remedy(error, "see: wplat --help"));
	exit(EXIT_USAGE);
}
