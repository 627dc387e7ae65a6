// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "config.h"
#include "control.h"
#include "recording.h"

#define U32_ARRAY(max) NLA_POLICY_RANGE(NLA_BINARY, sizeof(u32), (max) * sizeof(u32))

/* The policy keeps its bounds in 16 bits. Larger ones are checked below. */
const struct nla_policy wplat_config_policy[] = {
	[WPLAT_A_FD] = { .type = NLA_U32 },
	[WPLAT_A_FLAGS] = NLA_POLICY_MASK(NLA_U32, WPLAT_F_ALL),
	[WPLAT_A_CGROUP_FDS] = U32_ARRAY(WPLAT_MAX_CGROUPS),
	[WPLAT_A_PIDS] = U32_ARRAY(WPLAT_MAX_TASKS),
	[WPLAT_A_TIDS] = U32_ARRAY(WPLAT_MAX_TASKS),
	[WPLAT_A_UID] = { .type = NLA_U32 },
	[WPLAT_A_CPUS] = NLA_POLICY_MIN_LEN(sizeof(u32)),
	[WPLAT_A_SPLIT] = NLA_POLICY_MAX(NLA_U32, WPLAT_SPLIT_PROCESS),
	[WPLAT_A_SPLIT_DEPTH] = NLA_POLICY_MIN(NLA_U32, 1),
	[WPLAT_A_EVENT_TYPE] = NLA_POLICY_MAX(NLA_U32, PERF_TYPE_RAW),
	[WPLAT_A_EVENT_CONFIG] = { .type = NLA_U64 },
	[WPLAT_A_FREQ] = NLA_POLICY_RANGE(NLA_U32, 1, WPLAT_MAX_FREQ),
	[WPLAT_A_PERIOD] = NLA_POLICY_MIN(NLA_U64, 1),
	[WPLAT_A_STACK_BYTES] = { .type = NLA_U32 },
	[WPLAT_A_RING_PAGES] = NLA_POLICY_RANGE(NLA_U32, 1, WPLAT_MAX_RING_PAGES),
	[WPLAT_A_MAX_THREADS] = NLA_POLICY_MIN(NLA_U32, WPLAT_MIN_THREADS),
	[WPLAT_A_EVENT_CONFIG1] = { .type = NLA_U64 },
	[WPLAT_A_EVENT_CONFIG2] = { .type = NLA_U64 },
	[WPLAT_A_EVENT_PRECISE] = NLA_POLICY_MAX(NLA_U32, 3),
	[WPLAT_A_THIN] = NLA_POLICY_MIN(NLA_U32, 1),
};

static u32 get_u32(const struct genl_info *info, enum wplat_attr type, u32 absent)
{
	return info->attrs[type] ? nla_get_u32(info->attrs[type]) : absent;
}

static u64 get_u64(const struct genl_info *info, enum wplat_attr type, u64 absent)
{
	return info->attrs[type] ? nla_get_u64(info->attrs[type]) : absent;
}

static unsigned int array_length(const struct genl_info *info, enum wplat_attr type)
{
	return info->attrs[type] ? nla_len(info->attrs[type]) / sizeof(u32) : 0;
}

static u32 array_at(const struct genl_info *info, enum wplat_attr type, unsigned int index)
{
	return ((const u32 *)nla_data(info->attrs[type]))[index];
}

static int check_arrays(struct genl_info *info)
{
	static const u8 arrays[] = { WPLAT_A_CGROUP_FDS, WPLAT_A_PIDS, WPLAT_A_TIDS, WPLAT_A_CPUS };

	for (size_t i = 0; i < ARRAY_SIZE(arrays); i++)
		if (info->attrs[arrays[i]] && nla_len(info->attrs[arrays[i]]) % sizeof(u32))
			return REFUSE(info, -EINVAL, "an array ends in part of a number");
	return 0;
}

static int take_cgroups(struct wplat_target *target, struct genl_info *info)
{
	for (unsigned int i = 0; i < array_length(info, WPLAT_A_CGROUP_FDS); i++) {
		struct cgroup *cgroup = cgroup_get_from_fd(array_at(info, WPLAT_A_CGROUP_FDS, i));

		if (IS_ERR(cgroup))
			return REFUSE(info, PTR_ERR(cgroup), "not an open cgroup2 directory");
		target->cgroups[target->nr_cgroups++] = cgroup;
	}
	if (wplat_target_nesting(target) > WPLAT_MAX_NESTING)
		return REFUSE(info, -E2BIG,
			      "more than " __stringify(WPLAT_MAX_NESTING) " cgroups are nested");
	return 0;
}

