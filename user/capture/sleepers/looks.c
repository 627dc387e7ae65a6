// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/sockets.h"
#include "capture/sleepers/holders.h"
#include "capture/sleepers/looks.h"
#include "util/proc.h"

/* They are read together, within one limit on stalling. */
#define GROUP_THREADS 32
#define STACK_BYTES (64 << 10)

struct thread_state {
	u64 switches;
	u64 ran_after; /* as in a record */
	u64 seen;
	u32 nr_looks; /* that have found it in its present sleep */
	bool has_holder;
	bool missed_holder; /* the previous look found none */
	struct holder holder;
	struct holder writer;
};

struct look {
	struct looks *looks;
	bool final;
	struct map threads;
	struct holders holders;
	struct sockets sockets;
	sleeper_vec group;
	region_vec regions;
	u32 regions_pid;
	byte_vec records;
	record_sink *sink;
	void *context;
};

/* Idle and parked kernel threads wait for nothing. */
static bool is_asleep(const struct member *member)
{
	return member->state && strchr("SDTt", member->state);
}

static bool is_on_cpus(const struct target *target, u32 cpu)
{
	vec_for_each(chosen, &target->cpus)
		if (*chosen == cpu)
			return true;
	return !target->cpus.count;
}

static void add_awake(struct look *look, u32 tid)
{
	struct record_sleeper *record;

	/* After the stop, that says nothing of the recording. */
	if (look->final)
		return;
	record = batch_add(&look->records, RECORD_SLEEPER, clock_now(), sizeof(*record));
	record->header.flags = SLEEPER_AWAKE;
	record->sample.tid = tid;
}

/* Returns whether it is worth asking again while the sleep lasts. */
static bool find_holders(struct look *look, const struct sleeper *sleeper,
			 const struct thread_state *state, struct record_sleeper *record)
{
	switch (sleeper->call.object) {
	case WPLAT_OBJECT_FUTEX:
		holders_of_futex(&look->holders, sleeper, sleeper->mutex_owner, &record->holder);
		holders_of_futex(&look->holders, sleeper, sleeper->rwlock_writer, &record->writer);
		return true;
	case WPLAT_OBJECT_FILE_LOCK:
		holders_of_file_lock(&look->holders, sleeper, &record->holder);
		return true;
	case WPLAT_OBJECT_PIPE:
		/* The search is slow, so it is made at a sleep's second look, its fourth and so on. */
		if (look->final || (state->nr_looks > 1 && powerof2(state->nr_looks)))
			holders_of_pipe(&look->holders, sleeper, &record->holder);
		else
			record->holder = state->holder;
		return true;
	default:
		return false;
	}
}

static void add_details(struct look *look, const struct sleeper *sleeper,
			struct record_sleeper *record, byte_vec *tail)
{
	static const u8 arg_regs[SYSCALL_NR_ARGS] = SYSCALL_ARG_REGS;
	auto_free char *cgroup = proc_read_cgroup(sleeper->member.tid);
	const char *name = sleeper->name;

	if (sleeper->sp) {
		u64 regs[ARCH_NR_REGS] = {
			[ARCH_REG_SP] = sleeper->sp, [ARCH_REG_PC] = sleeper->pc
		};

		for (int i = 0; i < SYSCALL_NR_ARGS; i++)
			regs[arg_regs[i]] = sleeper->args[i];
		bytes_append(tail, regs, sizeof(regs));
		bytes_append(tail, sleeper->stack.at ?: (u8 *)"", sleeper->stack.count);
		record->sample.nr_regs = ARCH_NR_REGS;
		record->sample.stack_bytes = sleeper->stack.count;
	}
	if (sleeper->call.object == WPLAT_OBJECT_SOCKET)
		name = sockets_name(&look->sockets, sleeper->member.pid, sleeper->call.id);
	record->sample.header.flags = WPLAT_SAMPLE_CALL;
	bytes_append(tail, &sleeper->call, sizeof(sleeper->call));
	bytes_append(tail, name ?: "", strlen(name ?: "") + 1);
	bytes_append(tail, cgroup ?: "[unknown]", strlen(cgroup ?: "[unknown]") + 1);
}

