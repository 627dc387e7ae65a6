// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "capture/event/sampled.h"
#include "capture/perf/sample.h"
#include "capture/perf/stack_events.h"
#include "symbols/symfile.h"
#include "util/perf_abi.h"
#include "util/stall.h"

#define STACK_BYTES (32 << 10)
#define RING_BYTES (2 << 20)
#define LEAST_RING_BYTES (8 * STACK_BYTES)
/* Plain samples in a row that may be left out, in case the others have stopped coming. */
#define MAX_REPLACED 2

union cover {
	u64 packed;
	struct {
		u32 replaced; /* since its latest sample with a stack */
		bool expected;
		bool settled; /* no more events are opened for it */
	};
};

/* It outlives a call that stalls, as one does on a process that is stuck in an exec. */
struct request {
	struct perf_event_attr attr;
	u32 tid;
	u32_vec cpus;
	VEC(int) fds; /* one for each of those, unless it failed */
	int error;
};

static void describe(struct stack_events *stacks, const struct perf_events *plain)
{
	struct perf_event_attr *attr = &stacks->attr;

	*attr = plain->samplers.all.count ? plain->samplers.all.at->attr :
					    plain->attrs[RING_SAMPLES];
	attr->disabled &= !plain->samplers.all.count;
	attr->context_switch = attr->watermark = attr->wakeup_watermark = 0;
	attr->inherit = 1;
	perf_attr_set_flag(attr, PERF_ATTR_REMOVE_ON_EXEC, true);
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = perf_sample_regs_mask();
	attr->sample_stack_user = STACK_BYTES;
}

static void close_rings(struct stack_events *stacks)
{
	vec_for_each(ring, &stacks->rings)
		perf_ring_deinit(&ring->perf);
	vec_deinit(&stacks->rings);
}

