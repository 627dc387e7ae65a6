/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The contract between wplat.ko and its clients.
 *
 * A recording lives in an open file of /dev/wplat and is freed when that file is released.
 * Generic netlink commands name it by descriptor, so holding the file is the right to drive it:
 *
 *	open, CREATE, CONFIGURE, mmap, START, { poll, drain the rings, read }, STOP, read, close
 *
 * Detail (samples, forks, execs) comes through one ring per CPU and is dropped when a ring is
 * full. Totals come from read(), which drops none unless it fails with EFAULT.
 *
 * Commands, attributes, flags and record types are only ever added. Clients skip records whose
 * type they do not know. Times are CLOCK_MONOTONIC nanoseconds, without the offset of any time
 * namespace. Process and thread ids belong to the PID namespace that sent CREATE, and are 0 for
 * tasks outside it.
 */
#ifndef WPLAT_UAPI_H
#define WPLAT_UAPI_H

#include <linux/types.h>

#define WPLAT_NAME "wplat" /* of the netlink family and of the device */

/* The family's version. Requests carry it in their header, and any other value is refused. */
#ifndef WPLAT_ABI_VERSION
#define WPLAT_ABI_VERSION 1
#endif

#define WPLAT_MAX_RECORDINGS 16
#define WPLAT_MAX_CGROUPS 64   /* named in one recording */
#define WPLAT_MAX_NESTING 8    /* named cgroups that contain one another */
#define WPLAT_MAX_TASKS 1024   /* ids in each of WPLAT_A_PIDS and WPLAT_A_TIDS */
#define WPLAT_MAX_SCOPES 16384 /* alive at once in a split recording */
#define WPLAT_MIN_THREADS 16
#define WPLAT_DEFAULT_THREADS 131072
#define WPLAT_MAX_THREADS 1048576
#define WPLAT_MAX_RING_PAGES 16384
#define WPLAT_MAX_FREQ 25000
#define WPLAT_MAX_FRAMES 127 /* in each half of a walked stack */
#define WPLAT_MAX_STACK_BYTES (1 << 20)
#define WPLAT_MAX_ARGS_BYTES (1 << 17)
#define WPLAT_MAX_FILE_SYSTEMS 16384 /* watched at once by one recording */
#define WPLAT_MAX_SPANS 32	     /* kinds, in one recording */
#define WPLAT_MAX_PROBES 4096	     /* in one recording */
#define WPLAT_MAX_SPAN_DEPTH 64	     /* open calls of one kind, in one thread or goroutine */
#define WPLAT_MAX_OPEN_SPANS 65536
#define WPLAT_MAX_KERNEL_PROBES 64
#define WPLAT_MAX_KERNEL_CALLS 4096 /* open at once, of one function */
#define WPLAT_COMM_LEN 16

/*
 * Every command needs CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace, and all but
 * LIST and NAME take WPLAT_A_FD. A refusal comes with an extended-ack sentence.
 */
enum wplat_cmd {
	WPLAT_CMD_UNSPEC,
	WPLAT_CMD_CREATE,    /* replies with ID and NR_RINGS */
	WPLAT_CMD_CONFIGURE, /* takes FLAGS to MAX_THREADS, EVENT_* and THIN; succeeds once */
	WPLAT_CMD_START,     /* replies with START_TIME; a recording that cannot start is stopped */
	WPLAT_CMD_STOP,
	WPLAT_CMD_LIST, /* a dump: the sender's own recordings, or all with CAP_SYS_ADMIN */
	WPLAT_CMD_NAME, /* takes ADDRESS, and replies with SYMBOL */
	/*
	 * Takes FS_TYPE, and watches each file system of that type that exists now, in any
	 * namespace. It may be sent again and again, from CONFIGURE with WPLAT_F_FILES until STOP.
	 */
	WPLAT_CMD_WATCH,
	/*
	 * Takes PROBES, with FILE_FD for a program or SYMBOL for the kernel. It may be sent again and
	 * again, from CONFIGURE with WPLAT_F_SPANS until STOP. Probes are silent before START, and STOP
	 * removes them. A refused command adds none. A file also needs CAP_SYS_ADMIN.
	 */
	WPLAT_CMD_PROBE,
	WPLAT_CMD_PYTHON, /* takes PYTHON and FILE_FD: see python.h */
};