static void add_sleeper(struct look *look, const struct sleeper *sleeper)
{
	const struct member *member = &sleeper->member;
	struct thread_state *state = map_get_pointer(&look->threads, member->tid);
	struct record_sleeper record = {
		.since = member->seen,
		.switches = member->switches,
		.ran_after = state->ran_after,
		.throttle = sleeper->throttle,
		.sample = { .pid = member->pid, .tid = member->tid, .cpu = sleeper->cpu },
	};
	struct record_sleeper *added;
	byte_vec tail = {};
	bool missed_before;

	if (sleeper->awake ||
	    (!sleeper->again && !is_on_cpus(&look->looks->options->target, sleeper->cpu)))
		return;
	state->nr_looks++;
	state->has_holder = find_holders(look, sleeper, state, &record);
	missed_before = state->missed_holder;
	state->missed_holder = !record.holder.tid && !record.writer.tid;
	if (sleeper->again && !memcmp(&state->holder, &record.holder, sizeof(record.holder)) &&
	    !memcmp(&state->writer, &record.writer, sizeof(record.writer)))
		return;
	/*
	 * A holder that has gone is still the one that counts if the sleep is about to end, or the
	 * recording has.
	 */
	if (sleeper->again && state->missed_holder && (look->final || !missed_before))
		return;
	state->holder = record.holder;
	state->writer = record.writer;
	memcpy(record.comm, member->comm, sizeof(record.comm));
	if (!sleeper->again)
		add_details(look, sleeper, &record, &tail);
	added = batch_add(&look->records, RECORD_SLEEPER, sleeper->read,
			  sizeof(record) + tail.count);
	record.header = added->header;
	record.header.flags =
		(sleeper->again ? SLEEPER_AGAIN : 0) | (look->final ? SLEEPER_FINAL : 0);
	*added = record;
	if (tail.count)
		memcpy(added + 1, tail.at, tail.count);
	vec_deinit(&tail);
}

static void read_group(struct look *look)
{
	const struct capture_options *options = look->looks->options;

	if (!look->group.count)
		return;
	sleepers_read(&look->group, &look->regions,
		      MIN(options->stack_bytes ?: STACK_BYTES, STACK_BYTES));
	vec_for_each(sleeper, &look->group)
		add_sleeper(look, sleeper);
	sleepers_deinit(&look->group);
	look->sink(&look->records, look->context);
}

static void add_to_group(struct look *look, const struct member *member, bool again)
{
	if (look->group.count == GROUP_THREADS ||
	    (look->group.count && look->group.at->member.pid != member->pid))
		read_group(look);
	if (look->regions_pid != member->pid)
		look->regions.count = 0;
	if (!again && look->regions_pid != member->pid) {
		regions_read(&look->regions, member->pid);
		look->regions_pid = member->pid;
	}
	*vec_push(&look->group) = (struct sleeper){ .member = *member, .again = again, .fd = -1 };
}

/* Moves its state to the new table. */
static void compare(struct look *look, const struct member *member)
{
	struct thread_state *state = map_get_pointer(&look->looks->threads, member->tid);

	map_set(&look->looks->threads, member->tid, 0);
	if (!state) {
		state = xnew(struct thread_state);
		state->ran_after = look->looks->began;
	} else if (state->switches != member->switches || !is_asleep(member)) {
		if (state->nr_looks)
			add_awake(look, member->tid);
		*state = (struct thread_state){ .ran_after = state->seen };
	}
	state->switches = member->switches;
	state->seen = member->seen;
	map_set_pointer(&look->threads, member->tid, state);
}

void looks_take(struct looks *looks, const member_vec *members, bool final, record_sink *sink,
		void *context)
{
	struct look look = { looks, final, .holders.members = members, .sink = sink,
			     .context = context };
	u64 began = clock_now();

	vec_for_each(member, members) {
		compare(&look, member);
		began = MIN(began, member->seen);
	}
	map_for_each(slot, &looks->threads)
		if (((struct thread_state *)map_slot_pointer(slot))->nr_looks)
			add_awake(&look, slot->key);
	vec_for_each(member, members) {
		const struct thread_state *state = map_get_pointer(&look.threads, member->tid);

		if (is_asleep(member) && (!state->nr_looks || state->has_holder))
			add_to_group(&look, member, state->nr_looks);
	}
	read_group(&look);
	sink(&look.records, context);
	looks_deinit(looks);
	looks->threads = look.threads;
	looks->began = began;
	holders_deinit(&look.holders);
	sockets_deinit(&look.sockets);
	vec_deinit(&look.regions);
	vec_deinit(&look.records);
}

void looks_deinit(struct looks *looks)
{
	map_for_each(slot, &looks->threads)
		free(map_slot_pointer(slot));
	map_deinit(&looks->threads);
}
