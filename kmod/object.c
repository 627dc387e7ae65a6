// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kallsyms.h>
#include <linux/net.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <uapi/linux/futex.h>
#include <uapi/linux/wait.h>

#include "object.h"

/* Only the 32-bit tables have it. */
#define COMPAT_SETLKW64 14

static_assert(WPLAT_OBJECT_NAME_BYTES >= KSYM_SYMBOL_LEN);
static_assert(WPLAT_OBJECT_NAME_BYTES >= WPLAT_CAUSE_NAME_BYTES);

void wplat_object_search_init(struct wplat_object_search *search)
{
	search->found.name.buffer = search->buffer;
	search->found.name.size = sizeof(search->buffer);
}

static unsigned long argument(const struct wplat_sleeper *sleeper, unsigned int index)
{
	return wplat_syscall_argument(sleeper->task, index);
}

/* As a wait for a page or a disk is, and one for a peer is not. */
static bool was_uninterruptible(const struct wplat_sleeper *sleeper)
{
	return sleeper->sleep && (sleeper->sleep->state & TASK_UNINTERRUPTIBLE);
}

static void put_off(struct wplat_object_search *search, enum wplat_object_step step,
		    unsigned long address)
{
	search->step = step;
	search->address = address;
}

static void find_descriptor(struct wplat_description *found, struct task_struct *task,
			    unsigned int fd)
{
	struct file *file = wplat_descriptor_file_in_use(task, fd);

	if (file)
		wplat_descriptor_describe(found, task, fd, file);
}

/* One that was closed during the wait gives no object, whatever has its number now. */
static void find_first_descriptor(struct wplat_description *found,
				  const struct wplat_sleeper *sleeper)
{
	unsigned int fd = wplat_arch_first_argument(sleeper->task);
	struct file *file = wplat_descriptor_file_in_use(sleeper->task, fd);

	if (file && (!sleeper->sleep || wplat_sleep_kept_file(sleeper->sleep, file)))
		wplat_descriptor_describe(found, sleeper->task, fd, file);
}

static void mark_writing(struct wplat_call *call)
{
	if (call->object == WPLAT_OBJECT_PIPE || call->object == WPLAT_OBJECT_SOCKET)
		call->flags |= WPLAT_CALL_WRITES;
}

static void find_file_lock(struct wplat_description *found, const struct wplat_sleeper *sleeper)
{
	find_first_descriptor(found, sleeper);
	if (found->call.object)
		found->call.object = WPLAT_OBJECT_FILE_LOCK;
}

static bool waits_for_lock(unsigned int command, bool compat)
{
	return command == F_SETLKW || command == F_OFD_SETLKW ||
	       (compat && command == COMPAT_SETLKW64);
}

static void set_futex(struct wplat_call *call, unsigned long address, unsigned int flags)
{
	call->object = WPLAT_OBJECT_FUTEX;
	call->id = address;
	if (!(flags & FUTEX_PRIVATE_FLAG))
		call->flags |= WPLAT_CALL_SHARED;
}

static void find_futex(struct wplat_call *call, const struct wplat_sleeper *sleeper)
{
	unsigned int operation = argument(sleeper, 1);

	switch (operation & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		set_futex(call, argument(sleeper, 0), operation);
	}
}

/* @number is as the sleeper knows it. The child is not reaped until the call goes on. */
static void set_child(struct wplat_call *call, const struct wplat_sleeper *sleeper, pid_t number)
{
	struct pid_namespace *own = task_active_pid_ns(sleeper->task);

	call->object = WPLAT_OBJECT_CHILD;
	if (number <= 0 || !own)
		return;
	rcu_read_lock();
	call->id = pid_nr_ns(find_pid_ns(number, own), sleeper->pid_ns);
	rcu_read_unlock();
}

static void find_path(struct wplat_object_search *search, const struct wplat_sleeper *sleeper,
		      bool at)
{
	bool fifo = sleeper->cause && sleeper->cause->call.object == WPLAT_OBJECT_PIPE;

	search->directory = at ? argument(sleeper, 0) : AT_FDCWD;
	put_off(search, fifo ? WPLAT_STEP_FIFO_PATH : WPLAT_STEP_PATH, argument(sleeper, at));
}

