// SPDX-License-Identifier: GPL-2.0-only
#include "account.h"

size_t wplat_accounts_bytes(u32 capacity)
{
	return wplat_pool_bytes(capacity, sizeof(struct wplat_account), WPLAT_POOLS_CAN_GROW);
}

int wplat_accounts_init(struct wplat_accounts *accounts, u32 capacity, raw_spinlock_t *lock,
			struct pid_namespace *pid_ns)
{
	accounts->lock = lock;
	accounts->pid_ns = pid_ns;
	accounts->max_closed = capacity / 16;
	return wplat_pool_init(&accounts->pool, capacity, sizeof(struct wplat_account),
			       WPLAT_POOLS_CAN_GROW);
}

void wplat_accounts_deinit(struct wplat_accounts *accounts)
{
	wplat_pool_deinit(&accounts->pool);
}

/*
 * Opens an account in each scope, all or none: from the pool, or in @spares if that is given.
 * The caller holds the recording's lock.
 */
struct wplat_account *wplat_accounts_open(struct wplat_accounts *accounts, struct task_struct *task,
					  const char *comm, const struct wplat_placement *placement,
					  struct wplat_account *spares)
{
	struct wplat_pool *pool = &accounts->pool;
	unsigned int count = placement->count;
	struct wplat_account *list = NULL;

	lockdep_assert_held(accounts->lock);
	if (!spares && pool->allocated - pool->used < count)
		return NULL;
	while (count--) {
		struct wplat_account *account = spares ? &spares[count] : wplat_pool_get(pool);

		*account = (struct wplat_account){
			.scope = placement->scopes[count],
			.next = list,
			.id = spares ? 0 : ++accounts->last_id,
			.cgroup_id = cgroup_id(placement->cgroup),
			.pid = task_tgid_nr_ns(task, accounts->pid_ns),
			.tid = task_pid_nr_ns(task, accounts->pid_ns),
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

static void close_spare(struct wplat_accounts *accounts, struct wplat_account *spare)
{
	struct wplat_scope *scope = spare->scope;

	raw_spin_lock(accounts->lock);
	for (int i = 0; i < 2; i++) {
		scope->unaccounted[i].cpu += spare->acc.pending[i].cpu;
		scope->unaccounted[i].wall += spare->acc.pending[i].wall;
	}
	scope->nr_accounts--;
	raw_spin_unlock(accounts->lock);
}

/* @list is settled and on no CPU. Needs interrupts off. Only spares take the recording's lock. */
void wplat_accounts_close(struct wplat_accounts *accounts, struct wplat_account *list)
{
	for (struct wplat_account *account = list; account; account = list) {
		list = account->next;
		if (!account->id) {
			close_spare(accounts, account);
			continue;
		}
		/* Pairs with the checkpoint's walk, which then sees the final accumulator. */
		smp_store_release(&account->state, WPLAT_ACCOUNT_CLOSED);
		atomic_inc(&accounts->nr_closed);
	}
}

void wplat_account_free(struct wplat_accounts *accounts, struct wplat_account *account)
{
	raw_spin_lock_irq(accounts->lock);
	account->state = WPLAT_ACCOUNT_FREE;
	account->scope->nr_accounts--;
	wplat_pool_put(&accounts->pool, account);
	raw_spin_unlock_irq(accounts->lock);
}

bool wplat_accounts_want_checkpoint(const struct wplat_accounts *accounts)
{
	return atomic_read(&accounts->nr_closed) > accounts->max_closed;
}
