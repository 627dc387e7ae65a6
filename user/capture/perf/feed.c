// SPDX-License-Identifier: GPL-2.0-only
#include "capture/perf/feed.h"
#include "capture/perf/sample.h"

#define LONGEST_SWITCH_NS NS_PER_MS

void perf_feed_init(struct perf_feed *feed, const struct capture_options *options,
		    struct file_table *files, byte_vec *batch, u32 max_running)
{
	*feed = (struct perf_feed){
		.sideband = { .files = files,
			      .filter.target = files->live ? &options->target : NULL },
		.thin_above = options->thin_above,
		.execs = { .live = files->live, .no_args = options->no_args },
	};
	sched_tracker_init(&feed->tracker, &options->target, files->live, max_running);
	feed->tracker.batch = batch;
	feed->tracker.off_cpu = options->off_cpu;
	cgroup_names_init(&feed->cgroups, false);
}

void perf_feed_deinit(struct perf_feed *feed)
{
	sched_tracker_deinit(&feed->tracker);
	sideband_deinit(&feed->sideband);
	exec_watch_deinit(&feed->execs);
	peak_memory_deinit(&feed->peaks);
	event_counter_deinit(&feed->counter);
	vec_deinit(&feed->carry_of);
	inference_destroy(feed->inference);
	cgroup_names_deinit(&feed->cgroups);
}

/* The idle task and anything outside our PID namespace are 0. NULL for those. */
static struct thread *observe(struct perf_feed *feed, const struct perf_record *record, u32 pid,
			      u32 tid)
{
	if (tid && tid != PERF_NO_TASK && pid != PERF_NO_TASK)
		return sched_tracker_run(&feed->tracker, record->time, record->cpu, pid, tid);
	sched_tracker_stop(&feed->tracker, record->time, record->cpu, 0);
	return NULL;
}

void perf_feed_observe(struct perf_feed *feed, const struct perf_record *record)
{
	observe(feed, record, record->pid, record->tid);
}

static void take_switch(struct perf_feed *feed, const struct perf_record *record)
{
	struct cursor body = record->body;
	struct thread *leaving = map_get_pointer(&feed->tracker.table.threads, record->tid);
	u32 other_pid = cursor_u32(&body), other_tid = cursor_u32(&body);

	if (!(record->header->misc & PERF_RECORD_MISC_SWITCH_OUT)) {
		observe(feed, record, record->pid, record->tid);
		return;
	}
	sched_tracker_stop(&feed->tracker, record->time, record->cpu, record->tid);
	if (leaving)
		leaving->preempted = record->header->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	if (record->header->type == PERF_RECORD_SWITCH_CPU_WIDE)
		observe(feed, record, other_pid, other_tid);
}

/*
 * A sample names the cgroup of the perf_event controller, which can be an ancestor of the thread's
 * or belong to a v1 hierarchy. So where /proc can be asked, a change is only a reason to ask.
 */
static void note_cgroup(struct perf_feed *feed, const struct perf_record *record,
			struct thread *thread)
{
	struct thread_table *table = &feed->tracker.table;

	if (record->cgroup_id == thread->sampled_cgroup || thread->exited)
		return;
	thread->sampled_cgroup = record->cgroup_id;
	if (!table->live)
		thread->cgroup = interner_add_text(
			&table->cgroups, cgroup_names_get(&feed->cgroups, record->cgroup_id));
	if (!table->live || thread_table_refresh(table, thread))
		sched_tracker_relabel(&feed->tracker, record->time, thread);
}

/* Each event that shares out time takes what has passed since a sample of its own. */
static struct wplat_stamp stamp_of_event(const struct perf_feed *feed, u32 event,
					 struct user_account *account, struct wplat_stamp stamp)
{
	u32 number = event < feed->carry_of.count ? feed->carry_of.at[event] : 0;
	struct weight taken = {};

	account->sampled = true;
	for (u32 i = 0; i < feed->nr_carries; i++) {
		struct weight *carry = vec_slot(&account->carries, i);

		weight_add(carry, (struct weight){ stamp.wall_ns, stamp.cpu_ns });
		if (i + 1 == number) {
			taken = *carry;
			*carry = (struct weight){};
		}
	}
	stamp.wall_ns = taken.wall_ns;
	stamp.cpu_ns = taken.cpu_ns;
	return stamp;
}

static struct wplat_stamp stamp_for(struct perf_feed *feed, const struct perf_record *record,
				    struct user_account *account)
{
	struct wplat_stamp stamp = user_account_stamp(account, record->time);

	return feed->counts_events ? stamp_of_event(feed, record->event, account, stamp) : stamp;
}

/*
 * The ticks that fell in the kernel were dropped. Left alone, their time would go to whichever
 * user function is sampled next, so it gets a sample of its own, at kernel address 0.
 */