enum wplat_attr {
	WPLAT_A_UNSPEC,
	WPLAT_A_PAD,
	WPLAT_A_FD, /* u32: an open /dev/wplat */

	WPLAT_A_FLAGS, /* u32: WPLAT_F_* */
	/*
	 * The target. Cgroup i is scope i. The machine and the named tasks count in scope 0, and
	 * cannot be combined with more than one cgroup. UID and CPUS narrow whatever is named.
	 * The process that sent CREATE is never in it.
	 */
	WPLAT_A_CGROUP_FDS,  /* u32[]: open cgroup2 directories, each with its subtree */
	WPLAT_A_PIDS,	     /* u32[]: processes, with their present and future descendants */
	WPLAT_A_TIDS,	     /* u32[]: single threads */
	WPLAT_A_UID,	     /* u32: a real user id */
	WPLAT_A_CPUS,	     /* u32[]: CPU numbers */
	WPLAT_A_SPLIT,	     /* u32: enum wplat_split */
	WPLAT_A_SPLIT_DEPTH, /* u32: levels below the named cgroup, or the root, that get scopes */
	/*
	 * The sampled event, as in perf_event_attr: cpu-clock, the default, or a hardware event.
	 * Without FREQ or PERIOD nothing is sampled.
	 */
	WPLAT_A_EVENT_TYPE,   /* u32 */
	WPLAT_A_EVENT_CONFIG, /* u64 */
	WPLAT_A_FREQ,	      /* u32 */
	WPLAT_A_PERIOD,	      /* u64 */
	WPLAT_A_STACK_BYTES,  /* u32: copy the user registers and at most this much stack */
	WPLAT_A_RING_PAGES,   /* u32: data pages per ring, a power of two; required */
	WPLAT_A_MAX_THREADS,  /* u32: live threads that can be told apart */

	WPLAT_A_ID,	    /* u32 */
	WPLAT_A_NR_RINGS,   /* u32: one more than the highest CPU number */
	WPLAT_A_START_TIME, /* u64 */
	WPLAT_A_STATE,	    /* u32: enum wplat_state */
	WPLAT_A_OWNER_PID,  /* u32 */
	WPLAT_A_OWNER_UID,  /* u32 */
	WPLAT_A_NR_THREADS, /* u32 */
	WPLAT_A_NR_SCOPES,  /* u32 */

	/* More of the sampled event, as in perf_event_attr. Each is 0 if it is absent. */
	WPLAT_A_EVENT_CONFIG1, /* u64 */
	WPLAT_A_EVENT_CONFIG2, /* u64 */
	WPLAT_A_EVENT_PRECISE, /* u32: precise_ip; refused for a hardware event with stacks */
	WPLAT_A_THIN,	       /* u32: thin the samples above this parallelism, as in thinning.h */

	WPLAT_A_ADDRESS, /* u64: in the kernel's code */
	WPLAT_A_SYMBOL,	 /* string: "NAME+0xOFFSET/0xSIZE [MODULE]", or with no name "0xADDRESS" */

	WPLAT_A_FS_TYPE, /* string: as in /proc/filesystems */

	WPLAT_A_FILE_FD, /* u32: a program or a library, open for reading */
	WPLAT_A_PROBES,	 /* struct wplat_probe[] */
	WPLAT_A_PYTHON,	 /* struct wplat_python */

	__WPLAT_A_COUNT
};

#define WPLAT_A_MAX (__WPLAT_A_COUNT - 1)

#define WPLAT_F_MACHINE (1U << 0) /* every thread but the idle task */
#define WPLAT_F_NO_ARGS (1U << 1) /* leave argv out of exec records */
#define WPLAT_F_KERNEL_STACK (1U << 2)
#define WPLAT_F_USER_STACK (1U << 3) /* walk frame pointers, unless STACK_BYTES is given */
#define WPLAT_F_EXCLUDE_USER (1U << 4)
#define WPLAT_F_EXCLUDE_KERNEL (1U << 5)
#define WPLAT_F_OFF_CPU (1U << 6)   /* a WAIT record each time that a thread gets a CPU */
#define WPLAT_F_FILES (1U << 7)	    /* FILE records for writes, and for reads of what was written */
#define WPLAT_F_ALL_READS (1U << 8) /* with WPLAT_F_FILES: for every other read too */
/*
 * Samples and waits have their system calls, and waits their objects. A wake-up by a packet over
 * loopback is its sender's. With WPLAT_F_OFF_CPU, a sleep shorter than WPLAT_LONG_GAP_NS may go
 * without a stack.
 */