static bool take_cause(struct wplat_description *found, const struct wplat_cause *cause)
{
	if (!cause || !cause->call.object)
		return false;
	found->call.object = cause->call.object;
	found->call.flags |= cause->call.flags;
	found->call.id = cause->call.id;
	found->name.text = found->name.buffer;
	strscpy(found->name.text, cause->name, sizeof(cause->name));
	return true;
}

static void find_by_arguments(struct wplat_object_search *search,
			      const struct wplat_sleeper *sleeper, struct wplat_syscall syscall)
{
	struct wplat_description *found = &search->found;

	switch (syscall.kind) {
	case WPLAT_SYS_SENDFILE:
		if (was_uninterruptible(sleeper)) {
			find_descriptor(found, sleeper->task, argument(sleeper, 1));
			break;
		}
		fallthrough;
	case WPLAT_SYS_WRITE:
		find_first_descriptor(found, sleeper);
		mark_writing(&found->call);
		break;
	case WPLAT_SYS_READ:
	case WPLAT_SYS_CONNECT:
	case WPLAT_SYS_FILE:
		find_first_descriptor(found, sleeper);
		break;
	case WPLAT_SYS_FCNTL:
		if (!waits_for_lock(argument(sleeper, 1), syscall.compat))
			break;
		fallthrough;
	case WPLAT_SYS_FLOCK:
		find_file_lock(found, sleeper);
		break;
	case WPLAT_SYS_OPEN:
	case WPLAT_SYS_PATH:
		find_path(search, sleeper, false);
		break;
	case WPLAT_SYS_OPEN_AT:
	case WPLAT_SYS_PATH_AT:
		find_path(search, sleeper, true);
		break;
	case WPLAT_SYS_POLL:
		if (!take_cause(found, sleeper->cause) && (u32)argument(sleeper, 1) == 1)
			put_off(search, WPLAT_STEP_POLLFD, argument(sleeper, 0));
		break;
	case WPLAT_SYS_SELECT:
		take_cause(found, sleeper->cause);
		break;
	case WPLAT_SYS_MAPPING:
		put_off(search, WPLAT_STEP_MAPPING, argument(sleeper, 0));
		break;
	case WPLAT_SYS_FUTEX:
		find_futex(&found->call, sleeper);
		break;
	case WPLAT_SYS_FUTEX_WAIT:
		set_futex(&found->call, argument(sleeper, 0), argument(sleeper, 3));
		break;
	case WPLAT_SYS_WAIT:
		set_child(&found->call, sleeper, argument(sleeper, 0));
		break;
	case WPLAT_SYS_WAITID:
		set_child(&found->call, sleeper,
			  (int)argument(sleeper, 0) == P_PID ? argument(sleeper, 1) : 0);
		break;
	case WPLAT_SYS_CLONE:
		/* That is how a vfork waits. */
		if (sleeper->sleep && (sleeper->sleep->state & TASK_KILLABLE) == TASK_KILLABLE)
			set_child(&found->call, sleeper, 0);
		break;
	case WPLAT_SYS_SOCKETCALL:
		put_off(search, WPLAT_STEP_SOCKETCALL, argument(sleeper, 1));
		break;
	case WPLAT_SYS_OPAQUE:
	case WPLAT_SYS_RESTART:
		break;
	}
}

/* On PREEMPT_RT, a writer first contends for the rtmutex that is inside. */
static bool is_part_of(const void *lock, const struct rw_semaphore *whole)
{
	return (unsigned long)lock - (unsigned long)whole < sizeof(*whole);
}

/* Two common locks have no symbol, but can be known by what they are part of. */
static void find_kernel_lock(struct wplat_object_search *search,
			     const struct wplat_sleeper *sleeper)
{
	struct task_struct *task = sleeper->task;
	struct file *file = wplat_descriptor_file(task, wplat_arch_first_argument(task));
	struct inode *inode = file ? READ_ONCE(file->f_inode) : NULL;
	struct wplat_description *found = &search->found;
	const void *lock = sleeper->sleep->lock;

	if (task->mm && is_part_of(lock, &task->mm->mmap_lock)) {
		lock = &task->mm->mmap_lock;
		wplat_name_prepend(&found->name, "mmap_lock");
	} else if (inode && is_part_of(lock, &inode->i_rwsem)) {
		lock = &inode->i_rwsem;
		find_first_descriptor(found, sleeper);
		if (*found->name.text)
			wplat_name_prepend(&found->name, "i_rwsem of ");
	} else {
		put_off(search, WPLAT_STEP_SYMBOL, (unsigned long)lock);
	}
	found->call.object = WPLAT_OBJECT_KERNEL_LOCK;
	found->call.id = (unsigned long)lock;
}

