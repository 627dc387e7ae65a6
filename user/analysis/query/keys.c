// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "analysis/query/hardware_keys.h"
#include "analysis/query/keys.h"

/* These define a key's function as one expression. A key of a thread is given an account. */
#define OF_LABELS(function, value)                                                   \
	static u32 function(struct names *names, const struct sample_labels *labels) \
	{                                                                            \
		return value;                                                        \
	}
#define OF_FRAME(function, value)                           \
	static u32 function(struct names *names, u32 frame) \
	{                                                   \
		return value;                               \
	}

OF_LABELS(comm_of, names_string(names, labels->account->label.comm))
OF_LABELS(pid_of, labels->account->label.pid)
OF_LABELS(tid_of, labels->account->label.tid)
OF_LABELS(cgroup_of, names_string(names, labels->account->label.cgroup))
OF_LABELS(step_of, names_step(names, labels->account)->name)
OF_LABELS(run_of, steps_of_account(names_steps(names), names->rec, labels->account))
OF_LABELS(process_of,
	  names_steps(names)->programs.all.at[names_program(names, labels->account)].process)
OF_LABELS(cpu_of, labels->cpu)
OF_LABELS(parallelism_of, labels->parallelism)
OF_LABELS(bucket_of, labels->bucket)
OF_LABELS(reach_of, labels->reach)
OF_LABELS(cause_of_wait, interner_add_text(&names->texts, cause_names[labels->cause]))
OF_LABELS(waker_of,
	  labels->waker == NO_WAKER ? interner_add_text(&names->texts, "") : labels->waker)
OF_LABELS(object_of, names_string(names, names->rec->wait_objects.at[labels->object].name))
OF_LABELS(holder_of, names_string(names, labels->holder))
OF_LABELS(behind_of, labels->behind || labels->cause != CAUSE_RUNNABLE ?
			     names_string(names, labels->behind) :
			     NAME_UNKNOWN)
OF_LABELS(blamed_of, labels->holder ? holder_of(names, labels) : waker_of(names, labels))
OF_LABELS(delay_of, labels->delay)
OF_FRAME(symbol_at, names->rec->frames.at[frame].symbol)
OF_FRAME(function_at, names_symbol(names, symbol_at(names, frame)))
OF_FRAME(dso_at, names_dso(names, names->rec->symbols.at[symbol_at(names, frame)].dso))
OF_FRAME(frame_at, frame)

static u32 syscall_of(struct names *names, const struct sample_labels *labels)
{
	if (labels->syscall == SYSCALL_UNSAMPLED)
		return NAME_UNSAMPLED;
	if (labels->syscall || labels->source != SOURCE_ON_CPU)
		return names_string(names, labels->syscall);
	if (!labels->account)
		return NAME_UNPLACED;
	return names->rec->samples_have_syscalls ? interner_add_text(&names->texts, "[none]") :
						   NAME_UNKNOWN;
}

#define OF_BRANCH KEY_OF_SAMPLE, .hardware = HARDWARE_BRANCHES, .of_labels
#define OF_ACCESS KEY_OF_SAMPLE, .hardware = HARDWARE_MEMORY, .of_labels