#define WPLAT_F_CALLS (1U << 9)
#define WPLAT_F_SPANS (1U << 10)  /* SPAN records, from the probes that are added */
#define WPLAT_F_PYTHON (1U << 11) /* samples and waits have Python's frames */
#define WPLAT_F_ALL ((1U << 12) - 1)

/* A split recording makes scopes as it goes. Its scope 0 takes what finds no room elsewhere. */
enum wplat_split {
	WPLAT_SPLIT_NONE,
	WPLAT_SPLIT_CGROUP,
	WPLAT_SPLIT_PROCESS,
};

enum wplat_state {
	WPLAT_STATE_CREATED,
	WPLAT_STATE_CONFIGURED,
	WPLAT_STATE_RUNNING,
	WPLAT_STATE_STOPPED,
};

/*
 * CPU n's ring is 1 + 2 * RING_PAGES pages, mapped shared at n times that offset: this control
 * page, then the data twice over, so that no record wraps. A CPU that was not present at
 * CONFIGURE has none (ENODEV). head and tail count bytes and never go back.
 *
 * poll() gives POLLIN when a ring is a quarter full, and POLLPRI when a checkpoint is due because
 * closed accounts are piling up.
 */
struct wplat_ring_control {
	__u64 head; /* the kernel stores it with release */
	__u64 pad[15];
	__u64 tail; /* the reader stores it with release */
};

enum wplat_record_type {
	/* In the rings. */
	WPLAT_RECORD_SAMPLE = 1,
	WPLAT_RECORD_FORK,
	WPLAT_RECORD_RENAME,
	WPLAT_RECORD_EXEC,
	WPLAT_RECORD_EXIT,
	WPLAT_RECORD_CGROUP,
	WPLAT_RECORD_CPU_ONLINE, /* a bare header, in the ring of that CPU */
	/* From read(). */
	WPLAT_RECORD_SCOPE,
	WPLAT_RECORD_ACCOUNT,
	WPLAT_RECORD_CHECKPOINT,
	/* In the rings. */
	WPLAT_RECORD_WAIT,
	WPLAT_RECORD_FILE,
	WPLAT_RECORD_DELAY,
	WPLAT_RECORD_SPAN,
	WPLAT_RECORD_PYTHON_CODE,
};

struct wplat_record {
	__u32 size; /* of the whole record, a multiple of 8 */
	__u16 type;
	__u16 flags; /* each type has its own */
	__u64 time;
};

/* What a sample means to one scope. */
struct wplat_stamp {
	__u64 account;
	__u64 wall_ns; /* gathered by the account since its previous sample, over its odds */
	__u64 cpu_ns;
	__u32 parallelism;
	__u32 reserved;
};

#define WPLAT_SAMPLE_KERNEL_CUT (1U << 0) /* the walk ran out of room */
#define WPLAT_SAMPLE_USER_CUT (1U << 1)
#define WPLAT_SAMPLE_CALL (1U << 2) /* a struct wplat_call follows, at the next multiple of 8 */

/*
 * Followed by the stamps, the kernel and the user addresses (__u64, innermost first), the user
 * registers (__u64, by DWARF number, the program counter last) and the bytes from the user stack
 * pointer up.
 */
struct wplat_record_sample {
	struct wplat_record header;
	__u32 pid;
	__u32 tid;
	__u16 nr_stamps;
	__u16 nr_kernel;
	__u16 nr_user;
	__u16 nr_regs;
	__u32 stack_bytes;
	__u32 cpu;
};

#define WPLAT_SYSCALL_NONE (-1)	 /* or one that is not known */
#define WPLAT_SYSCALL_FAULT (-2) /* a page fault or another exception */

