// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/nsproxy.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/memcg.h"
#include "recording.h"

/* The tables have room for this many more threads than are foreseen, in case an allocation fails. */
#define SPARE_THREADS 256

static atomic_long_t total_bytes;

/* NULL if there is no memory. */
struct wplat_recording *wplat_recording_create(void)
{
	struct wplat_recording *rec = kvzalloc(sizeof(*rec), GFP_KERNEL_ACCOUNT);

	if (!rec)
		return NULL;
	raw_spin_lock_init(&rec->lock);
	mutex_init(&rec->mutex);
	INIT_LIST_HEAD(&rec->kprobes);
	wplat_wakeup_init(&rec->wakeup);
	rec->owner = current_uid();
	rec->owner_pid = get_pid(task_tgid(current));
	rec->pid_ns = get_pid_ns(task_active_pid_ns(current));
	rec->mnt_ns = current->nsproxy->mnt_ns;
	return rec;
}

void wplat_recording_free(struct wplat_recording *rec)
{
	wplat_recording_unconfigure(rec);
	put_pid_ns(rec->pid_ns);
	put_pid(rec->owner_pid);
	mutex_destroy(&rec->mutex);
	kvfree(rec);
}

static u32 max_accounts(const struct wplat_recording *rec, u32 max_threads)
{
	/* The extra half is for closed accounts that wait for a checkpoint. */
	return max_threads * wplat_target_nesting(&rec->target) + max_threads / 2;
}

/*
 * Counts the most that the recording can come to against all recordings' budget. The layers above
 * need @extra bytes in each thread's entry, and @more besides.
 */
void wplat_recording_reserve(struct wplat_recording *rec, u32 max_threads, size_t extra,
			     size_t more)
{
	rec->bytes = sizeof(*rec) +
		     wplat_threads_bytes(max_threads, wplat_recording_is_detailed(rec), extra) +
		     wplat_scopes_bytes(&rec->target) +
		     wplat_accounts_bytes(max_accounts(rec, max_threads)) +
		     (rec->ring_pages + 1) * PAGE_SIZE * num_present_cpus() + more;
	if (rec->flags & WPLAT_F_FILES)
		rec->bytes += WPLAT_WRITTEN_BYTES;
	if (rec->flags & WPLAT_F_PYTHON)
		rec->bytes += sizeof(*rec->interpreters) +
			      sizeof(struct wplat_python_cpu) * num_possible_cpus();
	atomic_long_add(rec->bytes, &total_bytes);
}

bool wplat_recordings_over_budget(void)
{
	return atomic_long_read(&total_bytes) / PAGE_SIZE > totalram_pages() / 2;
}

