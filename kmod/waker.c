// SPDX-License-Identifier: GPL-2.0-only
#include <linux/netdevice.h>

#include "compat/arch.h"
#include "descriptor.h"
#include "socket.h"
#include "syscall.h"
#include "waker.h"

/* Kernel threads do so for interrupts: all of them on PREEMPT_RT, and the idle task anywhere. */
void wplat_waker_note_raise(struct wplat_traffic *traffic)
{
	WRITE_ONCE(traffic->sender, in_task() && !(current->flags & PF_KTHREAD) ? current : NULL);
}

/*
 * Loopback and veth queue packets on the CPU's backlog. One run of the softirq can poll that and
 * a real device too. The one that it is polling is still scheduled, but is off the list.
 */
static bool is_polling_backlog(void)
{
	const struct napi_struct *backlog = &this_cpu_ptr(&softnet_data)->backlog;

	return test_bit(NAPI_STATE_SCHED, &backlog->state) && list_empty(&backlog->poll_list);
}

/*
 * The backlog also takes what other CPUs steer here, and the packets of drivers without NAPI. An
 * interrupt raises the softirq for those, which leaves no sender.
 */
bool wplat_waker_is_sender(const struct wplat_traffic *traffic)
{
	return READ_ONCE(traffic->sender) == current && in_serving_softirq() && !in_hardirq() &&
	       is_polling_backlog();
}

static void describe_socket(struct wplat_description *found, const struct sock *sk)
{
	if (!wplat_socket_name(&found->name, sk, WPLAT_SOCKET_OWN))
		return;
	found->call.object = WPLAT_OBJECT_SOCKET;
	found->call.id = wplat_socket_inode_number(sk);
}

/* No tracepoint marks the end of a socket's wake-ups, but its queue is locked until then. */
static void find_ready_socket(struct wplat_description *found, const struct wplat_traffic *traffic)
{
	const struct sock *sk = READ_ONCE(traffic->ready);

	if (sk && wplat_socket_is_waking(sk))
		describe_socket(found, sk);
}

static void describe_other_end(struct wplat_description *found, const struct sock *sk,
			       bool connecting)
{
	const struct sock *peer = connecting ? NULL : wplat_socket_unix_peer(sk);

	if (peer)
		describe_socket(found, peer);
	else if (wplat_socket_name(&found->name, sk,
				   connecting ? WPLAT_SOCKET_LISTENER : WPLAT_SOCKET_PEER))
		found->call.object = WPLAT_OBJECT_SOCKET;
}

/* The sleeper has the other end of what the waker is reading or writing. */
static void find_by_own_call(struct wplat_description *found)
{
	enum wplat_syscall_kind kind = wplat_syscall_of(current).kind;
	unsigned int fd = wplat_arch_first_argument(current);
	const struct sock *sk;
	struct file *file;

	if ((kind != WPLAT_SYS_READ && kind != WPLAT_SYS_WRITE && kind != WPLAT_SYS_SENDFILE &&
	     kind != WPLAT_SYS_CONNECT) ||
	    (current->flags & PF_EXITING))
		return;
	file = wplat_descriptor_file_in_use(current, fd);
	if (!file)
		return;
	sk = wplat_descriptor_socket(file);
	if (sk)
		describe_other_end(found, sk, kind == WPLAT_SYS_CONNECT);
	else
		wplat_descriptor_describe(found, current, fd, file);
	/* Nobody polls a regular file: the sleeper has something else, such as an inotify. */
	if (found->call.object == WPLAT_OBJECT_FILE || wplat_descriptor_file(current, fd) != file)
		wplat_description_clear(found);
	else if (found->call.object && kind == WPLAT_SYS_READ)
		found->call.flags = WPLAT_CALL_WRITES;
}

/* A task can wake itself with interrupts on, and only their being off holds a file in place. */
static noinline void find_polled(struct wplat_cause *cause, const struct wplat_traffic *traffic,
				 bool by_task)
{
	char buffer[WPLAT_CAUSE_NAME_BYTES];
	struct wplat_description found = { .name = { buffer, sizeof(buffer) } };
	unsigned long irq;

	wplat_description_clear(&found);
	local_irq_save(irq);
	if (in_task() && by_task)
		find_by_own_call(&found);
	if (!found.call.object)
		find_ready_socket(&found, traffic);
	/* A packet from this task, on a kernel that does not report sockets as they get data. */
	if (!found.call.object && !in_task() && by_task)
		find_by_own_call(&found);
	local_irq_restore(irq);
	cause->call = found.call;
	strscpy(cause->name, found.name.text, sizeof(cause->name));
}

static bool is_open(enum wplat_syscall_kind kind)
{
	return kind == WPLAT_SYS_OPEN || kind == WPLAT_SYS_OPEN_AT;
}

/* @sleeper may not have left its CPU yet, so what its registers say here is only a hint. */
void wplat_waker_find_cause(struct wplat_cause *cause, const struct wplat_traffic *traffic,
			    struct task_struct *sleeper, enum wplat_reason reason)
{
	enum wplat_syscall_kind kind = wplat_syscall_of(sleeper).kind;
	bool by_task = reason == WPLAT_REASON_TASK;

	cause->call.object = WPLAT_OBJECT_NONE;
	if (!by_task && reason != WPLAT_REASON_INTERRUPT)
		return;
	if (kind == WPLAT_SYS_POLL || kind == WPLAT_SYS_SELECT || kind == WPLAT_SYS_RESTART)
		find_polled(cause, traffic, by_task);
	/* Only at a FIFO does one open() wait, interruptibly, for another. */
	else if (is_open(kind) && by_task &&
		 wplat_compat_task_state(sleeper) == TASK_INTERRUPTIBLE &&
		 is_open(wplat_syscall_of(current).kind))
		cause->call.object = WPLAT_OBJECT_PIPE;
}