static int take_tasks(struct wplat_target *target, struct genl_info *info)
{
	unsigned int nr_processes = array_length(info, WPLAT_A_PIDS);
	unsigned int count = nr_processes + array_length(info, WPLAT_A_TIDS);

	target->follows = count;
	target->nr_processes = nr_processes;
	target->pids = kcalloc(count, sizeof(*target->pids), GFP_KERNEL_ACCOUNT);
	if (!target->pids)
		return REFUSE(info, -ENOMEM, "there is no memory for the list of tasks");
	for (unsigned int i = 0; i < count; i++) {
		bool process = i < nr_processes;
		u32 id = process ? array_at(info, WPLAT_A_PIDS, i) :
				   array_at(info, WPLAT_A_TIDS, i - nr_processes);
		struct pid *pid = find_get_pid(id);

		target->pids[target->nr_pids++] = pid;
		if (!pid || !pid_has_task(pid, process ? PIDTYPE_TGID : PIDTYPE_PID))
			return REFUSE(info, -ESRCH, "a named process or thread does not exist");
	}
	return 0;
}

static int take_filters(struct wplat_target *target, struct genl_info *info)
{
	target->uid = INVALID_UID;
	if (info->attrs[WPLAT_A_UID]) {
		target->uid = make_kuid(current_user_ns(), get_u32(info, WPLAT_A_UID, 0));
		if (!uid_valid(target->uid))
			return REFUSE(info, -EINVAL, "the user id is not valid");
	}
	if (!info->attrs[WPLAT_A_CPUS])
		cpumask_copy(&target->cpus, cpu_possible_mask);
	for (unsigned int i = 0; i < array_length(info, WPLAT_A_CPUS); i++) {
		u32 number = array_at(info, WPLAT_A_CPUS, i);

		if (number >= nr_cpu_ids || !cpu_possible(number))
			return REFUSE(info, -EINVAL, "a named CPU does not exist");
		cpumask_set_cpu(number, &target->cpus);
	}
	return 0;
}

static int take_target(struct wplat_recording *rec, struct genl_info *info)
{
	struct wplat_target *target = &rec->target;
	int err;

	target->recorder = rec->owner_pid;
	target->machine = rec->flags & WPLAT_F_MACHINE;
	target->split = get_u32(info, WPLAT_A_SPLIT, WPLAT_SPLIT_NONE);
	target->split_depth = get_u32(info, WPLAT_A_SPLIT_DEPTH, 0);
	err = check_arrays(info) ?: take_cgroups(target, info) ?: take_tasks(target, info);
	if (err)
		return err;
	if (!target->machine && !target->follows && !target->nr_cgroups)
		return REFUSE(info, -EINVAL, "there is no target");
	if (target->nr_cgroups > 1 && (target->machine || target->follows))
		return REFUSE(info, -EINVAL, "several cgroups cannot join another target");
	if (target->split_depth && target->split != WPLAT_SPLIT_CGROUP)
		return REFUSE(info, -EINVAL, "a depth needs a split by cgroup");
	return take_filters(target, info);
}

static bool wants_stacks(const struct wplat_recording *rec, const struct genl_info *info)
{
	return (rec->flags & (WPLAT_F_KERNEL_STACK | WPLAT_F_USER_STACK)) ||
	       get_u32(info, WPLAT_A_STACK_BYTES, 0);
}

