/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's state on one CPU: who is counted as running there. */
#ifndef WPLAT_KMOD_CPU_H
#define WPLAT_KMOD_CPU_H

#include <linux/irq_work.h>
#include <linux/smp.h>

#include "account.h"
#include "object.h"
#include "ring.h"
#include "wakeup.h"

struct perf_event;
struct wplat_recording;

#define WPLAT_SITES 256

/* What wait.c keeps on each CPU. */
struct wplat_wait_state {
	/* By context level: the task that is running a timer's callback. It may be preempted. */
	struct task_struct *in_timer[4];
	/* A stack can be read only once the switch is done, so an interrupt writes the record. */
	struct irq_work work;
	struct wplat_record_wait record;
	struct wplat_stamp stamps[WPLAT_MAX_NESTING];
	struct task_struct *task;
	bool wants_stack;
	bool ration_later; /* its site is not whole until its Python frames have been read */
	struct wplat_traffic traffic;
	/* Each stack of a short sleep moves this on, and it may run only so far ahead of the clock. */
	u64 stacks_paid_until;
	u32 sites[WPLAT_SITES]; /* that have lately had a stack, by their remainder */
	struct wplat_object_search search;
};

/*
 * Only this CPU changes ->curr and the ring, with interrupts off and ->busy set. An NMI that
 * finds ->busy set leaves at once, so neither is ever re-entered. A checkpoint reads ->busy,
 * ->curr and ->excluded from another CPU, to decide whether to interrupt this one.
 */
struct wplat_cpu {
	/*
	 * The accounts that the last switch counted in. The next one counts them out, wherever
	 * their task has moved by then.
	 */
	struct wplat_account *curr;
	struct task_struct *task; /* whose they are */
	bool counting;
	bool busy;
	unsigned int combiner_offset; /* in bytes: where its group's is, among a scope's */
	struct wplat_recording *rec;
	struct wplat_ring ring;
	pid_t excluded; /* the latest thread that ran here and was left out for its user */
	u64 losses[WPLAT_NR_LOSSES];
	struct perf_event *event;
	struct wplat_stamp stamps[WPLAT_MAX_NESTING]; /* of the sample that is being taken */
	struct wplat_wait_state wait;
	struct wplat_wakeup_cpu wake;
	unsigned long kicked;
	call_single_data_t kick;
	/* Stand in when the pool is empty. One set may be ->curr while the other is opened. */
	struct wplat_account spares[2][WPLAT_MAX_NESTING];
	struct wplat_request request ____cacheline_aligned; /* other CPUs write it */
	char cwd[PATH_MAX]; /* not built in the ring: d_path() can leave stray kernel bytes */
};

int wplat_cpu_init(struct wplat_cpu *cpu, unsigned int number, unsigned int ring_pages,
		   struct wplat_wakeup *wakeup);
void wplat_cpu_deinit(struct wplat_cpu *cpu);
void wplat_cpu_commit(struct wplat_cpu *cpu, size_t size);
void wplat_cpu_publish(struct wplat_cpu *cpu, struct wplat_record *record, u16 type, u16 flags,
		       size_t size);

/* A compiler barrier is enough for an NMI. For a checkpoint, see needs_settling(). */
static inline void wplat_cpu_enter(struct wplat_cpu *cpu)
{
	lockdep_assert_irqs_disabled();
	WRITE_ONCE(cpu->busy, true);
	barrier();
}

static inline void wplat_cpu_leave(struct wplat_cpu *cpu)
{
	/* Pairs with needs_settling(). */
	smp_store_release(&cpu->busy, false);
}

/* Bytes that a record may take at wplat_ring_cursor(), leaving @keep free. */
static inline size_t wplat_cpu_room(const struct wplat_cpu *cpu, size_t keep)
{
	size_t room = cpu->ring.writer.size ? wplat_ring_room(&cpu->ring.writer) : 0;

	return room > keep ? round_down(room - keep, 8) : 0;
}

#endif