enum wplat_object {
	WPLAT_OBJECT_NONE,
	WPLAT_OBJECT_OTHER,	  /* such as an eventfd; named as in /proc/PID/fd */
	WPLAT_OBJECT_FILE,	  /* named by its path */
	WPLAT_OBJECT_FILE_LOCK,	  /* the same */
	WPLAT_OBJECT_PIPE,	  /* a FIFO is named by its path, and a pipe has no name */
	WPLAT_OBJECT_SOCKET,	  /* "tcp 10.0.0.2:5432" for a peer, or "tcp listen [::]:80" */
	WPLAT_OBJECT_CHILD,	  /* the id is its pid, or 0 for any */
	WPLAT_OBJECT_FUTEX,	  /* the id is its user address */
	WPLAT_OBJECT_KERNEL_LOCK, /* the id is its address; named if it has a symbol */
};

#define WPLAT_CALL_COMPAT (1U << 0) /* the number is from the 32-bit table */
#define WPLAT_CALL_WRITES (1U << 1) /* it waited for room to write */
#define WPLAT_CALL_SHARED (1U << 2) /* the futex is not private to its process */

/* The system call that a thread is in. For a wait, followed by its object's name and a NUL. */
struct wplat_call {
	__s32 syscall;
	__u16 object; /* enum wplat_object */
	__u16 flags;
	__u64 id; /* unless it says otherwise above, the inode's number */
};

/* What a thread was waiting for, as told by the wake-up. */
enum wplat_reason {
	WPLAT_REASON_RUNNABLE, /* only a CPU */
	WPLAT_REASON_DISK,     /* it was in iowait */
	WPLAT_REASON_TIMER,
	WPLAT_REASON_TASK, /* another task woke it, or made it */
	WPLAT_REASON_INTERRUPT,
	WPLAT_REASON_UNKNOWN, /* never from the module */
	WPLAT_NR_REASONS
};

/* A gap is a time in which none of a scope runs. A shorter one is only added up. */
#define WPLAT_LONG_GAP_NS 1000000

/*
 * A thread has got a CPU, and has ended a long gap or WPLAT_F_OFF_CPU is set. The sample and what
 * follows it are as above, but each stamp's wall_ns is the gap that was ended in that scope. With
 * WPLAT_F_KERNEL_STACK, a thread that slept has a stack, which starts inside an interrupt.
 *
 * With WPLAT_F_CALLS, the time in the sample's header is instead its site: a hash, never 0, that
 * is the same whenever a thread sleeps in one way with one program counter and stack pointer. A
 * sleep that went without a stack most likely had that of the latest with the same site.
 */
struct wplat_record_wait {
	struct wplat_record header;
	__u64 left;  /* 0 for a new thread, and if that was before or outside the recording */
	__u64 ready; /* 0 if that was not seen */
	__u64 resumed;
	__u32 reason;
	__u32 waker_tid; /* only with WPLAT_F_OFF_CPU */
	char waker_comm[WPLAT_COMM_LEN];
	struct wplat_record_sample sample; /* its header has no size or type */
};

#define WPLAT_LONG_DELAY_NS 20000
#define WPLAT_SHARE_THROTTLED (1U << 0) /* nobody: the waiter's cgroup had used up its cpu.max */

/* A task that had the CPU while another was ready for it. */
struct wplat_delay_share {
	__u64 ns;
	__u64 cgroup_id; /* 0, with no name, for the idle task */
	char comm[WPLAT_COMM_LEN];
	__u32 flags;
	__u32 reserved;
};

/*
 * With WPLAT_F_OFF_CPU and WPLAT_F_CALLS: a thread has got a CPU after a long delay. Followed by the
 * shares of that delay, to the end of the record. What they leave over is not known.
 */
struct wplat_record_delay {
	struct wplat_record header;
	__u64 resumed; /* as in its WAIT record */
	__u32 pid;
	__u32 tid;
};

struct wplat_record_fork {
	struct wplat_record header;
	__u32 pid;
	__u32 tid;
	__u32 parent_pid;
	__u32 parent_tid;
};

#define WPLAT_RENAME_EXEC (1U << 0) /* a new program starts here; its EXEC record follows */

struct wplat_record_rename {
	struct wplat_record header;
	__u32 pid;
	__u32 tid;
	char comm[WPLAT_COMM_LEN];
};

#define WPLAT_EXEC_ARGS_CUT (1U << 0)
/* With WPLAT_F_FILES: the process is not in the mount namespace that sent CREATE. */
#define WPLAT_EXEC_OTHER_MOUNTS (1U << 1)

