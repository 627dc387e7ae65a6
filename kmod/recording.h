/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's state, and its memory. control.c takes it through its life. */
#ifndef WPLAT_KMOD_RECORDING_H
#define WPLAT_KMOD_RECORDING_H

#include <linux/mutex.h>
#include <linux/perf_event.h>

#include "cpu.h"
#include "python_cpu.h"
#include "runqueue.h"
#include "target.h"
#include "tgid_filter.h"
#include "thread.h"
#include "wakeup.h"

/* The size of the bitmap in which files.c remembers the files that were written. */
#define WPLAT_WRITTEN_ORDER 23
#define WPLAT_WRITTEN_BYTES BITS_TO_BYTES(1 << WPLAT_WRITTEN_ORDER)

struct wplat_files;
struct wplat_spans;
struct wplat_uprobes;

/* What to sample, and how. */
struct wplat_sampler {
	struct perf_event_attr attr; /* sample_period is 0 when nothing is sampled */
	u32 stack_bytes;
	u32 thin_above; /* 0 for never */
	int error;	/* of a CPU's event: it fails START, and after that is only a loss */
};

/* Where read() has got to in a checkpoint. The recording's mutex covers it. */
struct wplat_checkpoint {
	unsigned int stage;
	u32 index;
	bool final;
};

/*
 * The device file owns it. Commands hold the file, mappings hold the file, and the list of
 * recordings is left before anything is freed, so there is no count of references. Probes and
 * interrupts can outlast the file: see reclaim.c.
 *
 * Lock order: ->mutex, the hotplug lock, the scheduler's lock, ->lock, a ledger's lock.
 */
struct wplat_recording {
	/* Read at every switch, and fixed while it runs. */
	struct wplat_cpu __percpu *cpus;
	u32 flags;
	struct wplat_target target;
	struct wplat_threads threads;

	/* Taken when a thread, account or scope is made or freed; never for an ordinary switch. */
	raw_spinlock_t lock ____cacheline_aligned;
	atomic_t expected;    /* at least as many threads as may yet turn up with no entry */
	unsigned int nesting; /* the most accounts that one thread can have open */
	struct wplat_accounts accounts;
	struct wplat_scopes scopes;

	struct mutex mutex;	/* serialises commands and read() */
	enum wplat_state state; /* only rises, and is stored with release for mmap() and poll() */
	u32 ring_pages;
	size_t bytes;		  /* its part of what all recordings may take */
	struct mem_cgroup *memcg; /* which pays for the tables as they grow */
	u64 began;
	struct hlist_node hotplug;
	bool attached; /* CPUs join as they come online; the hotplug lock covers it */
	struct wplat_sampler sampler;
	struct wplat_checkpoint checkpoint;
	struct wplat_wakeup wakeup;
	struct work_struct reclaim;
	struct wplat_runqueue __percpu *runqueues; /* if it is detailed */
	struct wplat_files *files;		   /* with WPLAT_F_FILES */
	struct wplat_interpreters *interpreters;   /* with WPLAT_F_PYTHON, as is the next */
	struct wplat_python_cpu __percpu *python_cpus;
	struct wplat_spans *spans;     /* with WPLAT_F_SPANS */
	struct wplat_uprobes *uprobes; /* from the first on */
	struct list_head kprobes;
	u32 nr_probes;
	u32 nr_kernel_probes;

	u32 id;
	kuid_t owner;
	struct pid *owner_pid;
	struct pid_namespace *pid_ns;
	const struct mnt_namespace *mnt_ns; /* the creator's; only compared, and not held */

	struct wplat_tgid_filter tgid_filter ____cacheline_aligned;
};

/* The tables' own layouts rest on this, and no table shares the line that waiters spin on. */
static_assert(offsetof(struct wplat_recording, threads) % L1_CACHE_BYTES == 0);
static_assert(offsetof(struct wplat_recording, accounts) - offsetof(struct wplat_recording, lock) >=
	      L1_CACHE_BYTES);

struct wplat_recording *wplat_recording_create(void);
void wplat_recording_free(struct wplat_recording *rec);
void wplat_recording_reserve(struct wplat_recording *rec, u32 max_threads, size_t extra,
			     size_t more);
bool wplat_recordings_over_budget(void);
int wplat_recording_allocate(struct wplat_recording *rec, u32 max_threads, size_t extra);
int wplat_recording_top_up(struct wplat_recording *rec, gfp_t gfp);
void wplat_recording_expect_thread(struct wplat_recording *rec);
int wplat_recording_expect_all(struct wplat_recording *rec);
void wplat_recording_unconfigure(struct wplat_recording *rec);
void wplat_recording_count_loss(struct wplat_recording *rec, enum wplat_loss cause);

#define WPLAT_DETAILED (WPLAT_F_OFF_CPU | WPLAT_F_CALLS)

/* Whether it pays for the objects that a sleeper's registers cannot give. */
static inline bool wplat_recording_is_detailed(const struct wplat_recording *rec)
{
	return (rec->flags & WPLAT_DETAILED) == WPLAT_DETAILED;
}

static inline enum wplat_state wplat_recording_state(const struct wplat_recording *rec)
{
	/* Pairs with control.c's set_state(): once configured, the rings and pools are there. */
	return smp_load_acquire(&rec->state);
}

#endif
