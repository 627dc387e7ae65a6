// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/signal.h>

#include "scope.h"

static unsigned int nr_combiners(void)
{
	return DIV_ROUND_UP(nr_cpu_ids, WPLAT_COMBINER_CPUS);
}

static size_t scope_size(void)
{
	return sizeof(struct wplat_scope) + nr_combiners() * sizeof(struct wplat_combiner) +
	       (nr_cpu_ids + 1) * sizeof(u64);
}

/* No time passes in a scope made before the start or after the stop. */
static struct wplat_scope *scope_create(struct wplat_scopes *scopes, u64 born)
{
	struct wplat_scope *scope = wplat_pool_get(&scopes->pool);

	if (!scope)
		return NULL;
	memset(scope, 0, scope_size());
	wplat_ledger_init(&scope->ledger, (u64 *)(scope->combiners + nr_combiners()), nr_cpu_ids);
	if (scopes->began)
		wplat_ledger_start(&scope->ledger, max(born, scopes->began));
	scope->id = scopes->next_id++;
	scope->live = true;
	return scope;
}

static u32 scope_limit(const struct wplat_target *target)
{
	return target->split ? 1 + WPLAT_MAX_SCOPES : max(target->nr_cgroups, 1U);
}

size_t wplat_scopes_bytes(const struct wplat_target *target)
{
	return wplat_pool_bytes(scope_limit(target), scope_size(), false);
}

int wplat_scopes_init(struct wplat_scopes *scopes, raw_spinlock_t *lock,
		      const struct wplat_target *target, struct pid_namespace *pid_ns)
{
	unsigned int nr_named = target->split ? 1 : scope_limit(target);
	int err;

	scopes->lock = lock;
	scopes->target = target;
	scopes->pid_ns = pid_ns;
	err = wplat_pool_init(&scopes->pool, scope_limit(target), scope_size(), false);
	for (unsigned int i = 0; !err && i < nr_named; i++)
		scopes->named[i] = scope_create(scopes, 0);
	return err;
}

void wplat_scopes_deinit(struct wplat_scopes *scopes)
{
	wplat_pool_deinit(&scopes->pool);
	memset(scopes, 0, sizeof(*scopes));
}

/* Few scopes exist yet: those of the threads that are running. */
u64 wplat_scopes_start(struct wplat_scopes *scopes)
{
	struct wplat_scope *scope;
	u64 now;

	raw_spin_lock_irq(scopes->lock);
	now = wplat_now();
	WRITE_ONCE(scopes->began, now);
	for (u32 i = 0; (scope = wplat_pool_at(&scopes->pool, i)); i++) {
		wplat_ledger_write_begin(&scope->ledger);
		wplat_ledger_start(&scope->ledger, now);
		wplat_ledger_write_end(&scope->ledger);
	}
	raw_spin_unlock_irq(scopes->lock);
	return now;
}

/* An ended scope's elapsed time runs only as far as its last thread does. */
static u64 elapsed_until(const struct wplat_scope *scope, u64 now)
{
	return scope->ended && !scope->ledger.running ? 0 : now;
}

/* Each scope stops at its own instant: an account may already be settled past any earlier one. */
void wplat_scopes_stop(struct wplat_scopes *scopes)
{
	struct wplat_scope *scope;

	raw_spin_lock_irq(scopes->lock);
	WRITE_ONCE(scopes->began, 0);
	raw_spin_unlock_irq(scopes->lock);
	for (u32 i = 0; (scope = wplat_pool_at(&scopes->pool, i)); i++) {
		raw_spin_lock_irq(scopes->lock);
		wplat_ledger_write_begin(&scope->ledger);
		if (!wplat_scope_is_paused(scope))
			wplat_ledger_stop(&scope->ledger, elapsed_until(scope, wplat_now()));
		wplat_ledger_write_end(&scope->ledger);
		raw_spin_unlock_irq(scopes->lock);
	}
}

static struct wplat_scope *scope_find(struct wplat_scopes *scopes, u64 key, u64 subkey)
{
	struct wplat_scope *scope;

	hash_for_each_possible(scopes->by_key, scope, node, key)
		if (scope->key[0] == key && scope->key[1] == subkey)
			return scope;
	return NULL;
}

/* A scope that is first needed now was idle from @born, or from the start, until now. */
static struct wplat_scope *scope_find_or_create(struct wplat_scopes *scopes, u64 key, u64 subkey,
						u64 public_key, u64 born)
{
	struct wplat_scope *scope = scope_find(scopes, key, subkey);

	if (scope)
		return scope;
	scope = scope_create(scopes, born);
	if (scope) {
		scope->key[0] = key;
		scope->key[1] = subkey;
		scope->public_key = public_key;
		hash_add(scopes->by_key, &scope->node, key);
	}
	return scope;
}

static struct wplat_scope *process_scope_of(struct wplat_scopes *scopes, struct task_struct *task)
{
	struct wplat_scope *scope = scope_find(scopes, task->tgid, (uintptr_t)task->signal);