/* Followed by the path, the arguments (each ends in a NUL) and the working directory. */
struct wplat_record_exec {
	struct wplat_record header;
	__u32 pid;
	__u32 tid;
	__u32 path_bytes;
	__u32 args_bytes;
	__u32 cwd_bytes; /* 0 where the kernel cannot give it */
	/*
	 * The peak resident memory before this exec, which after a vfork() is the parent's. An exit
	 * whose max_rss_kib is the same says nothing about the new program.
	 */
	__u32 old_rss_kib;
};

#define WPLAT_EXIT_PROCESS (1U << 0) /* all its threads are exiting; several can say so */

struct wplat_record_exit {
	struct wplat_record header;
	__u32 pid;
	__u32 tid;
	__u32 status;	   /* as wait() gives it */
	__u32 max_rss_kib; /* with WPLAT_EXIT_PROCESS: its peak resident memory, or 0 if unknown */
};

#define WPLAT_FILE_WRITTEN (1U << 0) /* otherwise it was read or run */
#define WPLAT_FILE_RUN (1U << 1)     /* by an exec, whose EXEC record follows if it succeeds */

/*
 * A process used a regular file on a watched file system. A read is an open for reading alone. A
 * write is the last close after an open for writing, a link, or a rename, which also reads the old
 * name. Followed by the path from the top of the file system, and a NUL.
 */
struct wplat_record_file {
	struct wplat_record header;
	__u32 pid;
	__u32 device; /* as makedev() of the numbers in mountinfo; with 0, the path is absolute */
};

enum wplat_probe_role {
	/* A call of a function is matched with its end by the stack pointer. */
	WPLAT_PROBE_ENTRY,     /* its first instruction; probes of the next two roles end it */
	WPLAT_PROBE_RETURN,    /* a return instruction */
	WPLAT_PROBE_TAIL_CALL, /* a jump that leaves for code whose returns have no probes */
	WPLAT_PROBE_CALL,      /* its first instruction; the kernel's return probe ends it */
	/* Two points are matched within their thread, or else by their id within their process. */
	WPLAT_PROBE_BEGIN,
	WPLAT_PROBE_END,
};

#define WPLAT_PROBE_GO (1U << 0)	/* calls belong to goroutines, whose stacks move */
#define WPLAT_PROBE_ID (1U << 1)	/* the id is in a register, as in a sample */
#define WPLAT_PROBE_ID_MEMORY (1U << 2) /* with that: it is at id_offset from there */
#define WPLAT_PROBE_SHARED (1U << 3)	/* other calls end here too, so it needs an open one */
#define WPLAT_PROBE_LOOP (1U << 4)	/* an entry that its own call jumps back to */
#define WPLAT_PROBE_RETURNED (1U << 5)	/* a return, seen at the instruction after the call */
#define WPLAT_PROBE_ALL ((1U << 6) - 1)

/* A command's probes are in the order of their offsets. Those at one place fire in their order. */
struct wplat_probe {
	__u64 offset;	 /* in the file; 0 in the kernel */
	__u64 semaphore; /* the offset of a USDT probe's counter in the file, or 0 */
	__u16 span;	 /* which kind it belongs to */
	__u8 role;
	__u8 flags;
	__u8 id_register;
	__u8 id_bytes; /* 1, 2, 4 or 8 */
	__u16 reserved;
	__s64 id_offset;
};

/* With any of these four the length is only a lower or an upper bound. */
#define WPLAT_SPAN_OPEN_AT_START (1U << 0) /* its beginning was not seen */
#define WPLAT_SPAN_OPEN_AT_STOP (1U << 1)
#define WPLAT_SPAN_THREAD_ENDED (1U << 2) /* by an exit or an exec */
#define WPLAT_SPAN_ABANDONED (1U << 3)	  /* by an exception or a longjmp(), or begun again */
#define WPLAT_SPAN_TAIL_CALL (1U << 4)	  /* it ends at a WPLAT_PROBE_TAIL_CALL */
#define WPLAT_SPAN_NESTED (1U << 5)	  /* it lies within another of its kind, on its thread */
#define WPLAT_SPAN_CROSSED (1U << 6)	  /* it ended on another thread than it began on */

/*
 * A span has ended, at the header's time. Its three times are each measured, and are those of the
 * thread that it ended on. They add up to its length. In one that crossed threads, the time before
 * that thread's last 32 changes of state counts as blocked.
 */
