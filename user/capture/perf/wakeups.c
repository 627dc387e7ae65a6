// SPDX-License-Identifier: GPL-2.0-only
#include "capture/perf/wakeups.h"
#include "util/file.h"
#include "util/proc.h"

#define TRACEPOINT "events/sched/sched_waking/format"
#define FIRST_PID_NAMESPACE "pid:[4026531836]"
/* Of a tracepoint's flags. */
#define IN_HARD_INTERRUPT 0x08
#define IN_SOFT_INTERRUPT 0x10

bool wakeups_read_format(struct wakeups *wakeups, const char *format)
{
	struct wakeups found = { .tracepoint = tracepoint_id(format),
				 .flags = tracepoint_find_field(format, "common_flags"),
				 .tid = tracepoint_find_field(format, "pid") };

	if (found.flags.size && found.tid.size)
		*wakeups = found;
	return wakeups->tid.size;
}

void wakeups_find_tracepoint(struct wakeups *wakeups)
{
	auto_free char *namespace = file_read_link("/proc/self/ns/pid");
	auto_free char *format = file_read(NULL, "/sys/kernel/tracing/" TRACEPOINT);

	if (format && (!namespace || !strcmp(namespace, FIRST_PID_NAMESPACE)))
		wakeups_read_format(wakeups, format);
}

static enum wplat_reason reason_of(const struct perf_record *sample, u32 flags, u32 marks)
{
	u32 by_sender = MARK_LOOPBACK | MARK_INLINE_SOFTIRQ;

	if (marks & MARK_TIMER)
		return WPLAT_REASON_TIMER;
	/* The idle task runs the calls that would have been interrupts, had its CPU been busy. */
	if (!sample->tid || flags & IN_HARD_INTERRUPT ||
	    (flags & IN_SOFT_INTERRUPT && (marks & by_sender) != by_sender))
		return WPLAT_REASON_INTERRUPT;
	return WPLAT_REASON_TASK;
}

static const char *name_of(struct wakeups *wakeups, const struct thread_table *table, u32 tid)
{
	const struct thread *thread = map_get_pointer(&table->threads, tid);
	struct proc_status status;

	if (thread)
		return thread->comm;
	if (!table->live)
		return "[unknown]";
	if (!map_get(&wakeups->outsiders, tid))
		map_set_pointer(
			&wakeups->outsiders, tid,
			xformat("%s", proc_read_status(tid, &status) ? status.comm : "[unknown]"));
	return map_get_pointer(&wakeups->outsiders, tid);
}

void wakeups_note(struct wakeups *wakeups, const struct thread_table *table,
		  const struct kernel_sites *sites, const struct perf_record *sample,
		  struct thread *woken)
{
	struct wakeup *wakeup = &woken->wakeup;

	if (woken->placed && !woken->accounts)
		return;
	*wakeup = (struct wakeup){
		.time = sample->time,
		.reason = reason_of(sample, tracepoint_number(sample->raw, wakeups->flags),
				    kernel_sites_marks(sites, sample)),
	};
	if (wakeup->reason != WPLAT_REASON_TASK || sample->tid == PERF_NO_TASK)
		return;
	wakeup->tid = sample->tid;
	snprintf(wakeup->comm, sizeof(wakeup->comm), "%s", name_of(wakeups, table, sample->tid));
}

void wakeups_take(struct wakeups *wakeups, const struct thread_table *table,
		  const struct kernel_sites *sites, const struct perf_record *sample)
{
	struct thread *woken =
		map_get_pointer(&table->threads, tracepoint_number(sample->raw, wakeups->tid));

	if (woken)
		wakeups_note(wakeups, table, sites, sample, woken);
}

void wakeups_forget_names(struct wakeups *wakeups)
{
	map_for_each(slot, &wakeups->outsiders)
		free(map_slot_pointer(slot));
	map_deinit(&wakeups->outsiders);
}
