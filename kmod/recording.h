/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording and its life: created, configured, running, stopped. */
#ifndef WPLAT_KMOD_RECORDING_H
#define WPLAT_KMOD_RECORDING_H

#include <linux/mutex.h>
#include <linux/wait.h>

#include "checkpoint.h"
#include "cpu.h"
#include "roster.h"
#include "sampler.h"
#include "target.h"
#include "thread.h"

struct netlink_ext_ack;

/*
 * The device file owns it. Commands hold the file, mappings hold the file, and the list of
 * recordings is left before anything is freed, so there is no count of references.
 *
 * Lock order: ->mutex, the hotplug lock, the scheduler's lock, ->lock, a ledger's lock.
 */
struct wplat_recording {
	/* Read at every switch, and fixed while it runs. */
	struct wplat_cpu __percpu *cpus;
	u32 flags;
	struct wplat_target target;
	struct wplat_threads threads;

	/* Taken when a thread, account or scope comes or goes; never for an ordinary switch. */
	raw_spinlock_t lock ____cacheline_aligned;
	struct wplat_accounts accounts;
	struct wplat_scopes scopes;

	struct mutex mutex;	/* serialises commands and read() */
	enum wplat_state state; /* only rises, and is stored with release for mmap() and poll() */
	u32 ring_pages;
	size_t bytes; /* its part of what all recordings may take */
	u64 began;
	struct hlist_node hotplug;
	bool attached; /* a CPU that joins from here on has just come online */
	struct wplat_sampler sampler;
	struct wplat_checkpoint checkpoint;
	wait_queue_head_t readers;
	int wake_wanted; /* set by poll(), and cleared by the CPU that answers it */

	u32 id;
	kuid_t owner;
	struct pid *owner_pid;
	struct pid_namespace *pid_ns;

	struct wplat_roster roster ____cacheline_aligned;
};

struct wplat_recording *wplat_recording_create(void);
void wplat_recording_destroy(struct wplat_recording *rec);
int wplat_recording_allocate(struct wplat_recording *rec, u32 max_threads);
void wplat_recording_unconfigure(struct wplat_recording *rec);
int wplat_recording_start(struct wplat_recording *rec, struct netlink_ext_ack *extack);
void wplat_recording_stop(struct wplat_recording *rec);
int wplat_recordings_visit(long *slot, int (*visit)(struct wplat_recording *rec, void *context),
			   void *context);

static inline enum wplat_state wplat_recording_state(const struct wplat_recording *rec)
{
	/* Pairs with set_state(): a configured recording's rings and pools are there. */
	return smp_load_acquire(&rec->state);
}

#endif
