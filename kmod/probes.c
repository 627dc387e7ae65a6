// SPDX-License-Identifier: GPL-2.0-only
#include <linux/binfmts.h>
#include <linux/interrupt.h>
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>

#include "compat/compat.h"
#include "compat/tracepoints.h"
#include "delay.h"
#include "events.h"
#include "membership.h"
#include "probes.h"
#include "recording.h"
#include "span.h"
#include "switch.h"
#include "uprobe.h"
#include "wait.h"

#include <trace/events/cgroup.h>
#include <trace/events/irq.h>
#include <trace/events/sched.h>
#include <trace/events/sock.h>
#include <trace/events/task.h>
#include <trace/events/timer.h>

/*
 * Newer kernels call probes with preemption on, so each here turns interrupts off for itself. That
 * pins it to a CPU, keeps the sampler's timer out, and makes it an RCU reader.
 */

/* Unlike sched_process_fork, this also sees the threads that the kernel makes for io_uring. */
static void on_new_task(void *data, struct task_struct *child, wplat_compat_clone_flags_t flags)
{
	struct wplat_recording *rec = data;
	unsigned long irq;

	local_irq_save(irq);
	if (!wplat_membership_inherit(rec, child))
		wplat_recording_count_loss(rec, WPLAT_LOSS_THREAD);
	wplat_membership_new_task(rec, child);
	if (wplat_membership_has(rec, child)) {
		wplat_recording_top_up(rec, GFP_ATOMIC);
		wplat_event_fork(rec, child);
		wplat_switch_prepare(rec, child);
		wplat_wait_note_wake(rec, child);
		/* An outsider has made it inside a cgroup, so it inherits no breakpoints. */
		if (!wplat_tgid_filter_has(&rec->tgid_filter, current))
			wplat_uprobes_reapply(rec);
	} else if (wplat_tgid_filter_has(&rec->tgid_filter, child)) {
		/* It may yet change its user, which no probe would see. */
		wplat_recording_expect_thread(rec);
	}
	local_irq_restore(irq);
}

/* A timer's callback stays on its CPU, and each context has its own slot, so interrupts can stay on. */
static __always_inline void note_timer(struct wplat_recording *rec, bool inside)
{
	struct task_struct *task = inside ? current : NULL;

	this_cpu_write(rec->cpus->wait.in_timer[interrupt_context_level()], task);
}

static void on_hrtimer(void *data, struct hrtimer *timer, wplat_compat_hrtimer_now_t now)
{
	note_timer(data, true);
}

static void on_hrtimer_done(void *data, struct hrtimer *timer)
{
	note_timer(data, false);
}

static void on_timer(void *data, struct timer_list *timer, unsigned long base_clock)
{
	note_timer(data, true);
}

static void on_timer_done(void *data, struct timer_list *timer)
{
	note_timer(data, false);
}

/* The kernel has interrupts off here. */
static void on_softirq_raise(void *data, unsigned int number)
{
	struct wplat_recording *rec = data;

	if (number == NET_RX_SOFTIRQ)
		wplat_waker_note_raise(&this_cpu_ptr(rec->cpus)->wait.traffic);
}

static void __maybe_unused on_data_ready(void *data, const struct sock *sk)
{
	struct wplat_recording *rec = data;

	this_cpu_write(rec->cpus->wait.traffic.ready, sk);
}

#ifdef WPLAT_HAVE_CONTENTION
/* A mutex spins first, and says so again when it stops. Only a lock that sleeps is of interest. */
static void on_contention(void *data, void *lock, unsigned int flags)
{
	if (!(flags & LCB_F_SPIN))
		wplat_wait_note_contention(data, lock, true);
}

static void on_contention_done(void *data, void *lock, int result)
{
	wplat_wait_note_contention(data, lock, false);
}
#endif

/* exec comes through here too, once it is past the point of no return. */
static void on_rename(void *data, struct task_struct *task, const char *comm)
{
	unsigned long irq;

	local_irq_save(irq);
	if (task == current)
		wplat_delay_note_current(data, comm);
	if (wplat_membership_rename(data, task, comm)) {
		wplat_event_rename(data, task, comm);
		wplat_switch_recheck(data, task);
	}
	local_irq_restore(irq);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	unsigned long irq;

	local_irq_save(irq);
	if (wplat_membership_has(data, task))
		wplat_event_exec(data, bprm->filename);
	local_irq_restore(irq);
}

static void on_exit(void *data, WPLAT_COMPAT_EXIT_PARAMS(task))
{
	unsigned long irq;

	local_irq_save(irq);
	if (wplat_membership_has(data, task))
		wplat_event_exit(data);
	local_irq_restore(irq);
}

static void on_exec_in_span(void *data, struct task_struct *task, pid_t old_pid,
			    struct linux_binprm *bprm)
{
	unsigned long irq;

	local_irq_save(irq);
	wplat_spans_exec(data);
	local_irq_restore(irq);
}

static void on_exit_in_span(void *data, WPLAT_COMPAT_EXIT_PARAMS(task))
{
	unsigned long irq;

	local_irq_save(irq);
	wplat_spans_exit(data);
	local_irq_restore(irq);
}

static bool is_v2(const struct cgroup *cgroup)
{
	return cgroup->root == &cgrp_dfl_root;
}

static void recheck_moved(struct wplat_recording *rec, struct task_struct *task)
{
	bool was_outside = !wplat_tgid_filter_has(&rec->tgid_filter, task);

	wplat_membership_update_filter(rec, task);
	if (was_outside && wplat_tgid_filter_has(&rec->tgid_filter, task))
		wplat_uprobes_reapply(rec);
	if (wplat_membership_move(rec, task))
		wplat_switch_recheck(rec, task);
}

