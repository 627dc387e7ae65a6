/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's state on one CPU: who is counted as running there. */
#ifndef WPLAT_KMOD_CPU_H
#define WPLAT_KMOD_CPU_H

#include <linux/irq_work.h>
#include <linux/smp.h>

#include "account.h"
#include "ring.h"

/*
 * Only this CPU changes the seat and the ring, with interrupts off and ->busy set. An NMI that
 * finds ->busy set leaves at once, so neither is ever re-entered.
 */
struct wplat_cpu {
	/* Counted in at the last switch. They are what is counted out, wherever the task is now. */
	struct wplat_account *seated;
	struct task_struct *task; /* whose they are */
	bool counting;
	bool busy;
	unsigned int funnel; /* its group's, in each scope */
	struct wplat_ring ring;
	u64 losses[WPLAT_NR_LOSSES];
	struct perf_event *event;
	struct wplat_wait_state wait;
	struct irq_work wake;
	struct wplat_recording *rec;
	unsigned long kicked;
	call_single_data_t kick;
	/* Stand in when the pool is empty. One set may be seated while the other is opened. */
	struct wplat_account spares[2][WPLAT_MAX_NESTING];
	struct wplat_errand errand ____cacheline_aligned; /* other CPUs write it */
	char cwd[PATH_MAX]; /* not built in the ring: d_path() can leave stray kernel bytes */
};

int wplat_cpus_init(struct wplat_recording *rec, unsigned int ring_pages);
void wplat_cpus_deinit(struct wplat_recording *rec);
void wplat_cpus_settle(struct wplat_recording *rec);
void wplat_cpus_quiesce(struct wplat_recording *rec);
void wplat_cpu_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state);
void wplat_cpu_set_counting(struct wplat_recording *rec, bool counting);
void wplat_cpu_review(struct wplat_recording *rec, struct task_struct *task);
void wplat_cpu_wake_reader(struct wplat_recording *rec);
void wplat_cpu_lose(struct wplat_recording *rec, enum wplat_loss cause);
void wplat_cpu_publish(struct wplat_cpu *cpu, struct wplat_record *record, u16 type, u16 flags,
		       size_t size);

/* An NMI on this CPU is the only observer, so compiler barriers are enough. */
static inline void wplat_cpu_enter(struct wplat_cpu *cpu)
{
	lockdep_assert_irqs_disabled();
	WRITE_ONCE(cpu->busy, true);
	barrier();
}

static inline void wplat_cpu_leave(struct wplat_cpu *cpu)
{
	barrier();
	WRITE_ONCE(cpu->busy, false);
}

/* Bytes that a record may take at wplat_ring_cursor(), leaving @keep free. */
static inline size_t wplat_cpu_room(const struct wplat_cpu *cpu, size_t keep)
{
	size_t room = cpu->ring.writer.size ? wplat_ring_room(&cpu->ring.writer) : 0;

	return room > keep ? round_down(room - keep, 8) : 0;
}

#endif