	/* A new process can have the id and the address of one whose scope is not yet freed. */
	if (scope && scope->ended && atomic_read(&task->signal->live))
		hash_del(&scope->node);
	/* A released thread's ->group_leader may be gone. */
	return scope_find_or_create(scopes, task->tgid, (uintptr_t)task->signal,
				    task_tgid_nr_ns(task, scopes->pid_ns),
				    pid_alive(task) ? task->group_leader->start_time : wplat_now());
}

static struct wplat_scope *split_scope_of(struct wplat_scopes *scopes, struct task_struct *task,
					  struct cgroup *cgroup)
{
	struct wplat_scope *scope;
	bool gone;

	if (scopes->target->split == WPLAT_SPLIT_PROCESS)
		return process_scope_of(scopes, task);
	/* An exiting thread can outlast its cgroup. */
	cgroup = wplat_target_split_cgroup(scopes->target, cgroup);
	gone = !(READ_ONCE(cgroup->self.flags) & CSS_ONLINE) && cgroup->level;
	scope = scope_find_or_create(scopes, cgroup_id(cgroup), 0, cgroup_id(cgroup),
				     gone ? wplat_now() : 0);
	if (scope && gone)
		scope->ended = true;
	return scope;
}

void wplat_scopes_place(struct wplat_scopes *scopes, struct task_struct *task, bool followed,
			struct wplat_placement *placement)
{
	const struct wplat_target *target = scopes->target;
	struct cgroup *cgroup = wplat_task_cgroup(task);
	struct wplat_scope *scope = NULL;

	lockdep_assert_held(scopes->lock);
	placement->cgroup = cgroup;
	placement->count = 0;
	placement->overflowed = false;
	if (!followed && !wplat_target_spans(target, cgroup))
		return;
	if (target->split) {
		scope = split_scope_of(scopes, task, cgroup);
		placement->overflowed = !scope;
	}
	if (target->split || target->nr_cgroups <= 1) {
		placement->scopes[placement->count++] = scope ?: scopes->named[0];
		return;
	}
	/* CONFIGURE has checked that no cgroup is within more of them than there is room for. */
	for (unsigned int i = 0; i < target->nr_cgroups; i++)
		if (cgroup_is_descendant(cgroup, target->cgroups[i]))
			placement->scopes[placement->count++] = scopes->named[i];
}

/* Its scope is made now, so that its elapsed time starts now. */
void wplat_scopes_cgroup_made(struct wplat_scopes *scopes, struct cgroup *cgroup)
{
	const struct wplat_target *target = scopes->target;
	unsigned long flags;

	if (target->split != WPLAT_SPLIT_CGROUP || !wplat_target_spans(target, cgroup) ||
	    wplat_target_split_cgroup(target, cgroup) != cgroup)
		return;
	raw_spin_lock_irqsave(scopes->lock, flags);
	scope_find_or_create(scopes, cgroup_id(cgroup), 0, cgroup_id(cgroup), wplat_now());
	raw_spin_unlock_irqrestore(scopes->lock, flags);
}

static void scope_end(struct wplat_scopes *scopes, u64 key, u64 subkey)
{
	struct wplat_reading unused;
	struct wplat_scope *scope;
	unsigned long flags;

	raw_spin_lock_irqsave(scopes->lock, flags);
	scope = scope_find(scopes, key, subkey);
	if (scope) {
		wplat_scope_advance(scope, &unused);
		scope->ended = true;
	}
	raw_spin_unlock_irqrestore(scopes->lock, flags);
}

void wplat_scopes_cgroup_gone(struct wplat_scopes *scopes, struct cgroup *cgroup)
{
	if (scopes->target->split == WPLAT_SPLIT_CGROUP)
		scope_end(scopes, cgroup_id(cgroup), 0);
}

void wplat_scopes_thread_gone(struct wplat_scopes *scopes, struct task_struct *task)
{
	if (scopes->target->split == WPLAT_SPLIT_PROCESS && !atomic_read(&task->signal->live))
		scope_end(scopes, task->tgid, (uintptr_t)task->signal);
}

/* The caller holds the recording's lock. */
u32 wplat_scope_end_epoch(struct wplat_scope *scope, struct wplat_record_scope *out)
{
	u32 count;

	wplat_ledger_write_begin(&scope->ledger);
	wplat_nmi_provoke();
	wplat_ledger_advance(&scope->ledger, elapsed_until(scope, wplat_now()));
	count = wplat_ledger_end_epoch(&scope->ledger, (u64 *)(out + 1));
	out->header.time = wplat_ledger_until(&scope->ledger);
	out->open_gap_ns = wplat_ledger_gap(&scope->ledger);
	wplat_ledger_write_end(&scope->ledger);
	return count;
}

/* Frees the scope if nothing can happen in it any more and all that did has been reported. */
void wplat_scope_reap(struct wplat_scopes *scopes, struct wplat_scope *scope)
{
	lockdep_assert_held(scopes->lock);
	if (!scope->ended || scope->nr_accounts ||
	    scope->ledger.total.cpu != scope->ledger.epoch_start.cpu)
		return;
	hash_del(&scope->node);
	scope->live = false;
	wplat_pool_put(&scopes->pool, scope);
}