static int take_event(struct wplat_recording *rec, struct genl_info *info)
{
	struct perf_event_attr *attr = &rec->sampler.attr;

	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.type = get_u32(info, WPLAT_A_EVENT_TYPE, PERF_TYPE_SOFTWARE),
		.config = get_u64(info, WPLAT_A_EVENT_CONFIG, PERF_COUNT_SW_CPU_CLOCK),
		.config1 = get_u64(info, WPLAT_A_EVENT_CONFIG1, 0),
		.config2 = get_u64(info, WPLAT_A_EVENT_CONFIG2, 0),
		.precise_ip = get_u32(info, WPLAT_A_EVENT_PRECISE, 0),
		/* Otherwise Intel's CPUs save up precise samples, which then miss our callback. */
		.wakeup_events = 1,
		.freq = !!info->attrs[WPLAT_A_FREQ],
		.sample_period = get_u64(info, WPLAT_A_PERIOD, get_u32(info, WPLAT_A_FREQ, 0)),
		.exclude_user = !!(rec->flags & WPLAT_F_EXCLUDE_USER),
		.exclude_kernel = !!(rec->flags & WPLAT_F_EXCLUDE_KERNEL),
	};
	/*
	 * Only a tick resets the count of overflows that throttles an event, and an idle CPU has
	 * none. If idle overflows counted, the next thread to wake there would find the event
	 * stopped. Some hardware PMUs refuse this flag.
	 */
	attr->exclude_idle = attr->type == PERF_TYPE_SOFTWARE;
	rec->sampler.thin_above = get_u32(info, WPLAT_A_THIN, 0);
	if (attr->freq && info->attrs[WPLAT_A_PERIOD])
		return REFUSE(info, -EINVAL, "give a frequency or a period, not both");
	if (attr->sample_period > S64_MAX)
		return REFUSE(info, -ERANGE, "the period is too long");
	/* Making any other software event takes the hotplug lock, which its callback must not. */
	if (attr->type == PERF_TYPE_TRACEPOINT ||
	    (attr->type == PERF_TYPE_SOFTWARE && attr->config != PERF_COUNT_SW_CPU_CLOCK))
		return REFUSE(info, -EOPNOTSUPP, "only cpu-clock and hardware events are sampled");
	/* Its address is an earlier instruction's than its other registers, so it will not unwind. */
	if (attr->type != PERF_TYPE_SOFTWARE && attr->precise_ip && wants_stacks(rec, info))
		return REFUSE(info, -EOPNOTSUPP, "a precise event cannot be sampled with stacks");
	if (attr->type == PERF_TYPE_SOFTWARE && info->attrs[WPLAT_A_PERIOD] &&
	    attr->sample_period < NSEC_PER_SEC / WPLAT_MAX_FREQ)
		return REFUSE(info, -ERANGE, "the rate is over " __stringify(WPLAT_MAX_FREQ) " Hz");
	return 0;
}

static int take_memory(struct wplat_recording *rec, struct genl_info *info)
{
	u32 max_threads = get_u32(info, WPLAT_A_MAX_THREADS, WPLAT_DEFAULT_THREADS);
	u32 stack_bytes = get_u32(info, WPLAT_A_STACK_BYTES, 0);
	int err;

	rec->ring_pages = get_u32(info, WPLAT_A_RING_PAGES, 0);
	if (!is_power_of_2(rec->ring_pages))
		return REFUSE(info, -EINVAL, "the ring's pages must be a power of two");
	if ((u64)rec->ring_pages * num_present_cpus() > totalram_pages() / 4)
		return REFUSE(info, -E2BIG, "the rings would take over a quarter of the memory");
	if (max_threads > WPLAT_MAX_THREADS)
		return REFUSE(info, -ERANGE,
			      "the thread limit is over " __stringify(WPLAT_MAX_THREADS));
	if (stack_bytes > WPLAT_MAX_STACK_BYTES)
		return REFUSE(info, -ERANGE, "the stack copy is over 1 MiB");
	rec->sampler.stack_bytes = min_t(u64, stack_bytes, rec->ring_pages * PAGE_SIZE / 4);
	err = wplat_control_configure(rec, max_threads);
	if (err == -E2BIG)
		return REFUSE(info, err,
			      "together, the recordings would take over half the memory");
	if (err)
		return REFUSE(info, err, "there is no memory for the rings and tables");
	return 0;
}

static int check_files(const struct wplat_recording *rec, struct genl_info *info)
{
	if ((rec->flags & WPLAT_F_ALL_READS) && !(rec->flags & WPLAT_F_FILES))
		return REFUSE(info, -EINVAL, "all reads cannot be reported without files");
	if ((rec->flags & WPLAT_F_FILES) && !IS_ENABLED(CONFIG_FSNOTIFY))
		return REFUSE(info, -EOPNOTSUPP, "observing files needs CONFIG_FSNOTIFY");
	return 0;
}

/* On failure the recording is as it was, and can be configured again. */
int wplat_config_apply(struct wplat_recording *rec, struct genl_info *info)
{
	int err;

	rec->flags = get_u32(info, WPLAT_A_FLAGS, 0);
	err = check_files(rec, info) ?: take_target(rec, info);
	err = err ?: take_event(rec, info) ?: take_memory(rec, info);
	if (err)
		wplat_recording_unconfigure(rec);
	return err;
}