static int cpus_init(struct wplat_recording *rec)
{
	unsigned int number;

	rec->cpus = alloc_percpu_gfp(struct wplat_cpu, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!rec->cpus)
		return -ENOMEM;
	if (wplat_recording_is_detailed(rec)) {
		rec->runqueues =
			alloc_percpu_gfp(struct wplat_runqueue, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
		if (!rec->runqueues)
			return -ENOMEM;
	}
	for_each_possible_cpu(number) {
		struct wplat_cpu *cpu = per_cpu_ptr(rec->cpus, number);

		cpu->rec = rec;
		if (wplat_cpu_init(cpu, number, rec->ring_pages, &rec->wakeup))
			return -ENOMEM;
	}
	return 0;
}

static void cpus_deinit(struct wplat_recording *rec)
{
	unsigned int number;

	if (!rec->cpus)
		return;
	for_each_possible_cpu(number)
		wplat_cpu_deinit(per_cpu_ptr(rec->cpus, number));
	free_percpu(rec->runqueues);
	rec->runqueues = NULL;
	free_percpu(rec->cpus);
	rec->cpus = NULL;
}

static int python_init(struct wplat_recording *rec)
{
	if (!(rec->flags & WPLAT_F_PYTHON))
		return 0;
	rec->interpreters = kvzalloc(sizeof(*rec->interpreters), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	rec->python_cpus =
		alloc_percpu_gfp(struct wplat_python_cpu, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	return rec->interpreters && rec->python_cpus ? 0 : -ENOMEM;
}

static void python_deinit(struct wplat_recording *rec)
{
	free_percpu(rec->python_cpus);
	rec->python_cpus = NULL;
	kvfree(rec->interpreters);
	rec->interpreters = NULL;
}

/*
 * Has an entry at hand for each thread that is expected, and new accounts for every thread. A
 * thread needs those once after each fork, rename or move, so the probes for those call this first,
 * and no switch finds a table short of its limit. Needs task context, and no raw lock held.
 */
int wplat_recording_top_up(struct wplat_recording *rec, gfp_t gfp)
{
	struct wplat_pool *threads = &rec->threads.pool, *accounts = &rec->accounts.pool;
	u32 spare_threads = atomic_read(&rec->expected) + SPARE_THREADS + nr_cpu_ids;
	u32 spare_accounts = (wplat_pool_used(threads) + spare_threads) * rec->nesting;
	struct mem_cgroup *own;
	int err;

	if (likely(!wplat_pool_is_short(threads, spare_threads) &&
		   !wplat_pool_is_short(accounts, spare_accounts)))
		return 0;
	own = wplat_compat_set_active_memcg(rec->memcg);
	err = wplat_pool_grow(threads, spare_threads, gfp, &rec->lock) ?:
		      wplat_pool_grow(accounts, spare_accounts, gfp, &rec->lock);
	wplat_compat_set_active_memcg(own);
	return err;
}

/* From a probe: a thread with no entry may be given one at a wake-up or a switch. */
void wplat_recording_expect_thread(struct wplat_recording *rec)
{
	if (atomic_read(&rec->expected) < rec->threads.pool.capacity)
		atomic_inc(&rec->expected);
	wplat_recording_top_up(rec, GFP_ATOMIC);
}

/* The same for every thread on the machine, since no probe saw those being made. It may sleep. */
int wplat_recording_expect_all(struct wplat_recording *rec)
{
	struct task_struct *process;
	unsigned int count = 0;

	rcu_read_lock();
	for_each_process(process)
		count += get_nr_threads(process);
	rcu_read_unlock();
	atomic_set(&rec->expected, count);
	return wplat_recording_top_up(rec, GFP_KERNEL);
}

/* Sets aside the recording's memory, but for what its tables take as they grow. */
int wplat_recording_allocate(struct wplat_recording *rec, u32 max_threads, size_t extra)
{
	rec->memcg = get_mem_cgroup_from_mm(current->mm);
	rec->nesting = wplat_target_nesting(&rec->target);
	if (wplat_threads_init(&rec->threads, max_threads, wplat_recording_is_detailed(rec), extra,
			       &rec->lock) ||
	    wplat_accounts_init(&rec->accounts, max_accounts(rec, max_threads), &rec->lock,
				rec->pid_ns) ||
	    wplat_scopes_init(&rec->scopes, &rec->lock, &rec->target, rec->pid_ns))
		return -ENOMEM;
	return wplat_recording_expect_all(rec) ?: cpus_init(rec) ?: python_init(rec);
}

/* Undoes as much of CONFIGURE as was done. */
void wplat_recording_unconfigure(struct wplat_recording *rec)
{
	python_deinit(rec);
	cpus_deinit(rec);
	wplat_scopes_deinit(&rec->scopes);
	wplat_accounts_deinit(&rec->accounts);
	wplat_threads_deinit(&rec->threads);
	wplat_target_deinit(&rec->target);
	mem_cgroup_put(rec->memcg);
	rec->memcg = NULL;
	atomic_long_sub(rec->bytes, &total_bytes);
	rec->bytes = 0;
}

void wplat_recording_count_loss(struct wplat_recording *rec, enum wplat_loss cause)
{
	this_cpu_inc(rec->cpus->losses[cause]);
}
