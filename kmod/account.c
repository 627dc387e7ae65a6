// SPDX-License-Identifier: GPL-2.0-only
#include "recording.h"

/*
 * Opens an account in each scope, all or none: from the pool, or in @spares if that is given.
 * The caller holds the recording's lock.
 */
struct wplat_account *wplat_accounts_open(struct wplat_recording *rec, struct task_struct *task,
					  const char *comm, const struct wplat_placement *placement,
					  struct wplat_account *spares)
{
	struct wplat_pool *pool = &rec->accounts.pool;
	unsigned int count = placement->count;
	struct wplat_account *list = NULL;

	lockdep_assert_held(&rec->lock);
	if (!spares && pool->capacity - wplat_pool_used(pool) < count)
		return NULL;
	while (count--) {
		struct wplat_account *account = spares ? &spares[count] : wplat_pool_get(pool);

		*account = (struct wplat_account){
			.scope = placement->scopes[count],
			.next = list,
			.id = spares ? 0 : ++rec->accounts.last_id,
			.opened = wplat_now(),
			.cgroup_id = cgroup_id(placement->cgroup),
			.pid = task_tgid_nr_ns(task, rec->pid_ns),
			.tid = task_pid_nr_ns(task, rec->pid_ns),
			.cpu = smp_processor_id(),
			.orphaned = spares,
		};
		memcpy(account->comm, comm, WPLAT_COMM_LEN - 1);
		account->scope->nr_accounts++;
		/* Pairs with the checkpoint's walk, which takes no lock. */
		smp_store_release(&account->state, WPLAT_ACCOUNT_OPEN);
		list = account;
	}
	return list;
}

static void close_spare(struct wplat_account *spare)
{
	struct wplat_scope *scope = spare->scope;

	for (int i = 0; i < 2; i++) {
		scope->unaccounted[i].cpu += spare->tab.owed[i].cpu;
		scope->unaccounted[i].wall += spare->tab.owed[i].wall;
	}
	scope->nr_accounts--;
}

/* @list is settled and on no CPU. The caller holds the recording's lock. */
void wplat_accounts_close(struct wplat_recording *rec, struct wplat_account *list)
{
	lockdep_assert_held(&rec->lock);
	for (struct wplat_account *account = list; account; account = list) {
		list = account->next;
		if (!account->id) {
			close_spare(account);
			continue;
		}
		/* Pairs with the checkpoint's walk, which then sees the final tab. */
		smp_store_release(&account->state, WPLAT_ACCOUNT_CLOSED);
		WRITE_ONCE(rec->accounts.nr_closed, rec->accounts.nr_closed + 1);
	}
	if (wplat_accounts_want_checkpoint(&rec->accounts))
		wplat_cpu_wake_reader(rec);
}

void wplat_account_free(struct wplat_recording *rec, struct wplat_account *account)
{
	raw_spin_lock_irq(&rec->lock);
	account->state = WPLAT_ACCOUNT_FREE;
	account->scope->nr_accounts--;
	wplat_pool_put(&rec->accounts.pool, account);
	raw_spin_unlock_irq(&rec->lock);
}

bool wplat_accounts_want_checkpoint(const struct wplat_accounts *accounts)
{
	return READ_ONCE(accounts->nr_closed) > accounts->pool.capacity / 16;
}