static void add_hidden_kernel(struct perf_feed *feed, const struct perf_record *record,
			      struct wplat_stamp *stamps, unsigned int count, u64 period)
{
	struct wplat_stamp hidden[WPLAT_MAX_NESTING];
	struct perf_record tick = {
		.header = &(struct perf_event_header){ .misc = PERF_RECORD_MISC_KERNEL },
		.time = record->time - feed->hidden_kernel_period,
		.pid = record->pid,
		.tid = record->tid,
		.cpu = record->cpu,
	};

	for (unsigned int i = 0; i < count; i++)
		if (stamps[i].cpu_ns < period + period / 2)
			return;
	for (unsigned int i = 0; i < count; i++) {
		hidden[i] = stamps[i];
		stamps[i].wall_ns = (u64)((double)stamps[i].wall_ns * (double)period /
					  (double)stamps[i].cpu_ns);
		stamps[i].cpu_ns = period;
		hidden[i].wall_ns -= stamps[i].wall_ns;
		hidden[i].cpu_ns -= period;
	}
	if (feed->counts_events)
		batch_add_counts(feed->tracker.batch,
				 &(struct sample_counts){ record->event, .nr_counts = 1 });
	perf_sample_add(feed->tracker.batch, &tick, hidden, count);
}

/* sched_switch is hit just before the switch, so a sample of the old thread can follow it. */
static struct thread *just_left(struct perf_feed *feed, const struct perf_record *record)
{
	struct thread *thread = map_get_pointer(&feed->tracker.table.threads, record->tid);

	if (!thread || thread->running || !thread->accounts || thread->cpu != record->cpu)
		return NULL;
	return record->time - thread->left < LONGEST_SWITCH_NS ? thread : NULL;
}

/* NULL if the sample counts for none. */
static struct thread *sampled_thread(struct perf_feed *feed, const struct perf_record *record)
{
	struct thread *thread = feed->switches_come_early ? just_left(feed, record) : NULL;

	if (thread)
		return thread;
	if (!feed->switches_come_early || record->tid)
		thread = observe(feed, record, record->pid, record->tid);
	if (!record->tid && feed->keeps_idle_samples)
		return sched_tracker_idle_thread(&feed->tracker, record->time);
	return thread && thread->running && feed->tracker.ledgers.began ? thread : NULL;
}

static void take_sample(struct perf_feed *feed, const struct perf_record *record)
{
	struct wplat_stamp stamps[WPLAT_MAX_NESTING];
	struct thread *thread;
	unsigned int count = 0;
	struct sample_counts counts;
	u64 unthinned_ns;

	if (feed->counts_events)
		event_counter_read(&feed->counter, record, &counts);
	/* A released thread is still on its CPU, and there is no saying whose sample this is. */
	if (record->tid == PERF_NO_TASK)
		return;
	thread = sampled_thread(feed, record);
	if (!thread)
		return;
	if (record->cgroup_id)
		note_cgroup(feed, record, thread);
	for (struct user_account *account = thread->accounts; account && count < WPLAT_MAX_NESTING;
	     account = account->next)
		stamps[count++] = stamp_for(feed, record, account);
	if (feed->without_switches)
		sched_tracker_stop(&feed->tracker, record->time, record->cpu, record->tid);
	if (!count)
		return;
	unthinned_ns = stamps->cpu_ns;
	if (!feed->counts_events &&
	    !wplat_thinning_keep(&thread->accounts->thinning, feed->thin_above, stamps, count))
		return;
	if (feed->hidden_kernel_period && unthinned_ns)
		add_hidden_kernel(feed, record, stamps, count,
				  scale(feed->hidden_kernel_period, stamps->cpu_ns, unthinned_ns));
	if (feed->counts_events) {
		event_counter_add(&feed->counter, &counts);
		batch_add_counts(feed->tracker.batch, &counts);
	}
	perf_sample_add(feed->tracker.batch, record, stamps, count);
}

struct event_sums perf_feed_event_sums(const struct perf_feed *feed, u32 event)
{
	return event < feed->counter.sums.count ? feed->counter.sums.at[event] :
						  (struct event_sums){};
}

/* perf makes up records, with no time, for what was there before it started. */
static bool should_report(struct perf_feed *feed, const struct perf_record *record,
			  const struct thread *thread)
{
	return record->time && sched_tracker_is_member(&feed->tracker, thread);
}

static void take_comm(struct perf_feed *feed, const struct perf_record *record)
{
	bool exec = record->header->misc & PERF_RECORD_MISC_COMM_EXEC;
	struct sched_tracker *tracker = &feed->tracker;
	struct cursor body = record->body;
	u32 pid = cursor_u32(&body), tid = cursor_u32(&body);
	const char *comm = cursor_text(&body);
	struct wplat_record_rename *rename;
	struct thread *thread;

	if (!tid || body.failed)
		return;
	thread = exec ? sched_tracker_exec(tracker, record->time, pid) :
			thread_table_get(&tracker->table, pid, tid, NULL);
	memset(thread->comm, 0, sizeof(thread->comm));
	memcpy(thread->comm, comm, strnlen(comm, sizeof(thread->comm) - 1));
	thread->named = record->time;
	if (exec)
		thread_table_refresh(&tracker->table, thread);
	sched_tracker_relabel(tracker, record->time, thread);
	if (exec && record->time && !feed->without_switches)
		observe(feed, record, pid, pid);
	if (!should_report(feed, record, thread))
		return;
	if (exec) {
		peak_memory_watch(&feed->peaks, pid, record->time);
		exec_watch_add(&feed->execs, pid, record->time, thread->comm, thread->uid,
			       tracker->batch);
		return;
	}
	rename = batch_add(tracker->batch, WPLAT_RECORD_RENAME, record->time, sizeof(*rename));
	rename->pid = pid;
	rename->tid = tid;
	memcpy(rename->comm, thread->comm, sizeof(rename->comm));
}

