// SPDX-License-Identifier: GPL-2.0-only
#include "capture/replay_waits.h"

void replay_waits_end(const struct replay *replay, struct thread *thread, u64 time)
{
	bool was_ready = thread->preempted || thread->maker, every = replay->off_cpu;
	struct wplat_record_wait wait = {
		.header = { .type = WPLAT_RECORD_WAIT, .time = time },
		.left = thread->maker ? 0 : MIN(thread->left, time),
		.ready = was_ready ? MIN(thread->left, time) : time,
		.resumed = time,
		.reason = thread->maker ? WPLAT_REASON_TASK :
			  was_ready	? WPLAT_REASON_RUNNABLE :
					  WPLAT_REASON_UNKNOWN,
		.waker_tid = thread->maker,
		.sample = { .pid = thread->process->pid, .tid = thread->tid },
	};
	struct wplat_stamp stamps[WPLAT_MAX_NESTING];
	u16 count = 0;

	thread->maker = 0;
	for (struct book_account *account = thread->accounts; account; account = account->next) {
		wplat_waits_add_gap(&account->record.waits, account->gap, time - wait.ready,
				    wait.reason);
		if (was_ready || replay->counts_switches)
			wplat_waits_add_delay(&account->record.waits, time - wait.ready);
		every |= account->gap >= WPLAT_LONG_GAP_NS;
		if (count < WPLAT_MAX_NESTING)
			stamps[count++] = (struct wplat_stamp){ .account = account->record.account,
								.wall_ns = account->gap };
	}
	if (!every || !count)
		return;
	wait.sample.nr_stamps = count;
	wait.header.size = sizeof(wait) + count * sizeof(*stamps);
	bytes_append(replay->batch, &wait, sizeof(wait));
	bytes_append(replay->batch, stamps, count * sizeof(*stamps));
}