struct wplat_record_span {
	struct wplat_record header;
	__u64 began;
	__u64 running_ns;
	__u64 runnable_ns;
	__u64 blocked_ns;
	__u32 scope; /* the innermost that the thread is in */
	__u32 pid;
	__u32 tid;
	__u32 span;
};

/* A cgroup was made. Followed by its name within the parent, and a NUL. */
struct wplat_record_cgroup {
	struct wplat_record header;
	__u64 id;
	__u64 parent_id;
};

/*
 * read() gives a checkpoint: SCOPE records, ACCOUNT records, then one CHECKPOINT record, over as
 * many calls as the buffer needs. Each holds the time since the checkpoint before, up to one
 * instant per scope, so every checkpoint balances by itself. The first one begun after STOP is
 * final, and read() then returns 0. The buffer must hold WPLAT_READ_MIN(NR_RINGS) bytes.
 */
#define WPLAT_READ_MIN(nr_rings) (512 + 8 * (nr_rings))

#define WPLAT_TOTALS_FIRST (1U << 0) /* the first record of this scope or account */

/* Followed by nr_levels __u64: the time with 0, 1, 2... threads running. */
struct wplat_record_scope {
	struct wplat_record header; /* time: how far the scope has been accounted for */
	__u64 began;
	__u64 key;	   /* when split: the cgroup id or the process id */
	__u64 open_gap_ns; /* how long it has been idle by that time */
	__u32 scope;
	__u32 nr_levels;
};

#define WPLAT_NR_DELAYS 24
#define WPLAT_DELAY_SHIFT 10

/* Totals since the account was opened. They may run a little ahead of the checkpoint. */
struct wplat_waits {
	__u64 gap_ns[WPLAT_NR_REASONS];	 /* the gaps that it ended */
	char waker_comm[WPLAT_COMM_LEN]; /* the latest task that ended one by waking it */
	/*
	 * From ready to running. Each is counted in the first delays[k] for which it is below
	 * 2^(k + WPLAT_DELAY_SHIFT) ns, or else in the last.
	 */
	__u64 delay_ns;
	__u64 longest_delay_ns;
	__u32 delays[WPLAT_NR_DELAYS];
};

/* One thread in one scope, under one name and in one cgroup. */
struct wplat_record_account {
	struct wplat_record header; /* time: when the account was opened */
	__u64 account;		    /* 0: the scope's time for which no account was free */
	__u64 wall_ns;
	__u64 cpu_ns;
	__u64 lost_wall_ns; /* what its dropped samples carried, since it was opened */
	__u64 lost_cpu_ns;
	__u64 cgroup_id;
	__u32 scope;
	__u32 pid;
	__u32 tid;
	__u32 cpu; /* where it was opened */
	char comm[WPLAT_COMM_LEN];
	struct wplat_waits waits;
};

enum wplat_loss {
	WPLAT_LOSS_SAMPLE,   /* the ring was three quarters full */
	WPLAT_LOSS_EVENT,    /* the ring was full, for a record of a task or a cgroup */
	WPLAT_LOSS_NESTED,   /* an NMI found the ledger in use; the next sample carries its time */
	WPLAT_LOSS_ACCOUNT,  /* a thread ran with no account free */
	WPLAT_LOSS_THREAD,   /* a new thread could not be followed, and is outside the scope */
	WPLAT_LOSS_SCOPE,    /* a thread went to scope 0 for want of a free scope */
	WPLAT_LOSS_SAMPLER,  /* a CPU came online and the event could not be made on it */
	WPLAT_LOSS_WAIT,     /* a WAIT record was dropped; its gap is still in the totals */
	WPLAT_LOSS_THROTTLE, /* the kernel stopped a CPU's event until that CPU's next tick */
	WPLAT_LOSS_FILE,     /* a use of a file went unreported */
	WPLAT_LOSS_SPAN,     /* a span went unreported, for want of room in a ring or a table */
	WPLAT_NR_LOSSES
};

#define WPLAT_CHECKPOINT_FINAL (1U << 0)

/* Followed by __u64 counts since START, by enum wplat_loss, to the end of the record. */
struct wplat_record_checkpoint {
	struct wplat_record header;
};

#endif
