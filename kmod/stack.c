// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "compat/arch.h"
#include "goroutine.h"
#include "recording.h"
#include "stack.h"

/* How far above the stack pointer a stack's top is still believed. */
#define MAX_STACK_SPAN (256UL << 20)
#define BLIND_COPIES 128 /* that the room left must hold */
#define MIN_BLIND_COPY_BYTES 1024UL

static struct pt_regs *user_regs(struct pt_regs *regs)
{
	if (regs && user_mode(regs))
		return regs;
	if (!current->mm || (current->flags & (PF_KTHREAD | PF_IO_WORKER)))
		return NULL;
	return task_pt_regs(current);
}

/*
 * With no top in reach, as on a coroutine's stack, most of a copy is usually not stack. Once the
 * reader has let the ring get half full, such copies shrink with the room that samples have left.
 */
static unsigned long blind_copy_limit(const struct wplat_cpu *cpu)
{
	size_t quarter = cpu->ring.writer.size / 4, room = wplat_cpu_room(cpu, quarter);

	return room > quarter ? ULONG_MAX : max(room / BLIND_COPIES, MIN_BLIND_COPY_BYTES);
}

/*
 * The bytes up to the nearest address that may be the stack's top. The main thread's is in the mm,
 * and the C libraries put another thread's control block just above its stack.
 */
static unsigned long span_to_top(struct pt_regs *user, unsigned long limit)
{
	unsigned long sp = user_stack_pointer(user);
	unsigned long span = current->mm->start_stack + 2 * sizeof(long) - sp;

	if (span > MAX_STACK_SPAN)
		span = min(span, wplat_goroutine_stack_span(user));
	span = min(span, wplat_arch_thread_pointer() - sp);
	/* A signal stack may lie inside the thread's own, so it counts only as a last resort. */
	if (span > limit && on_sig_stack(sp))
		span = current->sas_ss_sp + current->sas_ss_size - sp;
	return span;
}

/* Copies only the live part of the stack where its top is known. */
static void plan_copy(struct wplat_stack_plan *plan, const struct wplat_cpu *cpu)
{
	unsigned long limit = cpu->rec->sampler.stack_bytes;
	unsigned long span = span_to_top(plan->user, limit);

	if (span > limit)
		limit = min(limit, blind_copy_limit(cpu));
	plan->two_stacks = wplat_goroutine_on_system_stack(plan->user);
	if (plan->two_stacks)
		plan->max_user = WPLAT_MAX_FRAMES;
	plan->nr_regs = WPLAT_ARCH_NR_REGS;
	plan->top_known = span < MAX_STACK_SPAN;
	plan->stack_bytes = round_down(min(span, limit), 8);
}

size_t wplat_stack_plan(struct wplat_stack_plan *plan, struct pt_regs *regs,
			const struct wplat_cpu *cpu)
{
	u32 flags = cpu->rec->flags, stack_bytes = cpu->rec->sampler.stack_bytes;
	bool in_user = regs && user_mode(regs);

	*plan = (struct wplat_stack_plan){};
	if (!in_user) {
		plan->kernel = regs;
		plan->max_kernel = flags & WPLAT_F_KERNEL_STACK ? WPLAT_MAX_FRAMES : 1;
	}
	if (in_user || stack_bytes || (flags & WPLAT_F_USER_STACK))
		plan->user = user_regs(regs);
	if (plan->user) {
		plan->max_user = 1;
		if (current->mm && wplat_arch_user_is_64bit(plan->user)) {
			if (stack_bytes)
				plan_copy(plan, cpu);
			else if (flags & WPLAT_F_USER_STACK)
				plan->max_user = WPLAT_MAX_FRAMES;
		}
	}
	return (plan->max_kernel + plan->max_user + plan->nr_regs) * sizeof(u64) +
	       plan->stack_bytes;
}

static unsigned int walk_frame_pointers(const struct wplat_stack_plan *plan, u64 *out)
{
	struct pt_regs *regs = plan->user;
	unsigned long at = frame_pointer(regs), floor = user_stack_pointer(regs);
	unsigned int count = 0;
	struct {
		u64 caller_frame;
		u64 return_address;
	} frame;

	out[count++] = instruction_pointer(regs);
	while (count < plan->max_user && (at >= floor || plan->two_stacks) && IS_ALIGNED(at, 8) &&
	       wplat_arch_read_user(&frame, at, sizeof(frame)) && frame.return_address) {
		out[count++] = wplat_arch_user_return_address(frame.return_address);
		floor = at + sizeof(frame);
		at = frame.caller_frame;
	}
	return count;
}

static unsigned long copy_stack(const struct wplat_stack_plan *plan, char *out)
{
	unsigned long sp = user_stack_pointer(plan->user), done = 0;

	while (done < plan->stack_bytes) {
		unsigned long part =
			min(plan->stack_bytes - done, PAGE_SIZE - offset_in_page(sp + done));

		if (!wplat_arch_read_user(out + done, sp + done, part)) {
			if (!plan->top_known)
				break;
			memset(out + done, 0, part);
		}
		done += part;
	}
	return done;
}

/* The counts are kept in locals, since the reader can write to @sample. */
size_t wplat_stack_write(const struct wplat_stack_plan *plan, struct wplat_record_sample *sample,
			 u64 *out, u16 *flags)
{
	unsigned int nr_kernel = 0, nr_user = 0;
	unsigned long stack_bytes = 0;

	if (plan->max_kernel > 1)
		nr_kernel = wplat_arch_kernel_stack(plan->kernel, out, plan->max_kernel);
	else if (plan->kernel)
		out[nr_kernel++] = instruction_pointer(plan->kernel);
	if (plan->user)
		nr_user = walk_frame_pointers(plan, out + nr_kernel);
	out += nr_kernel + nr_user;
	if (plan->nr_regs) {
		wplat_arch_user_regs(plan->user, out);
		stack_bytes = copy_stack(plan, (char *)(out + plan->nr_regs));
	}
	sample->nr_kernel = nr_kernel;
	sample->nr_user = nr_user;
	sample->nr_regs = plan->nr_regs;
	sample->stack_bytes = stack_bytes;
	*flags = (nr_kernel == WPLAT_MAX_FRAMES ? WPLAT_SAMPLE_KERNEL_CUT : 0) |
		 (nr_user == WPLAT_MAX_FRAMES ? WPLAT_SAMPLE_USER_CUT : 0);
	return (nr_kernel + nr_user + plan->nr_regs) * sizeof(u64) + stack_bytes;
}