/* A thread stops, freezes or exits on its way out of a call, whose registers are still there. */
static bool slept_in_call(const struct wplat_sleeper *sleeper)
{
	if (sleeper->task->flags & PF_EXITING)
		return false;
	/* The parent of a vfork counts as frozen too, but sleeps uninterruptibly. */
	if (sleeper->task->frozen)
		return was_uninterruptible(sleeper);
	return !sleeper->sleep || (sleeper->sleep->state & TASK_NORMAL);
}

bool wplat_object_search_begin(struct wplat_object_search *search,
			       const struct wplat_sleeper *sleeper)
{
	struct wplat_syscall syscall = wplat_syscall_of(sleeper->task);
	bool contended = sleeper->sleep && sleeper->sleep->lock;

	if (unlikely(syscall.kind == WPLAT_SYS_RESTART))
		syscall = wplat_syscall_restarted(sleeper->task);
	search->step = WPLAT_STEP_NONE;
	search->found.call.syscall = syscall.number;
	search->found.call.flags = syscall.compat ? WPLAT_CALL_COMPAT : 0;
	wplat_description_clear(&search->found);
	if (contended)
		find_kernel_lock(search, sleeper);
	else if (!slept_in_call(sleeper))
		return syscall.number >= 0;
	else if (syscall.number != WPLAT_SYSCALL_FAULT)
		find_by_arguments(search, sleeper, syscall);
	else if (was_uninterruptible(sleeper))
		put_off(search, WPLAT_STEP_MAPPING, sleeper->sleep->fault_address);
	return contended || syscall.number != WPLAT_SYSCALL_NONE;
}

static void find_polled(struct wplat_description *found, unsigned long address)
{
	struct pollfd pollfd;

	if (!wplat_arch_read_user(&pollfd, address, sizeof(pollfd)))
		return;
	find_descriptor(found, current, pollfd.fd);
	if ((pollfd.events & (POLLIN | POLLOUT)) == POLLOUT)
		mark_writing(&found->call);
}

/* The real arguments are in memory, at @address. */
static void find_socketcall(struct wplat_description *found, unsigned long address)
{
	unsigned int call = wplat_arch_first_argument(current);
	u32 fd;

	if (call == SYS_SOCKET || call == SYS_SOCKETPAIR ||
	    !wplat_arch_read_user(&fd, address, sizeof(fd)))
		return;
	find_descriptor(found, current, fd);
	if (call == SYS_SEND || call == SYS_SENDTO || call == SYS_SENDMSG || call == SYS_SENDMMSG)
		mark_writing(&found->call);
}

/* Cuts "NAME+0xOFFSET/0xSIZE [MODULE]" down. An address with no symbol has no slash. */
static void find_symbol(struct wplat_name *name, unsigned long address)
{
	char *end;

	sprint_symbol(name->buffer, address);
	end = strstr(name->buffer, "+0x0/") ?: strchr(name->buffer, '/');
	if (!end)
		return;
	*end = '\0';
	name->text = name->buffer;
}

void wplat_object_search_finish(struct wplat_object_search *search)
{
	struct wplat_description *found = &search->found;

	switch (search->step) {
	case WPLAT_STEP_MAPPING:
		wplat_descriptor_describe_mapping(found, search->address);
		break;
	case WPLAT_STEP_PATH:
	case WPLAT_STEP_FIFO_PATH:
		wplat_descriptor_describe_path(found, search->directory, search->address);
		if (found->call.object && search->step == WPLAT_STEP_FIFO_PATH)
			found->call.object = WPLAT_OBJECT_PIPE;
		break;
	case WPLAT_STEP_POLLFD:
		find_polled(found, search->address);
		break;
	case WPLAT_STEP_SOCKETCALL:
		find_socketcall(found, search->address);
		break;
	case WPLAT_STEP_SYMBOL:
		find_symbol(&found->name, search->address);
		break;
	case WPLAT_STEP_NONE:
		break;
	}
}