/* clang-format off */
const struct key_info key_infos[] = {
	[KEY_COMM] = { "comm", "Command", KEY_OF_THREAD, comm_of, .alias = "command" },
	[KEY_PID] = { "pid", "Process", KEY_OF_THREAD, pid_of, .alias = "tgid", .numeric = true,
		      .with_comm = true, .local = true },
	[KEY_TID] = { "tid", "Thread", KEY_OF_THREAD, tid_of, .numeric = true, .with_comm = true,
		      .local = true },
	[KEY_DSO] = { "dso", "Object", KEY_OF_CODE, .of_frame = dso_at },
	[KEY_SYM] = { "sym", "Function", KEY_OF_CODE, .of_frame = function_at, .alias = "symbol" },
	[KEY_SRCLINE] = { "srcline", "Line", KEY_OF_CODE, .of_frame = names_line },
	[KEY_CPU] = { "cpu", "On CPU", KEY_OF_SAMPLE, cpu_of, .numeric = true },
	[KEY_CGROUP] = { "cgroup", "Cgroup", KEY_OF_THREAD, .of_labels = cgroup_of },
	[KEY_PARALLELISM] = { "parallelism", "Running", KEY_OF_SAMPLE, parallelism_of,
			      .numeric = true },
	[KEY_STEP] = { "step", "Step", KEY_OF_THREAD, step_of, .needs_details = true },
	[KEY_TIME] = { "time", "Time", KEY_OF_SAMPLE, bucket_of, .numeric = true,
		       .needs_details = true, .local = true },
	[KEY_CAUSE] = { "reason", "Reason", KEY_OF_SAMPLE, cause_of_wait, .of_waits = true },
	[KEY_WAKER] = { "waker", "Woken by", KEY_OF_SAMPLE, waker_of, .of_waits = true },
	[KEY_SYSCALL] = { "syscall", "System call", KEY_OF_SAMPLE, syscall_of, .also_of_waits = true },
	[KEY_OBJECT] = { "object", "Waited on", KEY_OF_SAMPLE, object_of, .of_waits = true },
	[KEY_HOLDER] = { "holder", "Holder", KEY_OF_SAMPLE, holder_of, .of_waits = true },
	[KEY_BEHIND] = { "behind", "Behind", KEY_OF_SAMPLE, behind_of, .of_waits = true },

	/* Users do not see these. */
	[KEY_REACH] = { .level = KEY_OF_SAMPLE, reach_of, .numeric = true },
	[KEY_RUN] = { .level = KEY_OF_THREAD, run_of, .numeric = true }, /* one run of a step */
	[KEY_PROCESS] = { .level = KEY_OF_THREAD, process_of, .numeric = true },
	[KEY_BLAMED] = { .title = "Holder or waker", KEY_OF_SAMPLE, blamed_of },
	[KEY_DELAY] = { .level = KEY_OF_SAMPLE, delay_of, .numeric = true },
	[KEY_SYMBOL] = { .level = KEY_OF_CODE, .of_frame = symbol_at, .numeric = true },
	[KEY_FRAME] = { .level = KEY_OF_CODE, .of_frame = frame_at, .numeric = true },
	/* A table keeps whole stacks apart for this one. */
	[KEY_STACK] = { .level = KEY_OF_CODE, .of_frame = frame_at, .numeric = true },

	[KEY_SYMBOL_FROM] = { "symbol_from", "From", OF_BRANCH = hardware_code_function },
	[KEY_SYMBOL_TO] = { "symbol_to", "To", OF_BRANCH = branch_target_function },
	[KEY_SRCLINE_FROM] = { "srcline_from", "From line", OF_BRANCH = hardware_code_line },
	[KEY_MEMORY_LEVEL] = { "mem", "Found in", OF_ACCESS = access_level },
	[KEY_DATA_SYMBOL] = { "symbol_daddr", "Data", OF_ACCESS = access_variable },
	[KEY_DATA_OBJECT] = { "dso_daddr", "Mapping", OF_ACCESS = access_object },
	[KEY_CACHE_LINE] = { "dcacheline", "Cache line", OF_ACCESS = access_cache_line },
	[KEY_LINE_OFFSET] = { "offset", "Offset", OF_ACCESS = access_offset, .numeric = true },
	[KEY_INSTRUCTION] = { "symbol_iaddr", "Instruction", OF_ACCESS = hardware_code_address,
			      .alias = "iaddr" },
	[KEY_ACCESS_ROLE] = { .level = OF_ACCESS = access_role, .numeric = true },
	[KEY_ACCESS_WRITES] = { .level = OF_ACCESS = access_writes, .numeric = true },
	{ "srcline_to", "To line", OF_BRANCH = branch_target_line },
	{ "dso_from", "From object", OF_BRANCH = hardware_code_dso },
	{ "dso_to", "To object", OF_BRANCH = branch_target_dso },
	{ "addr_from", "From address", OF_BRANCH = hardware_code_address },
	{ "addr_to", "To address", OF_BRANCH = branch_target_address },
	{ "mispredict", "Mispredict", OF_BRANCH = branch_mispredicted },
	{ "cycles", "Block cycles", OF_BRANCH = hardware_cycles, .numeric = true },
	{ "in_tx", "In transaction", OF_BRANCH = branch_in_transaction },
	{ "abort", "Abort", OF_BRANCH = branch_aborted },
	{ "op", "Operation", OF_ACCESS = access_operation },
	{ "snoop", "Snoop", OF_ACCESS = access_snoop },
	{ "tlb", "TLB", OF_ACCESS = access_tlb },
	{ "locked", "Locked", OF_ACCESS = access_lock },
	{ "blocked", "Blocked", OF_ACCESS = access_block },
	{ "local_weight", "Cycles", OF_ACCESS = hardware_cycles, .alias = "weight", .numeric = true },
};
/* clang-format on */

