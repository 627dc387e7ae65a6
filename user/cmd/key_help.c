// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "analysis/query/keys.h"
#include "cmd/key_help.h"

#define HELP_SIZE (MAX_KEYS * 16UL)

char key_help[HELP_SIZE], shared_key_help[HELP_SIZE], live_key_help[HELP_SIZE];
char wait_key_help[HELP_SIZE], row_key_help[HELP_SIZE];

static void append(char *help, const char *name)
{
	size_t used = strlen(help);

	snprintf(help + used, HELP_SIZE - used, "%s%s", used ? ", " : "", name);
}

void key_help_init(void)
{
	for (const struct key_info *key = key_infos; key < key_infos + nr_key_infos; key++) {
		if (key_is_offered(key, true))
			append(wait_key_help, key->name);
		if (!key_is_offered(key, false))
			continue;
		append(key_help, key->name);
		append(row_key_help, key->name);
		if (!key->local)
			append(shared_key_help, key->name);
		if (!key->needs_details)
			append(live_key_help, key->name);
	}
	append(key_help, FILE_KEY);
}