static struct wplat_record_fork parse_task(const struct perf_record *record)
{
	struct wplat_record_fork task = { .header = { sizeof(task), WPLAT_RECORD_FORK, 0,
						      record->time } };
	struct cursor body = record->body;

	task.pid = cursor_u32(&body);
	task.parent_pid = cursor_u32(&body);
	task.tid = cursor_u32(&body);
	task.parent_tid = cursor_u32(&body);
	return task;
}

static void take_fork(struct perf_feed *feed, const struct perf_record *record)
{
	struct wplat_record_fork fork = parse_task(record);

	if (!fork.tid || !fork.parent_tid ||
	    !should_report(feed, record, sched_tracker_fork(&feed->tracker, record->time, &fork)))
		return;
	bytes_append(feed->tracker.batch, &fork, sizeof(fork));
	if (fork.pid == fork.tid)
		peak_memory_watch(&feed->peaks, fork.pid, record->time);
	inference_fork(feed->inference, &fork);
}

static void take_exit(struct perf_feed *feed, const struct perf_record *record)
{
	struct wplat_record_fork task = parse_task(record);
	struct sched_tracker *tracker = &feed->tracker;
	struct wplat_record_exit exit = { task.header, .pid = task.pid, .tid = task.tid };
	struct thread *thread;
	bool last;

	if (!task.tid)
		return;
	thread = thread_table_get(&tracker->table, task.pid, task.tid, NULL);
	/* The thread's own events end here, so it has no last switch record. */
	if (!feed->cpu_wide)
		sched_tracker_stop(tracker, record->time, PERF_NO_CPU, task.tid);
	last = sched_tracker_exit(tracker, record->time, thread);
	if (last) {
		exec_watch_settle(&feed->execs, task.pid, tracker->batch);
		exit.max_rss_kib = peak_memory_take(&feed->peaks, task.pid);
	}
	if (!should_report(feed, record, thread))
		return;
	exit.header.size = sizeof(exit);
	exit.header.type = WPLAT_RECORD_EXIT;
	exit.header.flags = RECORD_EXIT_STATUS_UNKNOWN | (last ? WPLAT_EXIT_PROCESS : 0);
	if (!last || !inference_exit(feed->inference, &exit))
		bytes_append(tracker->batch, &exit, sizeof(exit));
}

static void take_mapping(const struct mapping_notice *notice, void *context)
{
	struct perf_feed *feed = context;
	const struct thread *thread = map_get_pointer(&feed->tracker.table.threads, notice->pid);

	if (thread && sched_tracker_is_member(&feed->tracker, thread))
		inference_map(feed->inference, notice->time, notice->pid, notice->path);
}

void perf_feed_infer_files(struct perf_feed *feed, const struct capture_options *options)
{
	feed->execs.inference = feed->inference = inference_create(options);
	feed->sideband.on_mapping = take_mapping;
	feed->sideband.context = feed;
}

static void take_cgroup(struct perf_feed *feed, struct cursor body)
{
	u64 id = cursor_u64(&body);
	const char *path = cursor_text(&body);

	if (id && !body.failed)
		cgroup_names_add(&feed->cgroups, id, 0,
				 path[0] == '/' && path[1] ? path + 1 : path);
}

void perf_feed_take(struct perf_feed *feed, const struct perf_record *record)
{
	struct cursor body = record->body;

	switch (record->header->type) {
	case PERF_RECORD_SAMPLE:
		take_sample(feed, record);
		return;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		take_switch(feed, record);
		return;
	case PERF_RECORD_COMM:
		take_comm(feed, record);
		break;
	case PERF_RECORD_FORK:
		take_fork(feed, record);
		break;
	case PERF_RECORD_EXIT:
		take_exit(feed, record);
		break;
	case PERF_RECORD_CGROUP:
		take_cgroup(feed, body);
		break;
	case PERF_RECORD_LOST:
		cursor_u64(&body);
		batch_add_loss(feed->tracker.batch, LOSS_PERF, cursor_u64(&body));
		break;
	case PERF_RECORD_THROTTLE:
		batch_add_loss(feed->tracker.batch, LOSS_THROTTLE, 1);
		break;
	default:
		break;
	}
	sideband_translate(&feed->sideband, record->header, record->body, record->time,
			   feed->tracker.batch);
}
