/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording, opened for reading. All but its samples is held in memory. */
#ifndef WPLAT_STORE_RECORDING_H
#define WPLAT_STORE_RECORDING_H

#include "store/losses.h"
#include "util/cursor.h"
#include "util/error.h"
#include "util/map.h"

struct scope {
	u32 name;
	u64 began;
	u64 elapsed_ns;
	u64 open_gap_ns; /* the idle time at its end, which no thread ended */
	u64_vec levels;	 /* the time with 0, 1, 2... threads running; never empty */
	u64 cpu_ns;	 /* of its accounts, as is the next */
	u64 wall_ns;
	struct weight unplaced; /* of those two: what a cut could give to no thread */
};

struct account {
	struct account_label label; /* ->scope is an index into the recording's scopes */
	bool labelled;		    /* false if a cut left only samples of it */
	struct weight total;
	struct weight sampled; /* the sum of its samples' weights */
	struct weight lost;    /* the same for those that were dropped */
	u64 sampled_alone_ns;  /* the wall weights of those with a parallelism of 1 */
	u64 nr_samples;
	struct wplat_waits
		*waits; /* with details, and if it has any; its waker is the next field */
	u32 waker;
};

struct info {
	u32 key;
	u32 value;
};

enum recording_end {
	RECORDING_WHOLE,
	RECORDING_CUT_SHORT,
	RECORDING_DAMAGED,
};

enum recording_weights {
	WEIGHTS_LEDGER,
	WEIGHTS_PERF, /* each sample's period over the parallelism, so the totals need not add up */
	WEIGHTS_CPU,  /* the period alone: every wall time is 0, and the levels mean nothing */
};

/* Every id in it has been checked. Entry 0 of each table of ids is a blank one. */
struct recording {
	enum recording_end end;
	enum recording_weights weights;
	u64 began; /* the first of its scopes, and the last */
	u64 ended;
	size_t good_bytes; /* what was read, of the file's size */
	VEC(struct info) infos;
	byte_vec text;
	VEC(size_t) strings;
	VEC(struct dso) dsos;
	VEC(struct symbol) symbols;
	VEC(struct frame) frames;
	VEC(struct stack) stacks;
	VEC(struct scope) scopes;
	VEC(struct account) accounts;
	VEC(struct task_event) task_events; /* with details, they have their arguments */
	VEC(struct wait) waits;		    /* only with details; ->account is an index */
	VEC(struct wait) open_waits;	    /* the same, for those that outlast the recording */
	VEC(struct wait_object) wait_objects;
	VEC(struct delay_share) delay_shares; /* only with details */
	VEC(struct file_use) file_uses; /* only with details; in any order; see READ_ALL_FILES */
	struct span_store *spans;	/* or NULL if it has none: see spans.h */
	struct event_table *events;	/* see events.h */
	VEC(struct time_break) breaks;	/* in the order of time: see breaks.h */
	u64_vec gap_times;		/* of those that are gaps */
	VEC(struct idle_period) idle_periods;
	/* The stretch that it was cut to, or else 0 and ~0. Waits and spans reach outside it. */
	u64 cut_from;
	u64 cut_to;
	u64 tags; /* a bit for each type of record that it has; the top one for all from 63 up */
	struct hardware_store *hardware; /* or NULL: see hardware.h */
	u64 losses[NR_LOSS_CAUSES];
	bool samples_have_syscalls; /* any of them has one */

	/* The reader's own. */
	struct cursor file;
	struct map scope_index;
	struct map account_index;
	u32 newest_frame_used;
	struct bases bases;
	u32 how;
	byte_vec encoded_reads; /* records of file uses, each after its length */
	byte_vec encoded_waits; /* see READ_WAITS_LATER */
	struct arena *arena;	/* the arguments, and the accounts' waits */
	VEC(const u8 *) chunks_with_samples;
};

#define READ_DETAILS (1U << 0)	 /* arguments, waits and uses of files */
#define READ_NO_CODE (1U << 1)	 /* no frames or stacks: every stack reads as 0 */
#define READ_MAPPED (1U << 2)	 /* the bytes are a mapped file, whose pages can be let go */
#define READ_ALL_FILES (1U << 3) /* with details: also the reads of files that nothing wrote */
#define READ_NATIVE (1U << 4)	 /* an interpreter's frames stay: see interpreter_frames.h */
#define READ_WAITS_LATER \
	(1U << 5)	       /* with details: ->waits may be empty until recording_load_waits() */
#define READ_NO_TIME (1U << 8) /* it need not have a scope */

/* The bytes must outlive it. @name is for messages. */
struct error *recording_init(struct recording *rec, const void *bytes, size_t size,
			     const char *name, u32 how);
void recording_deinit(struct recording *rec);
/* Decodes and checks the waits that were put off, if any were. */
struct error *recording_load_waits(struct recording *rec, const char *name);

/* Each account's samples come in time order. ->account is an index into the accounts. */
typedef void sample_visitor(const struct sample *sample, void *context);
void recording_for_each_sample(const struct recording *rec, sample_visitor *visit, void *context);

/* The latest value for @key, or "". */
const char *recording_info(const struct recording *rec, const char *key);
u64 recording_lost_records(const struct recording *rec);

static inline bool recording_has_details(const struct recording *rec)
{
	return rec->how & READ_DETAILS;
}

static inline bool recording_says(const struct recording *rec, const char *key, const char *value)
{
	return !strcmp(recording_info(rec, key), value);
}

/* An event that says nothing of time has counts in the place of CPU weights. */
static inline bool recording_counts_events(const struct recording *rec)
{
	return *recording_info(rec, "unit");
}

/* Whether there is a record of each time that a thread got a CPU. */
static inline bool recording_has_every_wait(const struct recording *rec)
{
	return recording_says(rec, "off-cpu", "yes") && !rec->losses[LOSS_WAIT] &&
	       !rec->losses[LOSS_PERF] && !*recording_info(rec, "span-over");
}

/* Whether its waits have reasons and wakers, and say when their threads became ready. */
static inline bool recording_sees_wakeups(const struct recording *rec)
{
	return recording_says(rec, "engine", "module") || *recording_info(rec, "wake-ups");
}

/* Whether any of its waits can have a system call or an object. */
static inline bool recording_has_wait_objects(const struct recording *rec)
{
	return *recording_info(rec, "wait-objects");
}

static inline bool recording_is_cut(const struct recording *rec)
{
	return rec->cut_from || rec->cut_to != ~0ULL;
}

/* A cut keeps a sample that was taken outside it for the time that led up to that. */
static inline bool recording_counts_sample(const struct recording *rec, u64 time)
{
	return time - !!time - rec->cut_from < rec->cut_to - rec->cut_from;
}

/* For the reader. */
static inline void account_add_sample(const struct recording *rec, struct account *account,
				      const struct sample *sample)
{
	weight_add(&account->sampled, sample->weight);
	account->sampled_alone_ns += sample->parallelism == 1 ? sample->weight.wall_ns : 0;
	account->nr_samples += recording_counts_sample(rec, sample->time);
}

static inline u64 scope_end(const struct scope *scope)
{
	return scope->began + scope->elapsed_ns;
}

static inline const char *recording_string(const struct recording *rec, u32 id)
{
	return (const char *)rec->text.at + rec->strings.at[id];
}

#endif
