/* SPDX-License-Identifier: GPL-2.0-only */
/* The unit that every query works on: an amount of time, and all that is known about it. */
#ifndef WPLAT_ANALYSIS_QUERY_WEIGHTED_SAMPLE_H
#define WPLAT_ANALYSIS_QUERY_WEIGHTED_SAMPLE_H

#include "analysis/model/causes.h"
#include "analysis/model/names.h"
#include "store/hardware.h"

#define NO_WAKER (~0U)
#define SYSCALL_UNSAMPLED (~0U)

/* What its thread was doing. A query takes any of these, as a set of bits. */
enum source {
	SOURCE_ON_CPU = 1 << 0,
	SOURCE_IDLE = 1 << 1,	  /* nothing in the scope ran */
	SOURCE_BLOCKED = 1 << 2,  /* it was asleep, whether or not others ran */
	SOURCE_RUNNABLE = 1 << 3, /* it was ready, and had no CPU */
};

/* What keys are read from, apart from the stack. */
struct sample_labels {
	const struct account *account;	       /* NULL for time that no thread is named for */
	const struct hardware_entry *hardware; /* the branch or the access, or NULL */
	u32 place;			       /* of its scope in the selection */
	u32 parallelism;		       /* without a sample: the average, rounded */
	u32 cpu;
	u32 bucket;  /* of time, if the query has buckets */
	u32 reach;   /* it lies somewhere in that bucket and so many after it */
	u32 waker;   /* of a wait: a name, or NO_WAKER */
	u32 syscall; /* a string, or SYSCALL_UNSAMPLED */
	u32 object;  /* of a wait */
	u32 holder;  /* of that object: a string */
	u32 behind;  /* of runnable time: a string */
	u8 cause;    /* of a wait */
	u8 delay;    /* of runnable time: its bucket in the histogram of struct wplat_waits */
	u8 source;
};

struct weighted_sample {
	struct sample_labels labels;
	u32 stack;
	u32 stand_in;	      /* the name in the place of a stack, such as [lost] */
	struct weight weight; /* the length of a wait is its wall time */
	u64 time;	      /* of the sample or the end of the wait; else the account's opening */
	u64 count;	      /* of the samples or the waits that it stands for, if that is known */
	u64 number;	      /* of its stored sample, counting from 1 as they are read; or 0 */
	u64 longest_ns;	      /* of those waits */
	u64 idle_ns;	      /* idle time that is charged to its thread's step; it has no weight */
	const struct wait *wait; /* the recorded one that it is a part of, or NULL */
	u64 events;		 /* of a whole account, where those come beside its time */
	const u64 *counters;	 /* how far those of its group moved, or NULL */
	bool whole_account;
	bool counts_events; /* the CPU weight is a number of events */
};

typedef void weighted_sample_visitor(const struct weighted_sample *sample, void *context);

#endif
