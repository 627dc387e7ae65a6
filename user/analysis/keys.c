// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "analysis/keys.h"

const struct key_info key_infos[NR_KEYS] = {
	[KEY_COMM] = { "comm", "command", "Command", false },
	[KEY_PID] = { "pid", "tgid", "Process", true },
	[KEY_TID] = { "tid", NULL, "Thread", true },
	[KEY_DSO] = { "dso", NULL, "Object", false },
	[KEY_SYM] = { "sym", "symbol", "Function", false },
	[KEY_CPU] = { "cpu", NULL, "On CPU", true },
	[KEY_CGROUP] = { "cgroup", NULL, "Cgroup", false },
	[KEY_PARALLELISM] = { "parallelism", NULL, "Running", true },
};

static enum key find_key(const char *word)
{
	enum key key = 0;

	while (key < NR_KEYS && strcasecmp(word, key_infos[key].name) != 0 &&
	       strcasecmp(word, key_infos[key].alias ?: "") != 0)
		key++;
	return key;
}

static struct error *no_such_key(const char *word)
{
	byte_vec list = {};
	struct error *error;

	for (enum key key = 0; key < NR_KEYS; key++) {
		bytes_append(&list, ", ", key ? 2 : 0);
		bytes_append(&list, key_infos[key].name, strlen(key_infos[key].name));
	}
	error = error_remedy(error_create("there is no sort key '%s'", word), "the keys are %.*s",
			     (int)list.count, list.at);
	vec_deinit(&list);
	return error;
}

struct error *key_list_parse(struct key_list *keys, const char *text)
{
	auto_free char *copy = xformat("%s", text);

	for (char *rest = copy, *word; (word = strsep(&rest, ", "));) {
		enum key key;
		size_t i = 0;

		/* perf takes these two columns as keys. Both are always shown. */
		if (!*word || !strcmp(word, "latency") || !strcmp(word, "overhead"))
			continue;
		key = find_key(word);
		if (key == NR_KEYS)
			return no_such_key(word);
		while (i < keys->count && keys->at[i] != key)
			i++;
		if (i == keys->count)
			keys->at[keys->count++] = key;
	}
	return NULL;
}

static u32 code_value(struct names *names, enum key key, const struct slice *slice)
{
	const struct recording *rec = names->rec;
	u32 symbol;

	if (!slice->stack)
		return names_no_stack(slice);
	symbol = rec->frames.at[rec->stacks.at[slice->stack].frame].symbol;
	return key == KEY_SYM ? names_symbol(names, symbol) :
				names_dso(names, rec->symbols.at[symbol].dso);
}

u32 key_value(struct names *names, enum key key, const struct slice *slice)
{
	const struct account_label *label = &slice->account->label;

	switch (key) {
	case KEY_COMM:
		return names_string(names, label->comm);
	case KEY_PID:
		return label->pid;
	case KEY_TID:
		return label->tid;
	case KEY_CPU:
		return slice->cpu;
	case KEY_CGROUP:
		return names_string(names, label->cgroup);
	case KEY_PARALLELISM:
		return slice->parallelism;
	default:
		return code_value(names, key, slice);
	}
}
