/* SPDX-License-Identifier: GPL-2.0-only */
/* What to record, and how. */
#ifndef WPLAT_CAPTURE_BASE_OPTIONS_H
#define WPLAT_CAPTURE_BASE_OPTIONS_H

#include <sys/types.h>
#include <unistd.h>
#include <wplat/uapi.h>

#include "capture/base/cgroups.h"
#include "capture/event/event.h"

enum stack_method {
	STACKS_NONE,
	STACKS_FRAME_POINTERS,
	STACKS_DWARF,
};

/* As a recording's info has it. */
static inline const char *stack_method_name(enum stack_method method)
{
	static const char *const names[] = { "none", "fp", "dwarf" };

	return names[method];
}

/* With the meaning that uapi.h gives it. */
struct target {
	bool machine;
	VEC(struct cgroup) cgroups;
	u32_vec pids;
	u32_vec tids;
	pid_t command; /* a held child of ours that is part of the target, or 0 */
	bool by_user;
	uid_t uid;
	u32_vec cpus;
	enum wplat_split split;
	u32 split_depth;
	char *name; /* of scope 0, where no cgroup names it */
};

struct capture_options {
	const char *engine; /* NULL for the best that works */
	struct target target;
	struct event event; /* the one that is sampled, or the first of them */
	event_vec sampled;  /* all of them, unless that is one which only shares out time */
	event_vec counted;
	u32 frequency; /* one of these two is set, or neither for no samples */
	u64 period;
	u32 thin_above; /* a parallelism, or 0 to keep every sample */
	enum stack_method stacks;
	u32 stack_bytes; /* 0 for the engine's default, as with the next two */
	u32 ring_pages;
	u32 max_threads;
	bool no_args;
	bool off_cpu;
	bool file_uses;		 /* record the files that are written, and the reads of those */
	bool files;		 /* and every other read too */
	bool in_intervals;	 /* the session will be cut into several files */
	VEC(const char *) spans; /* as typed; a span's kind is its index here */
	const char *span_id;	 /* the argument that pairs two points across threads, or NULL */
	u64 span_over_ns;	 /* shorter spans are only counted */
	bool runtimes;		 /* ask Java and Node for their names */
	bool no_python;
	char **command; /* or NULL */
	char *typed;	/* wplat's own command line up to that, or NULL */
};

/* Whether all that is recorded descends from the command. */
static inline bool target_is_command(const struct target *target)
{
	return target->command && !target->cgroups.count;
}

/* Whether another of the target's cgroups contains @inner. */
static inline bool target_cgroup_is_nested(const struct target *target, const struct cgroup *inner)
{
	vec_for_each(outer, &target->cgroups)
		if (outer != inner && cgroup_contains(outer, inner->name))
			return true;
	return false;
}

static inline u32 target_nr_cpus(const struct target *target)
{
	return target->cpus.count ?: (u32)sysconf(_SC_NPROCESSORS_ONLN);
}

/* Without samples there is no code to name, so mappings are not followed. */
static inline bool options_take_samples(const struct capture_options *options)
{
	return options->frequency || options->period;
}

#endif
