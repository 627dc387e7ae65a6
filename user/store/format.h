/* SPDX-License-Identifier: GPL-2.0-only */
/* The recording's format, and the things that it holds. docs/format.md describes it. */
#ifndef WPLAT_STORE_FORMAT_H
#define WPLAT_STORE_FORMAT_H

#include <wplat/uapi.h>

#include "util/base.h"

#define FORMAT_MAGIC "WPLATREC"
#define FORMAT_VERSION 1
#define FORMAT_MAX_CHUNK (16U << 20) /* once decompressed */
#define FORMAT_MAX_LEVELS 65536
#define FORMAT_TIME_BITS 62   /* of a scope's start and length, so that sums of times cannot wrap */
#define FORMAT_MAX_DEPTH 4096 /* frames in a stack */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are written as they lie");

struct file_header {
	char magic[8];
	u32 version;
	u32 reserved;
};

#define CHUNK_BALANCED (1U << 0) /* the totals add up if reading stops after this chunk */
#define CHUNK_LAST (1U << 1)
#define CHUNK_CHAINED (1U << 2) /* it is compressed with the history, and adds to it */
#define FORMAT_HISTORY (32U << 10)

struct chunk_header {
	u32 stored_size;
	u32 size;
	u32 flags;
	u32 checksum;
};

enum record_tag {
	TAG_INFO = 1,
	TAG_STRING,
	TAG_DSO,
	TAG_SYMBOL,
	TAG_FRAME,
	TAG_STACKS,
	TAG_SCOPE,
	TAG_SCOPE_TIME,
	TAG_ACCOUNT,
	TAG_ACCOUNT_TIME,
	TAG_SAMPLES,
	TAG_TASK,
	TAG_LOSS,
	TAG_SYMBOL_NAME,
	TAG_ACCOUNT_WAITS,
	TAG_WAIT,
	TAG_OPEN_GAP,
	TAG_FILE_USES,
	TAG_WAIT_OBJECT,
	TAG_OPEN_WAIT,
	TAG_DELAY_SHARE,
	TAG_SPAN_KIND,
	TAG_SPANS,
	TAG_SPAN_COUNTS,
	TAG_EVENT,
	TAG_EVENT_TIME,
	TAG_EVENT_SAMPLES,
	TAG_HARDWARE_KIND = 29,
	TAG_HARDWARE_ENTRY,
	TAG_BREAK = 36,
	TAG_IDLE_PERIOD,
};

/* Strings, DSOs, symbols, frames, stacks and wait objects are numbered from 1; 0 is none. */

#define DSO_KERNEL (1U << 0)
#define DSO_STRIPPED (1U << 1) /* it has no table of its internal functions */
#define DSO_UNREADABLE (1U << 2)
#define DSO_GENERATED (1U << 3)	  /* at run time */
#define DSO_INTERPRETED (1U << 4) /* a script, in which lines stand in for addresses */
#define DSO_INTERPRETER (1U << 5) /* it holds the interpreter that runs such functions */

/* The info that says why some Python has no frames. */
#define PYTHON_NOTE_KEY "python-note"
#define PYTHON_PERCENT_KEY "python-percent" /* of the samples, that have such frames */

struct dso {
	u32 path;
	u32 build_id; /* in hexadecimal */
	u32 flags;
};

/* A function. One without a name is known by its address. */
struct symbol {
	u32 dso;
	u32 name;
	u64 address;
};

#define FRAME_INLINED (1U << 0) /* into the function of the frame that calls it */

struct frame {
	u32 symbol;
	u32 offset; /* from the symbol's address */
	u32 file;
	u32 line;
	u32 flags;
};

/* A stack is its innermost frame, called from another stack. */
struct stack {
	u32 caller;
	u32 frame;
};

/* The account that takes a scope's time when no thread can. */
#define ACCOUNT_ID_LOST(scope) (1ULL << 48 | (scope))

/* The account, with no time, of a thread that slept throughout. */
#define ACCOUNT_ID_SLEEPER(scope, tid) (1ULL << 49 | (u64)(scope) << 32 | (tid))

/* The account that takes a cut recording's unplaced time. */
#define ACCOUNT_ID_UNPLACED(scope) (1ULL << 50 | (scope))

/* One thread in one scope, under one name and in one cgroup. */
struct account_label {
	u64 id;
	u64 opened;
	u32 scope;
	u32 pid;
	u32 tid;
	u32 cpu;
	u32 comm;
	u32 cgroup;
};

struct weight {
	u64 wall_ns;
	u64 cpu_ns;
};

struct sample {
	u64 account;
	u64 time;	      /* kept to the microsecond */
	struct weight weight; /* kept to three digits: it only shares out the account's total */
	u32 stack;
	u32 parallelism;
	u32 cpu;
	u32 syscall;  /* a string: the one that it was in, or "[fault]" */
	u32 hardware; /* the id of a struct hardware_entry, in a recording that has those */
};

/* A reader takes any later kind for OBJECT_OTHER. */
enum wait_object_kind {
	OBJECT_OTHER,
	OBJECT_FILE,
	OBJECT_SOCKET,
	OBJECT_PIPE,
	OBJECT_CHILD,
	OBJECT_RECLAIM,
	OBJECT_IO_THROTTLE,
	OBJECT_CONDITION,
	OBJECT_FUTEX, /* of which no more is known; this and the rest are locks */
	OBJECT_MUTEX,
	OBJECT_RWLOCK,
	OBJECT_GIL,
	OBJECT_FILE_LOCK,
	OBJECT_KERNEL_LOCK,
	NR_OBJECT_KINDS
};