static void on_cgroup_move(void *data, struct cgroup *to, const char *path,
			   struct task_struct *task, bool whole_process)
{
	struct task_struct *thread;
	unsigned long irq;

	if (!is_v2(to))
		return;
	rcu_read_lock();
	local_irq_save(irq);
	wplat_delay_note_current(data, current->comm);
	if (whole_process) {
		/* Each is asked, since a leader that has exited stays where it was. */
		for_each_thread(task, thread)
			recheck_moved(data, thread);
	} else {
		recheck_moved(data, task);
	}
	local_irq_restore(irq);
	rcu_read_unlock();
}

static void on_cgroup_mkdir(void *data, struct cgroup *cgroup, const char *path)
{
	struct wplat_recording *rec = data;
	unsigned long irq;

	if (!is_v2(cgroup))
		return;
	local_irq_save(irq);
	wplat_event_cgroup(rec, cgroup, kbasename(path));
	wplat_scopes_cgroup_made(&rec->scopes, cgroup);
	local_irq_restore(irq);
}

static void on_cgroup_rmdir(void *data, struct cgroup *cgroup, const char *path)
{
	struct wplat_recording *rec = data;

	if (is_v2(cgroup))
		wplat_scopes_cgroup_gone(&rec->scopes, cgroup);
}

WPLAT_COMPAT_DEFINE_SWITCH(wplat_spans_switch)
WPLAT_COMPAT_DEFINE_SWITCH(wplat_switch_probe)
WPLAT_COMPAT_DEFINE_SWITCH(wplat_delay_switch)

/* The call is never made, but it is compiled: a prototype that has changed fails the build. */
#define CHECKED(name, probe) \
	__builtin_choose_expr(1, probe, check_trace_callback_type_##name(probe))
#define PROBE(event, probe) .name = #event, .function = CHECKED(event, probe)

/*
 * Those on one tracepoint run in this order. The ones for spans add nothing to the tables. Of the
 * rest, the switch probe is first in and last out: they rely on it to remove what they add.
 */
static struct probe {
	const char *name;
	void *function;
	u32 flags; /* that a recording must have, all of them */
	struct tracepoint *tracepoint;
} probes[] __ro_after_init = {
	{ PROBE(sched_switch, WPLAT_COMPAT_SWITCH(wplat_spans_switch)), .flags = WPLAT_F_SPANS },
	{ PROBE(sched_process_exec, on_exec_in_span), .flags = WPLAT_F_SPANS },
	{ PROBE(sched_process_exit, on_exit_in_span), .flags = WPLAT_F_SPANS },
	{ PROBE(sched_switch, WPLAT_COMPAT_SWITCH(wplat_switch_probe)) },
	{ PROBE(task_newtask, on_new_task) },
	{ PROBE(task_rename, on_rename) },
	{ PROBE(sched_process_exec, on_exec) },
	{ PROBE(sched_process_exit, on_exit) },
	{ PROBE(cgroup_attach_task, on_cgroup_move) },
	{ PROBE(cgroup_mkdir, on_cgroup_mkdir) },
	{ PROBE(cgroup_rmdir, on_cgroup_rmdir) },
	{ PROBE(hrtimer_expire_exit, on_hrtimer_done) },
	{ PROBE(hrtimer_expire_entry, on_hrtimer) },
	{ PROBE(timer_expire_exit, on_timer_done) },
	{ PROBE(timer_expire_entry, on_timer) },
	{ PROBE(softirq_raise, on_softirq_raise), .flags = WPLAT_F_CALLS },
#ifdef WPLAT_HAVE_CONTENTION
	{ PROBE(contention_end, on_contention_done), .flags = WPLAT_DETAILED },
	{ PROBE(contention_begin, on_contention), .flags = WPLAT_DETAILED },
#endif
#ifdef WPLAT_HAVE_SK_DATA_READY
	{ PROBE(sk_data_ready, on_data_ready), .flags = WPLAT_DETAILED },
#endif
	{ PROBE(sched_switch, WPLAT_COMPAT_SWITCH(wplat_delay_switch)), .flags = WPLAT_DETAILED },
	{ PROBE(sched_wakeup, wplat_delay_wakeup), .flags = WPLAT_DETAILED },
	{ PROBE(sched_migrate_task, wplat_delay_migrate), .flags = WPLAT_DETAILED },
	{ PROBE(sched_waking, wplat_wait_waking) },
};

static void __init match_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		if (!strcmp(tracepoint->name, probes[i].name))
			probes[i].tracepoint = tracepoint;
}

/* These tracepoints are not exported, so they are found by name. */
int __init wplat_probes_find(void)
{
	for_each_kernel_tracepoint(match_tracepoint, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		if (!probes[i].tracepoint) {
			pr_err("this kernel has no %s tracepoint\n", probes[i].name);
			return -ENODEV;
		}
	}
	return 0;
}

static bool is_wanted(const struct probe *probe, const struct wplat_recording *rec)
{
	return (rec->flags & probe->flags) == probe->flags;
}

static void detach_first(struct wplat_recording *rec, size_t count)
{
	while (count--) {
		const struct probe *probe = &probes[count];

		if (is_wanted(probe, rec))
			tracepoint_probe_unregister(probe->tracepoint, probe->function, rec);
	}
}

int wplat_probes_attach(struct wplat_recording *rec)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		int err;

		if (!is_wanted(&probes[i], rec))
			continue;
		err = tracepoint_probe_register(probes[i].tracepoint, probes[i].function, rec);
		if (err) {
			detach_first(rec, i);
			return err;
		}
	}
	return 0;
}

/* Probes that have begun may still be running for @rec, as they may after a failure to attach. */
void wplat_probes_detach(struct wplat_recording *rec)
{
	detach_first(rec, ARRAY_SIZE(probes));
}
