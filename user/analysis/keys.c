// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "analysis/keys.h"

const struct key_info key_infos[NR_KEYS] = {
	[KEY_COMM] = { "comm", "command", "Command", false, true, false },
	[KEY_PID] = { "pid", "tgid", "Process", true, true, false },
	[KEY_TID] = { "tid", NULL, "Thread", true, true, false },
	[KEY_DSO] = { "dso", NULL, "Object", false, false, true },
	[KEY_SYM] = { "sym", "symbol", "Function", false, false, true },
	[KEY_SRCLINE] = { "srcline", NULL, "Line", false, false, true },
	[KEY_CPU] = { "cpu", NULL, "On CPU", true, false, false },
	[KEY_CGROUP] = { "cgroup", NULL, "Cgroup", false, true, false },
	[KEY_PARALLELISM] = { "parallelism", NULL, "Running", true, false, false },
	[KEY_STEP] = { "step", NULL, "Step", false, true, false },
	[KEY_TIME] = { "time", NULL, "Time", true, false, false },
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

		/* perf takes these two columns as keys. Both are always shown. */
		if (!*word || !strcmp(word, "latency") || !strcmp(word, "overhead"))
			continue;
		key = find_key(word);
		if (key == NR_KEYS)
			return no_such_key(word);
		if (!key_list_has(keys, key))
			keys->at[keys->count++] = key;
	}
	return NULL;
}

bool key_list_has(const struct key_list *keys, enum key key)
{
	for (size_t i = 0; i < keys->count; i++)
		if (keys->at[i] == key)
			return true;
	return false;
}

bool key_list_has_code(const struct key_list *keys)
{
	for (size_t i = 0; i < keys->count; i++)
		if (key_infos[keys->at[i]].of_code)
			return true;
	return false;
}

bool key_list_is_by_function(const struct key_list *keys)
{
	return key_list_has(keys, KEY_SYM) && !key_list_has(keys, KEY_SRCLINE);
}

u32 key_list_own_stack(const struct key_list *keys, const struct recording *rec, u32 stack)
{
	return key_list_is_by_function(keys) ? stack_without_inlined(rec, stack) : stack;
}

u32 key_frame_value(struct names *names, enum key key, u32 stack)
{
	const struct recording *rec = names->rec;
	u32 frame = rec->stacks.at[stack].frame, symbol = rec->frames.at[frame].symbol;

	if (key == KEY_SRCLINE)
		return names_line(names, frame);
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
	case KEY_STEP:
		return names_step(names, slice->account)->name;
	case KEY_TIME:
		return slice->quantum;
	case KEY_PARALLELISM:
		return slice->parallelism;
	default:
		if (!slice->stack)
			return names_no_stack(slice);
		return key_frame_value(names, key,
				       key == KEY_SYM ?
					       stack_without_inlined(names->rec, slice->stack) :
					       slice->stack);
	}
}
