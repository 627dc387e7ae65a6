// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "checkpoint.h"
#include "kprobe.h"
#include "recording.h"
#include "switch.h"

enum stage {
	BEGIN,
	END_EPOCHS,
	COLLECT_ACCOUNTS,
	REAP_SCOPES,
	END,
	FINISHED
};

/* These three return the size of the record that they wrote, or 0 if there is nothing to say. */
static size_t end_epoch(struct wplat_recording *rec, struct wplat_scope *scope,
			struct wplat_record_scope *out)
{
	size_t size = 0;

	raw_spin_lock_irq(&rec->lock);
	/* One that was made after the stop never began. */
	if (scope->live && scope->ledger.began) {
		*out = (struct wplat_record_scope){
			.header.type = WPLAT_RECORD_SCOPE,
			.header.flags = scope->reported ? 0 : WPLAT_TOTALS_FIRST,
			.began = scope->ledger.began,
			.key = scope->public_key,
			.scope = scope->id,
		};
		out->nr_levels = wplat_scope_end_epoch(scope, out);
		scope->reported = true;
		size = sizeof(*out) + out->nr_levels * sizeof(u64);
	}
	raw_spin_unlock_irq(&rec->lock);
	return size;
}

static size_t collect_account(struct wplat_recording *rec, struct wplat_account *account,
			      struct wplat_record_account *out)
{
	/* Pairs with wplat_accounts_open() and wplat_accounts_close(). */
	u8 state = smp_load_acquire(&account->state);
	const struct wplat_ledger *ledger;

	if (state == WPLAT_ACCOUNT_FREE)
		return 0;
	ledger = &account->scope->ledger;
	*out = (struct wplat_record_account){
		.header.type = WPLAT_RECORD_ACCOUNT,
		.header.flags = account->reported ? 0 : WPLAT_TOTALS_FIRST,
		.header.time = READ_ONCE(account->opened),
		.account = account->id,
		.lost_wall_ns = READ_ONCE(account->lost_wall_ns),
		.lost_cpu_ns = READ_ONCE(account->lost_cpu_ns),
		.cgroup_id = account->cgroup_id,
		.scope = account->scope->id,
		.pid = account->pid,
		.tid = account->tid,
		.cpu = READ_ONCE(account->cpu),
		/* Its CPU may be adding to these. They only grow, and the final copy is whole. */
		.waits = data_race(account->waits),
	};
	memcpy(out->comm, account->comm, sizeof(out->comm));
	wplat_times_take(&account->acc.pending[wplat_ledger_closed(ledger)], &out->wall_ns,
			 &out->cpu_ns);
	account->reported |= !!out->cpu_ns;
	/* One that was closed after the epoch ended has more to report next time. */
	if (state == WPLAT_ACCOUNT_CLOSED && account->acc.epoch != ledger->epoch)
		wplat_account_free(&rec->accounts, account);
	return out->cpu_ns ? sizeof(*out) : 0;
}

static size_t reap_scope(struct wplat_recording *rec, struct wplat_scope *scope,
			 struct wplat_record_account *out)
{
	*out = (struct wplat_record_account){ .header.type = WPLAT_RECORD_ACCOUNT };
	raw_spin_lock_irq(&rec->lock);
	if (scope->live) {
		out->scope = scope->id;
		wplat_times_take(&scope->unaccounted[wplat_ledger_closed(&scope->ledger)],
				 &out->wall_ns, &out->cpu_ns);
		wplat_scope_reap(&rec->scopes, scope);
	}
	raw_spin_unlock_irq(&rec->lock);
	return out->cpu_ns ? sizeof(*out) : 0;
}

static size_t sum_losses(struct wplat_recording *rec, struct wplat_record_checkpoint *out)
{
	u64 *losses = memset(out + 1, 0, WPLAT_NR_LOSSES * sizeof(u64));
	unsigned int number;

	out->header = (struct wplat_record){
		.type = WPLAT_RECORD_CHECKPOINT,
		.flags = rec->checkpoint.final ? WPLAT_CHECKPOINT_FINAL : 0,
		.time = wplat_now(),
	};
	for_each_possible_cpu(number)
		for (int i = 0; i < WPLAT_NR_LOSSES; i++)
			losses[i] += READ_ONCE(per_cpu_ptr(rec->cpus, number)->losses[i]);
	return sizeof(*out) + WPLAT_NR_LOSSES * sizeof(u64);
}

/* Moves on by one object or stage, writes at most one record to @out, and returns its size. */
static size_t advance(struct wplat_recording *rec, void *out)
{
	struct wplat_checkpoint *at = &rec->checkpoint;
	void *object;

	switch (at->stage) {
	case BEGIN:
		at->final = rec->state == WPLAT_STATE_STOPPED;
		wplat_threads_reap(&rec->threads);
		/* Makes up for the allocations that have failed in probes, which cannot wait. */
		if (!at->final)
			wplat_recording_top_up(rec, GFP_KERNEL);
		atomic_set(&rec->accounts.nr_closed, 0);
		break;
	case END_EPOCHS:
		object = wplat_pool_at(&rec->scopes.pool, at->index++);
		if (object)
			return end_epoch(rec, object, out);
		/* After this, no CPU adds to the epochs that were just ended. */
		wplat_switch_settle_cpus(rec);
		break;
	case COLLECT_ACCOUNTS:
		object = wplat_pool_at(&rec->accounts.pool, at->index++);
		if (object)
			return collect_account(rec, object, out);
		break;
	case REAP_SCOPES:
		object = wplat_pool_at(&rec->scopes.pool, at->index++);
		if (object)
			return reap_scope(rec, object, out);
		break;
	case END:
		at->stage = at->final ? FINISHED : BEGIN;
		wplat_kprobes_count_misses(rec);
		return sum_losses(rec, out);
	}
	at->stage++;
	at->index = 0;
	return 0;
}

ssize_t wplat_checkpoint_read(struct wplat_recording *rec, char __user *buffer, size_t size)
{
	size_t most = WPLAT_READ_MIN(nr_cpu_ids);
	struct wplat_record *record;
	ssize_t done = 0;

	lockdep_assert_held(&rec->mutex);
	if (rec->state < WPLAT_STATE_RUNNING || size < most)
		return -EINVAL;
	record = kmalloc(most, GFP_KERNEL);
	if (!record)
		return -ENOMEM;
	while (rec->checkpoint.stage != FINISHED && size - done >= most) {
		size_t length = advance(rec, record);

		record->size = length;
		if (copy_to_user(buffer + done, record, length)) {
			done = -EFAULT;
			break;
		}
		done += length;
		if (rec->checkpoint.stage == BEGIN)
			break;
		cond_resched();
	}
	kfree(record);
	return done;
}
