// SPDX-License-Identifier: GPL-2.0-only
#include <linux/netlink.h>

#include "control.h"
#include "files.h"
#include "hotplug.h"
#include "kprobe.h"
#include "membership.h"
#include "probes.h"
#include "reclaim.h"
#include "recording.h"
#include "span.h"
#include "switch.h"
#include "uprobe.h"
#include "wait.h"

static DEFINE_MUTEX(slots_mutex);
static struct wplat_recording *slots[WPLAT_MAX_RECORDINGS];
static u32 last_id;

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
int wplat_control_visit(long *slot, int (*visit)(struct wplat_recording *rec, void *context),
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

struct wplat_recording *wplat_control_create(void)
{
	struct wplat_recording *rec = wplat_recording_create();

	if (!rec)
		return ERR_PTR(-ENOMEM);
	if (replace_slot(NULL, rec))
		return rec;
	wplat_recording_free(rec);
	return ERR_PTR(-EUSERS);
}

static void remove_span_probes(struct wplat_recording *rec)
{
	wplat_kprobes_remove(rec);
	wplat_uprobes_remove(rec);
}

void wplat_control_destroy(struct wplat_recording *rec)
{
	mutex_lock(&rec->mutex);
	if (rec->state == WPLAT_STATE_RUNNING)
		wplat_control_stop(rec);
	else if (rec->state == WPLAT_STATE_CONFIGURED)
		remove_span_probes(rec);
	mutex_unlock(&rec->mutex);
	replace_slot(rec, NULL);
	if (rec->state == WPLAT_STATE_STOPPED || rec->spans || rec->files)
		wplat_reclaim_queue(rec);
	else
		wplat_recording_free(rec);
}

/* The target and the event are set. -E2BIG if the memory that they need is over the limit. */
int wplat_control_configure(struct wplat_recording *rec, u32 max_threads)
{
	bool spans = rec->flags & WPLAT_F_SPANS;
	size_t extra = spans ? wplat_spans_bytes_per_thread() : 0;
	int err;

	wplat_recording_reserve(rec, max_threads, extra, spans ? wplat_spans_bytes() : 0);
	if (wplat_recordings_over_budget())
		wplat_reclaim_wait();
	if (wplat_recordings_over_budget())
		return -E2BIG;
	err = wplat_recording_allocate(rec, max_threads, extra);
	if (!err && spans)
		err = wplat_spans_create(rec);
	/* Last, because only reclaim.c can undo it. */
	if (!err && (rec->flags & WPLAT_F_FILES))
		err = wplat_files_create(rec);
	if (err) {
		wplat_spans_destroy(rec);
		return err;
	}
	wplat_switch_init(rec);
	wplat_wait_init(rec);
	set_state(rec, WPLAT_STATE_CONFIGURED);
	return 0;
}

/*
 * The ledgers are paused while the CPUs count their tasks in, one after another, and are then
 * started together. A recording that fails to start is stopped: its thread table has missed exits.
 */
int wplat_control_start(struct wplat_recording *rec, struct netlink_ext_ack *extack)
{
	int err;

	wplat_clock_get();
	err = wplat_probes_attach(rec);
	if (err) {
		NL_SET_ERR_MSG(extack, "the scheduler's tracepoints cannot be hooked");
		goto fail;
	}
	err = wplat_recording_expect_all(rec);
	if (err) {
		NL_SET_ERR_MSG(extack, "there is no memory for the tables");
		goto detach;
	}
	err = wplat_membership_follow_named(rec);
	if (err) {
		NL_SET_ERR_MSG(extack, "the target has more threads than the thread limit");
		goto detach;
	}
	wplat_membership_fill_filter(rec);
	err = wplat_hotplug_attach(rec);
	if (err) {
		NL_SET_ERR_MSG(extack, "this machine cannot sample that event");
		goto detach;
	}
	rec->began = wplat_scopes_start(&rec->scopes);
	if (rec->spans)
		wplat_spans_start(rec);
	set_state(rec, WPLAT_STATE_RUNNING);
	/* No probe saw the moves since PROBE. */
	if (rec->target.nr_cgroups)
		wplat_uprobes_reapply(rec);
	return 0;

detach:
	wplat_probes_detach(rec);
fail:
	wplat_clock_put();
	remove_span_probes(rec);
	set_state(rec, WPLAT_STATE_STOPPED);
	return err;
}

/*
 * The reverse: time stops first, so that taking the rest down is not part of the recording. A probe
 * that is still running afterwards finds no CPU counting, and so can change no total.
 */
void wplat_control_stop(struct wplat_recording *rec)
{
	wplat_scopes_stop(&rec->scopes);
	if (rec->spans)
		wplat_spans_stop(rec);
	wplat_hotplug_detach(rec);
	wplat_probes_detach(rec);
	wplat_clock_put();
	remove_span_probes(rec);
	if (rec->files)
		wplat_files_stop(rec);
	set_state(rec, WPLAT_STATE_STOPPED);
}
