// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/netlink.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "hotplug.h"
#include "probes.h"
#include "recording.h"

static DEFINE_MUTEX(slots_mutex);
static struct wplat_recording *slots[WPLAT_MAX_RECORDINGS];
static u32 last_id;
static atomic_long_t total_bytes;

static void set_state(struct wplat_recording *rec, enum wplat_state state)
{
	lockdep_assert_held(&rec->mutex);
	/* Pairs with wplat_recording_state(). */
	smp_store_release(&rec->state, state);
}

/* Puts @new in the first slot that holds @old. */
static bool replace_slot(struct wplat_recording *old, struct wplat_recording *new)
{
	bool found = false;

	mutex_lock(&slots_mutex);
	if (new)
		new->id = ++last_id;
	for (int i = 0; !found && i < WPLAT_MAX_RECORDINGS; i++) {
		found = slots[i] == old;
		if (found)
			slots[i] = new;
	}
	mutex_unlock(&slots_mutex);
	return found;
}

/* Visits the recordings from *@slot on, and leaves *@slot at the first one that fails. */
int wplat_recordings_visit(long *slot, int (*visit)(struct wplat_recording *rec, void *context),
			   void *context)
{
	int err = 0;

	mutex_lock(&slots_mutex);
	for (; *slot < WPLAT_MAX_RECORDINGS; ++*slot) {
		err = slots[*slot] ? visit(slots[*slot], context) : 0;
		if (err)
			break;
	}
	mutex_unlock(&slots_mutex);
	return err;
}

struct wplat_recording *wplat_recording_create(void)
{
	struct wplat_recording *rec = kvzalloc(sizeof(*rec), GFP_KERNEL_ACCOUNT);

	if (!rec)
		return ERR_PTR(-ENOMEM);
	raw_spin_lock_init(&rec->lock);
	mutex_init(&rec->mutex);
	init_waitqueue_head(&rec->readers);
	rec->owner = current_uid();
	rec->owner_pid = get_pid(task_tgid(current));
	rec->pid_ns = get_pid_ns(task_active_pid_ns(current));
	if (replace_slot(NULL, rec))
		return rec;
	wplat_recording_destroy(rec);
	return ERR_PTR(-EUSERS);
}

void wplat_recording_destroy(struct wplat_recording *rec)
{
	mutex_lock(&rec->mutex);
	if (rec->state == WPLAT_STATE_RUNNING)
		wplat_recording_stop(rec);
	mutex_unlock(&rec->mutex);
	replace_slot(rec, NULL);
	wplat_recording_unconfigure(rec);
	put_pid_ns(rec->pid_ns);
	put_pid(rec->owner_pid);
	mutex_destroy(&rec->mutex);
	kvfree(rec);
}

/* Sets aside all the memory that the recording will use. -E2BIG if that is over the limit. */
int wplat_recording_allocate(struct wplat_recording *rec, u32 max_threads)
{
	/* The extra half is for closed accounts that wait for a checkpoint. */
	u32 max_accounts = max_threads * wplat_target_nesting(&rec->target) + max_threads / 2;

	rec->bytes = wplat_threads_bytes(max_threads) + wplat_scopes_bytes(rec) +
		     wplat_pool_bytes(max_accounts, sizeof(struct wplat_account)) +
		     (rec->ring_pages + 1) * PAGE_SIZE * num_present_cpus();
	if (atomic_long_add_return(rec->bytes, &total_bytes) / PAGE_SIZE > totalram_pages() / 2)
		return -E2BIG;
	if (wplat_threads_init(&rec->threads, max_threads) ||
	    wplat_pool_init(&rec->accounts.pool, max_accounts, sizeof(struct wplat_account)) ||
	    wplat_scopes_init(rec) || wplat_cpus_init(rec, rec->ring_pages))
		return -ENOMEM;
	set_state(rec, WPLAT_STATE_CONFIGURED);
	return 0;
}

/* Undoes as much of CONFIGURE as was done. */
void wplat_recording_unconfigure(struct wplat_recording *rec)
{
	wplat_cpus_deinit(rec);
	wplat_scopes_deinit(rec);
	wplat_pool_deinit(&rec->accounts.pool);
	wplat_threads_deinit(&rec->threads);
	wplat_target_deinit(&rec->target);
	atomic_long_sub(rec->bytes, &total_bytes);
	rec->bytes = 0;
}

/*
 * The ledgers are paused while the CPUs count their tasks in, one after another, and are then
 * started together. A recording that fails to start is stopped: its thread table has missed exits.
 */
int wplat_recording_start(struct wplat_recording *rec, struct netlink_ext_ack *extack)
{
	int err;

	err = wplat_probes_attach(rec);
	if (err) {
		NL_SET_ERR_MSG(extack, "the scheduler's tracepoints cannot be hooked");
		goto fail;
	}
	err = wplat_target_attach(rec);
	if (err) {
		NL_SET_ERR_MSG(extack, "the target has more threads than the thread limit");
		goto detach;
	}
	wplat_roster_fill(rec);
	err = wplat_hotplug_attach(rec);
	if (err) {
		NL_SET_ERR_MSG(extack, "this machine cannot sample that event");
		goto detach;
	}
	rec->began = wplat_scopes_start(rec);
	set_state(rec, WPLAT_STATE_RUNNING);
	return 0;

detach:
	wplat_probes_detach(rec);
fail:
	wplat_cpus_quiesce(rec);
	set_state(rec, WPLAT_STATE_STOPPED);
	return err;
}

/* The reverse: time stops first, so that taking the rest down is not part of the recording. */
void wplat_recording_stop(struct wplat_recording *rec)
{
	wplat_scopes_stop(rec);
	wplat_hotplug_detach(rec);
	wplat_probes_detach(rec);
	wplat_cpus_quiesce(rec);
	set_state(rec, WPLAT_STATE_STOPPED);
}
