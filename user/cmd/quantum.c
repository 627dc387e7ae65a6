// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/quantum.h"

#define MAX_QUANTA 1000000
#define MAX_QUANTA_OF_ALL_SCOPES 10000000

u64 quantum_parse(const struct cmdline *line)
{
	u64 ns = cmdline_duration(line, line->value);

	if (ns < 1000)
		cmdline_refuse_value(line, "a time of at least 1us");
	return ns;
}

void quantum_check(const struct selection *selection, const struct profile_options *options)
{
	u64 longest = 0, all = 0;

	for (u32 place = 0; place < selection->scopes.count; place++) {
		u64 quanta = selection->stretches[place].elapsed_ns / options->quantum_ns;

		longest = MAX(longest, quanta);
		all += quanta;
	}
	if (key_list_has(&options->keys, KEY_TIME) &&
	    (longest > MAX_QUANTA || all > MAX_QUANTA_OF_ALL_SCOPES))
		message_check(error_remedy(
			error_create("this would cut the recording into over a million stretches"),
			"give a longer --time-quantum"));
}
