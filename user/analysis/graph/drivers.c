// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>

#include "analysis/graph/drivers.h"
#include "util/file.h"

#define MAX_STATED_SLOTS 1000000

const struct driver_rule unknown_driver = { "", .usual = DEFAULT_UNKNOWN };

static const struct driver_rule rules[] = {
	{ "make", 'j', "--jobs", DEFAULT_OF_ONE, .has_jobserver = true },
	{ "gmake", 'j', "--jobs", DEFAULT_OF_ONE, .has_jobserver = true },
	{ "bmake", 'j', NULL, DEFAULT_OF_ONE, .has_jobserver = true },
	{ "ninja", 'j', .usual = DEFAULT_OF_NINJA },
	{ "samu", 'j', .usual = DEFAULT_OF_NINJA },
	{ "cargo", 'j', "--jobs", DEFAULT_UNKNOWN, .has_jobserver = true, .names_inputs = true },
	{ "go", 'p', NULL, DEFAULT_UNKNOWN, .names_inputs = true },
	{ "scons", 'j', "--jobs", .usual = DEFAULT_OF_ONE },
	{ "dune", 'j', .usual = DEFAULT_UNKNOWN },
	{ "ctest", 'j', "--parallel", .usual = DEFAULT_OF_ONE },
};

const struct driver_rule *driver_rule_find(const struct recording *rec,
					   const struct program *program)
{
	const char *name;

	if (!program->exec)
		return NULL;
	name = path_basename(recording_string(rec, program->comm ?: program->exec->name));
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (!strcmp(name, rules[i].program))
			return &rules[i];
	return NULL;
}

/* What follows the option in @word, as in -j8, -skj8, -p=8 or --jobs=8; or NULL. */
static const char *value_in(const struct driver_rule *rule, const char *word)
{
	size_t length = rule->option ? strlen(rule->option) : 0;
	const char *at = word + 1;

	if (length && !strncmp(word, rule->option, length)) {
		at = word + length;
	} else {
		if (*word != '-')
			return NULL;
		/* Make's options that take no value can come first. */
		at += rule->has_jobserver ? strspn(at, "BeikrRsSw") : 0;
		if (*at++ != rule->letter)
			return NULL;
	}
	at += *at == '=';
	return !*at || isdigit((u8)*at) ? at : NULL;
}

/* Without a number, or with 0, there is no limit. */
static u32 slots_in(const char *text)
{
	u64 slots = isdigit((u8)*text) ? strtoull(text, NULL, 10) : 0;

	return slots && slots <= MAX_STATED_SLOTS ? slots : UNLIMITED_SLOTS;
}

u32 driver_stated_slots(const struct driver_rule *rule, const struct program *program)
{
	const struct task_event *exec = program->exec;
	u32 slots = 0;

	for (size_t at = 0, next; rule->letter && at < exec->args_size; at = next) {
		const char *value = value_in(rule, exec->args + at);

		next = at + strlen(exec->args + at) + 1;
		if (value)
			slots = slots_in(*value || next >= exec->args_size ? value :
									     exec->args + next);
	}
	return slots;
}

u32 driver_usual_slots(const struct driver_rule *rule, const struct recording *rec, double cpus)
{
	const char *flags = recording_info(rec, "makeflags");
	u32 whole = (u32)ceil(cpus);

	if (rule->usual == DEFAULT_OF_NINJA)
		return whole + (whole > 2 ? 2 : 1);
	if (rule->usual == DEFAULT_UNKNOWN)
		return 0;
	return rule->has_jobserver && *flags ? slots_in(flags + strcspn(flags, "0123456789")) : 1;
}