/* A ring belongs to an idle event of our own, so that it outlasts the processes that write to it. */
static bool open_ring(struct stack_events *stacks, struct perf_cpu *cpu, u32 bytes)
{
	struct event_ring ring = { .kind = RING_STACKS, .attr = &stacks->attr, .cpu = cpu };
	struct perf_event_attr owner;
	int fd;

	perf_attr_init(&owner, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	owner.disabled = owner.exclude_kernel = owner.watermark = 1;
	owner.wakeup_watermark = bytes / 4;
	fd = perf_event_open_on(&owner, 0, (int)cpu->number, 0);
	if (fd < 0 || perf_ring_init(&ring.perf, fd, bytes / getpagesize())) {
		close_indirect(&fd);
		return false;
	}
	*vec_push(&stacks->rings) = ring;
	return true;
}

/* They share a limit on locked memory with the other rings. */
static bool open_rings(struct stack_events *stacks, const struct perf_events *plain)
{
	describe(stacks, plain);
	for (u32 bytes = RING_BYTES; bytes >= LEAST_RING_BYTES; bytes /= 2) {
		bool fit = true;

		vec_for_each(ring, &plain->rings)
			if (ring->kind == RING_SAMPLES)
				fit = fit && open_ring(stacks, ring->cpu, bytes);
		if (fit)
			return true;
		close_rings(stacks);
	}
	return false;
}

static void open_events(void *data)
{
	struct request *request = data;

	vec_for_each(cpu, &request->cpus) {
		int fd = perf_event_open_on(&request->attr, (pid_t)request->tid, (int)*cpu, 0);

		/* Before Linux 5.13, the programs that the thread starts are sampled twice too. */
		if (fd < 0 && errno == EINVAL &&
		    perf_attr_set_flag(&request->attr, PERF_ATTR_REMOVE_ON_EXEC, false))
			fd = perf_event_open_on(&request->attr, (pid_t)request->tid, (int)*cpu, 0);
		if (fd >= 0)
			*vec_push(&request->fds) = fd;
		if (fd < 0 || !symfile_may_be_held(&(struct symfile){ .fd = fd })) {
			request->error = fd < 0 ? errno : EMFILE;
			return;
		}
	}
}

static void discard(void *data)
{
	struct request *request = data;

	vec_for_each(fd, &request->fds)
		close(*fd);
	vec_deinit(&request->fds);
	vec_deinit(&request->cpus);
	free(request);
}

/* Returns 0 or an errno. */
static int attach(struct stack_events *stacks, u32 pid, u32 tid)
{
	struct request *request = xnew(struct request);
	int error;

	request->attr = stacks->attr;
	request->tid = tid;
	vec_for_each(ring, &stacks->rings)
		*vec_push(&request->cpus) = ring->cpu->number;
	if (!stall_call_in_thread(pid, open_events, discard, request))
		return ETIMEDOUT;
	for (size_t i = 0; !request->error && i < request->fds.count; i++)
		if (ioctl(request->fds.at[i], PERF_EVENT_IOC_SET_OUTPUT,
			  stacks->rings.at[i].perf.fd))
			request->error = errno;
	while (!request->error && request->fds.count)
		*vec_push(&stacks->events) =
			(struct pollfd){ .fd = request->fds.at[--request->fds.count] };
	error = request->error;
	discard(request);
	return error;
}

/* A sample too many or too few moves no time, but it would falsify a count. */
static bool can_be_replaced(const event_vec *sampled)
{
	return !sampled->count ||
	       (event_unit(sampled->at) != UNIT_EVENTS && !sampled->at->leader_sampled);
}

bool stack_events_add(struct stack_events *stacks, const struct perf_events *plain, u32 pid,
		      u32 tid)
{
	union cover thread = { map_get(&stacks->threads, tid) };
	int error;

	if (plain->disabled || thread.settled ||
	    (thread.expected && thread.replaced <= 2 * MAX_REPLACED))
		return true;
	stacks->failed |= !can_be_replaced(&plain->options->sampled);
	if (!stacks->rings.count && !stacks->failed)
		stacks->failed = !open_rings(stacks, plain);
	if (stacks->failed)
		return false;
	stack_events_sweep(stacks);
	error = attach(stacks, pid, tid);
	/* It has ended, and so its entry would never be removed. */
	if (error == ESRCH)
		return true;
	map_set(&stacks->threads, tid, (union cover){ .expected = !error, .settled = true }.packed);
	return !error;
}

static void follow_tasks(struct stack_events *stacks, const struct perf_record *record)
{
	const struct perf_event_header *header = record->header;
	struct cursor body = record->body;
	u32 pid = cursor_u32(&body), tid;
	union cover parent;

	if (header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC)
		map_set(&stacks->threads, pid, 0);
	if (header->type != PERF_RECORD_FORK && header->type != PERF_RECORD_EXIT)
		return;
	cursor_u32(&body);
	tid = cursor_u32(&body);
	parent.packed = map_get(&stacks->threads, cursor_u32(&body));
	map_set(&stacks->threads, tid,
		header->type == PERF_RECORD_FORK && parent.expected ?
			(union cover){ .expected = true }.packed :
			0);
}

bool stack_events_replace(struct stack_events *stacks, const struct event_ring *ring)
{
	const struct perf_record *record = &ring->next;
	union cover thread;

	if (!stacks->rings.count)
		return false;
	if (record->header->type != PERF_RECORD_SAMPLE) {
		follow_tasks(stacks, record);
		return false;
	}
	if (record->event)
		return false;
	thread.packed = map_get(&stacks->threads, record->tid);
	if (ring->kind == RING_STACKS)
		thread = (union cover){ .expected = true, .settled = true };
	else if (thread.expected)
		thread.replaced++;
	else
		return false;
	map_set(&stacks->threads, record->tid, thread.packed);
	return thread.replaced && thread.replaced <= MAX_REPLACED;
}

/* An event hangs up when its thread and all that inherited it have ended. */
void stack_events_sweep(struct stack_events *stacks)
{
	size_t kept = 0;

	if (!stacks->events.count || poll(stacks->events.at, stacks->events.count, 0) <= 0)
		return;
	vec_for_each(event, &stacks->events) {
		if (event->revents & POLLHUP)
			close(event->fd);
		else
			stacks->events.at[kept++] = *event;
	}
	stacks->events.count = kept;
}

void stack_events_disable(struct stack_events *stacks)
{
	vec_for_each(event, &stacks->events)
		ioctl(event->fd, PERF_EVENT_IOC_DISABLE, 0);
}

void stack_events_deinit(struct stack_events *stacks)
{
	vec_for_each(event, &stacks->events)
		close(event->fd);
	vec_deinit(&stacks->events);
	close_rings(stacks);
	map_deinit(&stacks->threads);
}