/* What a thread slept on. Within a recording one thing has one id, and two may share a name. */
struct wait_object {
	u32 kind;
	u32 name; /* a string */
	u64 key;  /* in a segment: the same for one thing throughout a run; otherwise 0 */
};

#define WAIT_BEGAN_BEFORE (1U << 0) /* the thread was already asleep when the recording began */
#define WAIT_UNFINISHED (1U << 1)   /* it was still asleep at the end, which is ->ready */
#define WAIT_TO_WRITE (1U << 2)	    /* it waited for room in a pipe or a socket */

/* One time that a thread was off its CPU. The times and the reason are as in uapi.h. */
struct wait {
	u64 account;
	u64 left;
	u64 ready;
	u64 resumed;
	u64 gap_ns; /* the scope's idle time that it ended */
	u32 reason;
	u32 waker_tid;
	u32 waker; /* its name */
	u32 stack;
	u32 flags;
	u32 syscall; /* as in a sample */
	u32 object;
	/* Of an unfinished wait: who held the lock, or the pipe's other end, if that was seen. */
	u32 holder_tid;
	u32 holder; /* its name */
};

/* A part of the time for which a thread was ready, and who had the CPU then. */
struct delay_share {
	u64 resumed; /* with the thread, this finds the wait */
	u64 ns;
	u32 tid;
	u32 behind; /* a string: "CGROUP/COMMAND" or "[cpu.max]" */
};

enum task_event_kind {
	TASK_FORK = 1,
	TASK_RENAME,
	TASK_EXEC,
	TASK_EXIT,
	TASK_FOUND, /* like an exec, for a process that was there before the recording */
};

#define TASK_ARGS_CUT (1U << 0)
#define TASK_ARGS_MISSED (1U << 1)
#define TASK_PROCESS_ENDS (1U << 2)
#define TASK_STATUS_UNKNOWN (1U << 3)
#define TASK_ID_REUSED (1U << 4) /* it was found under an id that an earlier process had */

struct task_event {
	u64 time;
	u32 kind;
	u32 flags;
	u32 pid;
	u32 tid;
	u32 parent_pid;
	u32 parent_tid;
	u32 status;
	u32 name; /* the new comm, or the path that was executed */
	u32 cwd;
	u32 args_size;
	const char *args;  /* each ends in a NUL */
	u64 max_rss_bytes; /* on the exit that ends a process: its peak, or 0 if that is unknown */
	/* In a cut recording: the run of a step that the program had in the whole one, or 0. */
	u32 step;
	u32 step_kind;
	u32 step_name;
};

/* What was found running was there before anything else happened. */
static inline u64 task_event_order(const struct task_event *event)
{
	return event->kind == TASK_FOUND && !(event->flags & TASK_ID_REUSED) ? 0 : event->time;
}

/* See breaks.h. */
struct time_break {
	u64 time;
	u64 clock_zero; /* from here on: the date, less the time */
	u64 missing_ns; /* what was not recorded here; 0 if that is unknown */
	u32 cause;
};

/* Idle time that no wait ends, and that is not at the end of its scope. */
struct idle_period {
	u64 start;
	u64 end;
	u32 scope; /* when read, an index into the recording's */
};

#define FILE_WRITTEN (1U << 0) /* otherwise it was read, run or mapped */

/* A process used a regular file. The time lies within that process's life. */
struct file_use {
	u64 time; /* a write's is when the file was closed, or was given this name */
	u32 pid;
	u32 path; /* a string: absolute, and spelled in one way throughout a recording */
	u32 flags;
};

/* Those up to LOSS_SPAN have their numbers in enum wplat_loss. */
enum loss_cause {
	LOSS_SAMPLE,
	LOSS_EVENT,
	LOSS_NESTED,
	LOSS_ACCOUNT,
	LOSS_THREAD,
	LOSS_SCOPE,
	LOSS_SAMPLER,
	LOSS_WAIT,
	LOSS_FILE_USE = WPLAT_LOSS_FILE,
	LOSS_SPAN = WPLAT_LOSS_SPAN,
	LOSS_MAPPING = 16, /* side-band records */
	LOSS_PERF,	   /* records of any kind, in a perf ring */
	LOSS_THROTTLE,
	LOSS_HARDWARE,	     /* samples, in a perf.data */
	LOSS_SLOW_FILE = 24, /* this and the next three count files whose names are missing */
	LOSS_NO_ROOM,
	LOSS_REFUSED_FILE,
	LOSS_LONG_JIT_MAP,
	NR_LOSS_CAUSES
};

/* What differences are taken from: the latest value of each kind. */
struct bases {
	u64 account;
	u64 time;
	u64 pid;
	u64 delay_time;
};

static inline u64 zigzag_encode(u64 difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline u64 zigzag_decode(u64 value)
{
	return value >> 1 ^ -(value & 1);
}

/* A weight keeps its top ten bits: codes rise by 512 with each doubling. */
static inline u64 weight_encode(u64 ns)
{
	unsigned int shift = ns < 1024 ? 0 : 54 - __builtin_clzll(ns);

	return shift * 512ULL + (shift ? ((ns >> (shift - 1)) + 1) >> 1 : ns);
}

static inline u64 weight_decode(u64 code)
{
	return code < 1024 ? code : (code % 512 + 512) << ((code / 512 - 1) & 63);
}

u32 chunk_checksum(const struct chunk_header *header, const void *stored);
/* Adds a chained chunk's records, and keeps the last FORMAT_HISTORY bytes. */
void history_add(byte_vec *history, const u8 *records, size_t size);

static inline void weight_add(struct weight *sum, struct weight more)
{
	sum->wall_ns += more.wall_ns;
	sum->cpu_ns += more.cpu_ns;
}

#endif
