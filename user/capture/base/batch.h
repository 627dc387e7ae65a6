/* SPDX-License-Identifier: GPL-2.0-only */
/* What an engine hands to the recorder: the module's records and a few more, in time order. */
#ifndef WPLAT_CAPTURE_BASE_BATCH_H
#define WPLAT_CAPTURE_BASE_BATCH_H

#include <wplat/uapi.h>

#include "store/format.h"
#include "symbols/arch.h"
#include "symbols/spaces.h"

enum {
	RECORD_MAP = 0x100,
	RECORD_SPACE_FORK,
	RECORD_SPACE_DROP,
	RECORD_LOSS,
	RECORD_INFO, /* a bare header, then a key and a value, each with a NUL */
	RECORD_ROTATE,
	RECORD_PRESENT,
	RECORD_SLEEPER,
	RECORD_SPAN_COST,
	RECORD_COUNTS,	 /* see sample_counts.h */
	RECORD_HARDWARE, /* see hardware_record.h */
};

/* Flags for what the perf engine cannot get. */
#define RECORD_EXEC_ARGS_MISSED (1U << 15)
#define RECORD_EXIT_STATUS_UNKNOWN (1U << 15)
/* On a wait from a perf.data file: the thread was still asleep at the end. */
#define RECORD_WAIT_UNFINISHED (1U << 15)

struct record_map {
	struct wplat_record header;
	u32 pid;
	struct mapping mapping; /* with a reference to its file */
};

struct record_space {
	struct wplat_record header;
	u32 pid;
	u32 parent_pid;
};

struct record_loss {
	struct wplat_record header;
	enum loss_cause cause;
	u64 count; /* more than before */
};

/* Right after a checkpoint: the file ends there, and the next one begins. */
struct record_rotate {
	struct wplat_record header;
	struct writer *writer;
};

/* The thread was in the target when the recording began, which is the header's time. */
struct record_present {
	struct wplat_record header;
	u32 pid;
	u32 tid;
	char comm[WPLAT_COMM_LEN];
};

/* As in a struct span_kind. It replaces any that came before. */
struct record_span_cost {
	struct wplat_record header;
	u32 span;
	u32 cost_ns;
	u32 overhead_ns;
};

struct holder {
	u32 tid; /* 0 for nobody */
	char comm[WPLAT_COMM_LEN];
};

#define SLEEPER_AGAIN \
	(1U << 0) /* the sleep of its last record goes on; only the holders are given */
#define SLEEPER_AWAKE \
	(1U << 1) /* that sleep is over, or it left the target; only the tid is given */
#define SLEEPER_FINAL (1U << 2) /* it was seen after the stop */

/*
 * /proc showed a thread asleep. The sample is followed by what follows a wait's, and then by the
 * name of the thread's cgroup and a NUL. Of its registers only these are known: the stack pointer,
 * the program counter and the call's arguments.
 */
struct record_sleeper {
	struct wplat_record header; /* time: just after it was read */
	u64 since;		    /* just before */
	u64 switches;		    /* how often it had left a CPU by then */
	u64 ran_after;		    /* it ran, or joined the target, later than this; or 0 */
	char comm[WPLAT_COMM_LEN];
	struct holder holder; /* for a futex: if that is a mutex */
	struct holder writer; /* if it is an rwlock */
	u32 throttle;
	struct wplat_record_sample sample;
};

/* Returns a zeroed record of @size bytes with its header set. It moves when another is added. */
static inline void *batch_add(byte_vec *batch, u16 type, u64 time, size_t size)
{
	size_t padded = roundup(size, 8);
	struct wplat_record *record = memset(vec_extend(batch, padded), 0, padded);

	*record = (struct wplat_record){ .size = padded, .type = type, .time = time };
	return record;
}

static inline void batch_add_loss(byte_vec *batch, enum loss_cause cause, u64 count)
{
	struct record_loss *loss = batch_add(batch, RECORD_LOSS, 0, sizeof(*loss));

	loss->cause = cause;
	loss->count = count;
}

static inline void batch_add_info(byte_vec *batch, const char *key, const char *value)
{
	struct wplat_record *record =
		batch_add(batch, RECORD_INFO, 0, sizeof(*record) + strlen(key) + strlen(value) + 2);

	stpcpy(stpcpy((char *)(record + 1), key) + 1, value);
}

/* @flags are WPLAT_FILE_*. */
static inline void batch_add_file(byte_vec *batch, u64 time, u32 pid, const char *path, u16 flags)
{
	size_t size = strlen(path) + 1;
	struct wplat_record_file *record =
		batch_add(batch, WPLAT_RECORD_FILE, time, sizeof(*record) + size);

	record->header.flags = flags;
	record->pid = pid;
	memcpy(record + 1, path, size);
}

/* An older module gives fewer counts, and the perf engine none. */
static inline bool checkpoint_counts(const struct wplat_record *record, enum wplat_loss cause)
{
	return cause < (record->size - sizeof(struct wplat_record_checkpoint)) / sizeof(u64);
}

static inline void checkpoint_read_losses(const struct wplat_record *record,
					  u64 losses[NR_LOSS_CAUSES])
{
	const u64 *counts = (const void *)(record + 1);

	for (u32 cause = 0; cause < WPLAT_NR_LOSSES && checkpoint_counts(record, cause); cause++)
		losses[cause == WPLAT_LOSS_THROTTLE ? LOSS_THROTTLE : cause] = counts[cause];
}

static inline const u64 *sample_addresses(const struct wplat_record_sample *sample)
{
	return (const u64 *)((const struct wplat_stamp *)(sample + 1) + sample->nr_stamps);
}

/* NULL if it has none. The copy of the stack follows them. */
static inline const u64 *sample_regs(const struct wplat_record_sample *sample)
{
	return sample->nr_regs == ARCH_NR_REGS ?
		       sample_addresses(sample) + sample->nr_kernel + sample->nr_user :
		       NULL;
}

/* NULL if it has none. @record is the sample, or the record that ends in it. */
static inline const struct wplat_call *sample_call(const struct wplat_record *record,
						   const struct wplat_record_sample *sample)
{
	const u64 *call = sample_addresses(sample) + sample->nr_kernel + sample->nr_user +
			  sample->nr_regs + howmany(sample->stack_bytes, sizeof(u64));

	if (!(sample->header.flags & WPLAT_SAMPLE_CALL) ||
	    (const u8 *)call + sizeof(struct wplat_call) > (const u8 *)record + record->size)
		return NULL;
	return (const void *)call;
}

/* The name of its object, or "". */
static inline const char *call_name(const struct wplat_record *record,
				    const struct wplat_call *call)
{
	const char *name = (const char *)(call + 1);

	return memchr(name, 0, (const char *)record + record->size - name) ? name : "";
}

#define batch_for_each(record, batch)                                       \
	for (const struct wplat_record *record = (const void *)(batch)->at; \
	     record && (const u8 *)record < (batch)->at + (batch)->count;   \
	     record = (const void *)((const u8 *)record + record->size))

#endif
