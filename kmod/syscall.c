// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kallsyms.h>
#include <linux/nospec.h>
#include <linux/unistd.h>

#include "compat/arch.h"
#include "syscall.h"

#define MAX_SYSCALLS 1024
#define NONE WPLAT_SYSCALL_NONE

/* The 32-bit tables have no header that a module can rely on, but their numbers never change. */
#define ROW(native, i386, arm, kind)                          \
	{                                                     \
		native, WPLAT_ARCH_COMPAT_NR(i386, arm), kind \
	}
#define CALL(name, i386, arm, kind) ROW(__NR_##name, i386, arm, WPLAT_SYS_##kind)
#define OLD_CALL(name, i386, arm, kind) \
	ROW(WPLAT_ARCH_OLD_NR(__NR_##name), i386, arm, WPLAT_SYS_##kind)
#define COMPAT_CALL(i386, arm, kind) ROW(NONE, i386, arm, WPLAT_SYS_##kind)
/* These have one number everywhere, and older headers lack some. */
#define NEW_CALL(number, kind) ROW(number, number, number, WPLAT_SYS_##kind)

struct row {
	s16 native;
	s16 compat;
	u8 kind;
};

static const struct row rows[] __initconst = {
	CALL(read, 3, 3, READ),
	CALL(readv, 145, 145, READ),
	CALL(pread64, 180, 180, READ),
	CALL(preadv, 333, 361, READ),
	CALL(preadv2, 378, 392, READ),
	CALL(recvfrom, 371, 292, READ),
	CALL(recvmsg, 372, 297, READ),
	CALL(recvmmsg, 337, 365, READ),
	COMPAT_CALL(NONE, 291, READ), /* recv */
	COMPAT_CALL(417, 417, READ),  /* recvmmsg_time64 */

	CALL(write, 4, 4, WRITE),
	CALL(writev, 146, 146, WRITE),
	CALL(pwrite64, 181, 181, WRITE),
	CALL(pwritev, 334, 362, WRITE),
	CALL(pwritev2, 379, 393, WRITE),
	CALL(sendto, 369, 290, WRITE),
	CALL(sendmsg, 370, 296, WRITE),
	CALL(sendmmsg, 345, 374, WRITE),
	COMPAT_CALL(NONE, 289, WRITE), /* send */

	CALL(connect, 362, 283, CONNECT),
	CALL(accept, NONE, 285, FILE),
	CALL(accept4, 364, 366, FILE),
	CALL(copy_file_range, 377, 391, FILE),
	CALL(fallocate, 324, 352, FILE),
	CALL(fdatasync, 148, 148, FILE),
	CALL(fstat, 108, 108, FILE),
	CALL(fsync, 118, 118, FILE),
	CALL(ftruncate, 93, 93, FILE),
	CALL(getdents64, 220, 217, FILE),
	CALL(ioctl, 54, 54, FILE),
	CALL(readahead, 225, 225, FILE),
	CALL(sync_file_range, 314, 341, FILE),
	CALL(syncfs, 344, 373, FILE),
	CALL(vmsplice, 316, 343, FILE),
	OLD_CALL(getdents, 141, 141, FILE),
	COMPAT_CALL(197, 197, FILE), /* fstat64 */
	COMPAT_CALL(194, 194, FILE), /* ftruncate64 */
	NEW_CALL(426, FILE),	     /* io_uring_enter */

	CALL(flock, 143, 143, FLOCK),
	CALL(fcntl, 55, 55, FCNTL),
	COMPAT_CALL(221, 221, FCNTL), /* fcntl64 */
	CALL(sendfile, 187, 187, SENDFILE),
	COMPAT_CALL(239, 239, SENDFILE), /* sendfile64 */

	OLD_CALL(open, 5, 5, OPEN),
	OLD_CALL(creat, 8, 8, OPEN),
	CALL(openat, 295, 322, OPEN_AT),
	NEW_CALL(437, OPEN_AT), /* openat2 */
	CALL(truncate, 92, 92, PATH),
	OLD_CALL(access, 33, 33, PATH),
	OLD_CALL(lstat, 107, 107, PATH),
	OLD_CALL(mkdir, 39, 39, PATH),
	OLD_CALL(readlink, 85, 85, PATH),
	OLD_CALL(rename, 38, 38, PATH),
	OLD_CALL(rmdir, 40, 40, PATH),
	OLD_CALL(stat, 106, 106, PATH),
	OLD_CALL(unlink, 10, 10, PATH),
	COMPAT_CALL(196, 196, PATH), /* lstat64 */
	COMPAT_CALL(195, 195, PATH), /* stat64 */
	CALL(faccessat, 307, 334, PATH_AT),
	CALL(mkdirat, 296, 323, PATH_AT),
	CALL(newfstatat, 300, 327, PATH_AT),
	CALL(readlinkat, 305, 332, PATH_AT),
	CALL(renameat, 302, 329, PATH_AT),
	CALL(renameat2, 353, 382, PATH_AT),
	CALL(statx, 383, 397, PATH_AT),
	CALL(unlinkat, 301, 328, PATH_AT),
	NEW_CALL(439, PATH_AT), /* faccessat2 */

	OLD_CALL(poll, 168, 168, POLL),
	CALL(ppoll, 309, 336, POLL),
	COMPAT_CALL(414, 414, POLL), /* ppoll_time64 */
	OLD_CALL(select, 142, 142, SELECT),
	CALL(pselect6, 308, 335, SELECT),
	COMPAT_CALL(413, 413, SELECT), /* pselect6_time64 */
	OLD_CALL(epoll_wait, 256, 252, SELECT),
	CALL(epoll_pwait, 319, 346, SELECT),
	NEW_CALL(441, SELECT), /* epoll_pwait2 */
	CALL(splice, 313, 340, SELECT),
	CALL(tee, 315, 342, SELECT),

	CALL(msync, 144, 144, MAPPING),
	CALL(futex, 240, 240, FUTEX),
	COMPAT_CALL(422, 422, FUTEX), /* futex_time64 */
	NEW_CALL(455, FUTEX_WAIT),    /* futex_wait */
	CALL(wait4, 114, 114, WAIT),
	COMPAT_CALL(7, NONE, WAIT), /* waitpid */
	CALL(waitid, 284, 280, WAITID),
	CALL(clone, 120, 120, CLONE),
	OLD_CALL(vfork, 190, 190, CLONE),
	NEW_CALL(435, CLONE),		    /* clone3 */
	COMPAT_CALL(102, NONE, SOCKETCALL), /* socketcall */
	CALL(restart_syscall, 0, 0, RESTART),
};

/* By whether the call is a 32-bit one, and then by its number. */
static u8 kinds[2][MAX_SYSCALLS] __ro_after_init;

void __init wplat_syscalls_init(void)
{
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
		if (row->native != NONE)
			kinds[false][row->native] = row->kind;
		if (row->compat != NONE)
			kinds[true][row->compat] = row->kind;
	}
}

struct wplat_syscall wplat_syscall_of(struct task_struct *task)
{
	int number = syscall_get_nr(task, task_pt_regs(task));
	bool compat = wplat_arch_syscall_is_compat(task);

	/* These never enter the kernel from user space, so their registers mean nothing. */
	if (task->flags & (PF_KTHREAD | PF_IO_WORKER))
		return (struct wplat_syscall){ NONE };
	if (number == -1)
		return (struct wplat_syscall){ WPLAT_SYSCALL_FAULT };
	if (number < 0 || number >= MAX_SYSCALLS)
		return (struct wplat_syscall){ NONE };
	return (struct wplat_syscall){ number, compat,
				       kinds[compat][array_index_nospec(number, MAX_SYSCALLS)] };
}

unsigned long wplat_syscall_argument(struct task_struct *task, unsigned int index)
{
	unsigned long arguments[6];

	syscall_get_arguments(task, task_pt_regs(task), arguments);
	return wplat_arch_syscall_is_compat(task) ? (u32)arguments[index] : arguments[index];
}

/* The restart block is a union whose only tag is a pointer to a static function. */
static struct row restarted_row(struct task_struct *task)
{
	unsigned long first = wplat_syscall_argument(task, 0);
	char function[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(function, (unsigned long)task->restart_block.fn);
	/* A futex's function takes itself out of the block before it sleeps. */
	if ((str_has_prefix(function, "futex_wait_restart") ||
	     str_has_prefix(function, "do_no_restart_syscall")) &&
	    (unsigned long)task->restart_block.futex.uaddr == first)
		return (struct row)CALL(futex, 240, 240, FUTEX);
	if (str_has_prefix(function, "do_restart_poll"))
		return (struct row)OLD_CALL(poll, 168, 168, POLL);
	if (!strstr(function, "sleep_restart"))
		return (struct row)CALL(restart_syscall, 0, 0, OPAQUE);
	/* One takes a clock's number first, and the other a pointer. */
	if ((long)first < (long)PAGE_SIZE)
		return (struct row)CALL(clock_nanosleep, 267, 265, OPAQUE);
	return (struct row)CALL(nanosleep, 162, 162, OPAQUE);
}

struct wplat_syscall wplat_syscall_restarted(struct task_struct *task)
{
	bool compat = wplat_arch_syscall_is_compat(task);
	struct row row = restarted_row(task);

	return (struct wplat_syscall){ compat ? row.compat : row.native, compat, row.kind };
}
