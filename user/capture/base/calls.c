// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "capture/base/calls.h"
#include "util/file.h"

/* Older headers lack it. */
#define LOCK_PI2 13

static void decode_futex(struct wplat_call *call, u64 address, u32 operation)
{
	switch (operation & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
	case FUTEX_LOCK_PI:
	case LOCK_PI2:
		call->object = WPLAT_OBJECT_FUTEX;
		call->id = address;
		call->flags = operation & FUTEX_PRIVATE_FLAG ? 0 : WPLAT_CALL_SHARED;
		break;
	default:
		break;
	}
}

static void decode_child(struct wplat_call *call, int pid)
{
	call->object = WPLAT_OBJECT_CHILD;
	call->id = MAX(pid, 0);
}

int call_decode(struct wplat_call *call, int syscall, const u64 args[SYSCALL_NR_ARGS])
{
	*call = (struct wplat_call){ .syscall = syscall };
	switch (syscall) {
	case SYS_write:
	case SYS_writev:
	case SYS_pwrite64:
	case SYS_pwritev:
	case SYS_pwritev2:
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_sendmmsg:
	case SYS_sendfile:
		call->flags = WPLAT_CALL_WRITES;
		return (int)args[0];
	case SYS_read:
	case SYS_readv:
	case SYS_pread64:
	case SYS_preadv:
	case SYS_preadv2:
	case SYS_recvfrom:
	case SYS_recvmsg:
	case SYS_recvmmsg:
	case SYS_accept:
	case SYS_accept4:
	case SYS_connect:
	case SYS_fsync:
	case SYS_fdatasync:
	case SYS_sync_file_range:
	case SYS_fallocate:
	case SYS_ftruncate:
	case SYS_getdents64:
	case SYS_ioctl:
		return (int)args[0];
	case SYS_fcntl:
		if ((int)args[1] != F_SETLKW && (int)args[1] != F_OFD_SETLKW)
			return -1;
		call->object = WPLAT_OBJECT_FILE_LOCK;
		return (int)args[0];
	case SYS_flock:
		call->object = WPLAT_OBJECT_FILE_LOCK;
		return (int)args[0];
	case SYS_futex:
		decode_futex(call, args[0], args[1]);
		return -1;
	case SYS_wait4:
		decode_child(call, (int)args[0]);
		return -1;
	case SYS_waitid:
		decode_child(call, (int)args[0] == P_PID ? (int)args[1] : 0);
		return -1;
	default:
		return -1;
	}
}

static enum wplat_object object_of(const struct statx *status, const char *name)
{
	if (S_ISFIFO(status->stx_mode))
		return WPLAT_OBJECT_PIPE;
	if (S_ISSOCK(status->stx_mode))
		return WPLAT_OBJECT_SOCKET;
	return *name == '/' ? WPLAT_OBJECT_FILE : WPLAT_OBJECT_OTHER;
}

void call_set_object(struct wplat_call *call, enum wplat_object object, u64 inode)
{
	call->object = call->object ?: object;
	call->id = inode;
	if (object != WPLAT_OBJECT_PIPE && object != WPLAT_OBJECT_SOCKET)
		call->flags &= ~WPLAT_CALL_WRITES;
}

char *call_resolve(struct wplat_call *call, u32 tid, int fd)
{
	auto_free char *path = xformat("/proc/%u/fd/%d", tid, fd);
	char *name = file_read_link("%s", path);
	struct statx status;

	/* The flag keeps a file's server out of it. */
	if (!name || statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &status)) {
		*call = (struct wplat_call){ .syscall = call->syscall };
		free(name);
		return NULL;
	}
	call_set_object(call, object_of(&status, name), status.stx_ino);
	if (*name == '/' || call->object == WPLAT_OBJECT_OTHER)
		return name;
	free(name);
	return NULL;
}