const enum key nr_key_infos = ARRAY_SIZE(key_infos);
_Static_assert(KEY_SYMBOL_FROM <= MAX_KEYS, "a list must have room for every ordinary key");

static bool is_called(const struct key_info *key, const char *word)
{
	return key->name && (!strcasecmp(word, key->name) || !strcasecmp(word, key->alias ?: ""));
}

enum key key_find(const char *name)
{
	enum key key = 0;

	while (key < nr_key_infos && !(*name && is_called(&key_infos[key], name)))
		key++;
	return key;
}

static char *keys_listed(bool for_waits)
{
	byte_vec list = {};

	for (const struct key_info *key = key_infos; key < key_infos + nr_key_infos; key++) {
		if (!key_is_offered(key, for_waits))
			continue;
		bytes_append(&list, ", ", list.count ? 2 : 0);
		bytes_append(&list, key->name, strlen(key->name));
	}
	*vec_push(&list) = 0;
	return (char *)list.at;
}

static struct error *parse(struct key_list *keys, const char *text, bool for_waits)
{
	auto_free char *copy = xformat("%s", text), *known = keys_listed(for_waits);

	for (char *rest = copy, *word; (word = strsep(&rest, ", "));) {
		enum key key = key_find(word);

		/* perf takes these two columns as keys. Both are always shown. */
		if (!*word || !strcmp(word, "latency") || !strcmp(word, "overhead"))
			continue;
		if (key == nr_key_infos || !key_is_offered(&key_infos[key], for_waits))
			return error_remedy(
				error_create("there is no sort key '%s'%s", word,
					     key == nr_key_infos ? "" : " in this view"),
				"the keys are %s", known);
		key_list_add(keys, key);
	}
	return NULL;
}

struct error *key_list_parse(struct key_list *keys, const char *text)
{
	return parse(keys, text, false);
}

struct error *key_list_parse_for_waits(struct key_list *keys, const char *text)
{
	return parse(keys, text, true);
}

void key_list_add(struct key_list *keys, enum key key)
{
	if (!key_list_has(keys, key) && keys->count < MAX_KEYS)
		keys->at[keys->count++] = key;
}

bool key_list_has(const struct key_list *keys, enum key key)
{
	for (size_t i = 0; i < keys->count; i++)
		if (keys->at[i] == key)
			return true;
	return false;
}

enum key_level key_list_level(const struct key_list *keys, size_t count)
{
	enum key_level level = KEY_OF_THREAD;

	for (size_t i = 0; i < count; i++)
		level = MAX(level, key_infos[keys->at[i]].level);
	return level;
}

bool key_list_needs_details(const struct key_list *keys)
{
	for (size_t i = 0; i < keys->count; i++)
		if (key_infos[keys->at[i]].needs_details)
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

u32 key_value(struct names *names, enum key key, const struct weighted_sample *sample)
{
	const struct key_info *info = &key_infos[key];

	if (info->level == KEY_OF_CODE ? !sample->stack :
					 info->level == KEY_OF_THREAD && !sample->labels.account)
		return info->numeric ? 0 : sample->stand_in;
	if (info->level != KEY_OF_CODE)
		return info->of_labels(names, &sample->labels);
	return key_frame_value(names, key,
			       key == KEY_SYM ? stack_without_inlined(names->rec, sample->stack) :
						sample->stack);
}
