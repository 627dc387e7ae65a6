// SPDX-License-Identifier: GPL-2.0-only
#include "python.h"
#include "sampler.h"
#include "stack.h"

/* What perf's core puts in hw.interrupts when it throttles an event. Its name is private. */
#define THROTTLED (~0ULL)

static bool read_scope(struct wplat_scope *scope, struct wplat_reading *reading)
{
	if (wplat_scope_try_read(scope, reading))
		return true;
	if (in_nmi())
		return false;
	wplat_scope_advance(scope, reading);
	return true;
}

/* Settles the current accounts and notes each scope's n. The carries stay where they are. */
static bool settle_curr(struct wplat_cpu *cpu, struct wplat_stamp *stamps, unsigned int *count)
{
	struct wplat_reading reading;

	for (struct wplat_account *account = cpu->curr; account; account = account->next) {
		if (!read_scope(account->scope, &reading))
			return false;
		wplat_accumulator_settle(&account->acc, &account->scope->ledger, &reading);
		stamps[(*count)++] = (struct wplat_stamp){
			.account = account->id,
			.parallelism = reading.running,
		};
	}
	return true;
}

static void take_carries(struct wplat_cpu *cpu, struct wplat_stamp *stamp)
{
	for (struct wplat_account *account = cpu->curr; account; account = account->next, stamp++)
		wplat_times_take(&account->acc.carry, &stamp->wall_ns, &stamp->cpu_ns);
}

static void lose_sample(struct wplat_cpu *cpu, const struct wplat_stamp *stamp)
{
	for (struct wplat_account *account = cpu->curr; account; account = account->next) {
		WRITE_ONCE(account->lost_wall_ns, account->lost_wall_ns + stamp->wall_ns);
		WRITE_ONCE(account->lost_cpu_ns, account->lost_cpu_ns + stamp->cpu_ns);
		stamp++;
	}
	wplat_recording_count_loss(cpu->rec, WPLAT_LOSS_SAMPLE);
}

/* Whether the sample landed in an interrupt's work. Its own is an NMI, or else a hard interrupt. */
static bool interrupted_interrupt(void)
{
	return in_serving_softirq() || (in_nmi() && hardirq_count() > HARDIRQ_OFFSET);
}

/* Returns false if the thread is in neither a system call nor a fault. */
static bool find_call(struct wplat_cpu *cpu, struct pt_regs *regs, struct wplat_call *call)
{
	struct wplat_syscall syscall;

	if (!(cpu->rec->flags & WPLAT_F_CALLS) || user_mode(regs))
		return false;
	syscall = wplat_syscall_of(current);
	if (syscall.number == WPLAT_SYSCALL_FAULT) {
		/* An interrupt from user space leaves the same registers as a fault does. */
		if (interrupted_interrupt())
			return false;
		/* Reading the user's stack may fault, and the address would then be lost. */
		wplat_sleep_note_fault(&cpu->curr->offcpu->sleep, current);
	}
	*call = (struct wplat_call){ .syscall = syscall.number,
				     .flags = syscall.compat ? WPLAT_CALL_COMPAT : 0 };
	return syscall.number != WPLAT_SYSCALL_NONE;
}

static void write_sample(struct wplat_cpu *cpu, struct pt_regs *regs)
{
	struct wplat_recording *rec = cpu->rec;
	struct wplat_stamp *stamps = cpu->stamps;
	struct wplat_record_sample *sample;
	struct wplat_stack_plan plan;
	struct wplat_call call;
	unsigned int count = 0;
	size_t size, most, python_bytes = 0;
	bool in_call;
	u16 flags;

	if (!settle_curr(cpu, stamps, &count)) {
		wplat_recording_count_loss(rec, WPLAT_LOSS_NESTED);
		return;
	}
	/* Before the start and after the stop there is no time to carry. */
	if (!cpu->curr->acc.carry.cpu)
		return;
	take_carries(cpu, stamps);
	if (!wplat_thinning_keep(&cpu->curr->thinning, rec->sampler.thin_above, stamps, count))
		return;
	size = sizeof(*sample) + count * sizeof(*stamps);
	in_call = find_call(cpu, regs, &call);
	if (wplat_python_collect(cpu, user_mode(regs)))
		python_bytes = wplat_python_name(cpu);
	most = size + wplat_stack_plan(&plan, regs, cpu) + (in_call ? sizeof(call) : 0) +
	       python_bytes;
	/* The last quarter of the ring is for forks, execs and exits, which nothing can replace. */
	if (wplat_cpu_room(cpu, cpu->ring.writer.size / 4) < most) {
		lose_sample(cpu, stamps);
		return;
	}
	sample = wplat_ring_cursor(&cpu->ring.writer);
	*sample = (struct wplat_record_sample){
		.pid = cpu->curr->pid,
		.tid = cpu->curr->tid,
		.nr_stamps = count,
		.cpu = smp_processor_id(),
	};
	for (unsigned int i = 0; i < count; i++)
		((struct wplat_stamp *)(sample + 1))[i] = stamps[i];
	size += wplat_stack_write(&plan, sample, (void *)sample + size, &flags);
	if (in_call) {
		memcpy((void *)sample + size, &call, sizeof(call));
		size += sizeof(call);
		flags |= WPLAT_SAMPLE_CALL;
	}
	if (python_bytes) {
		wplat_python_write(cpu, (void *)sample + size);
		size += python_bytes;
		flags |= WPLAT_SAMPLE_PYTHON;
	}
	wplat_cpu_publish(cpu, &sample->header, WPLAT_RECORD_SAMPLE, flags, size);
}

/* Interrupts are off. As an NMI it can land anywhere, so it then waits for nothing. */
void wplat_sampler_take(struct wplat_recording *rec, struct pt_regs *regs)
{
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);

	if (READ_ONCE(cpu->busy)) {
		wplat_recording_count_loss(rec, WPLAT_LOSS_NESTED);
		return;
	}
	wplat_cpu_enter(cpu);
	/* Between the switch probe and the switch itself, ->task is not yet current. */
	if (cpu->curr && cpu->curr->id && cpu->task == current)
		write_sample(cpu, regs);
	wplat_cpu_leave(cpu);
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct wplat_recording *rec = event->overflow_handler_context;

	/* The overflow that throttles an event is still delivered, and is the last until a tick. */
	if (event->hw.interrupts == THROTTLED)
		wplat_recording_count_loss(rec, WPLAT_LOSS_THROTTLE);
	if (!wplat_nmi_divert(rec, regs))
		wplat_sampler_take(rec, regs);
}

void wplat_sampler_start(struct wplat_recording *rec, unsigned int number)
{
	struct perf_event *event;

	if (!rec->sampler.attr.sample_period)
		return;
	event = perf_event_create_kernel_counter(&rec->sampler.attr, number, NULL, on_overflow,
						 rec);
	if (IS_ERR(event)) {
		WRITE_ONCE(rec->sampler.error, PTR_ERR(event));
		wplat_recording_count_loss(rec, WPLAT_LOSS_SAMPLER);
		return;
	}
	per_cpu_ptr(rec->cpus, number)->event = event;
}

/* On return no overflow callback is running. Unlike a release, this never takes a grace period. */
void wplat_sampler_disable(struct wplat_recording *rec, unsigned int number)
{
	struct perf_event *event = per_cpu_ptr(rec->cpus, number)->event;

	if (event)
		perf_event_disable(event);
}

void wplat_sampler_stop(struct wplat_recording *rec, unsigned int number)
{
	struct wplat_cpu *cpu = per_cpu_ptr(rec->cpus, number);

	if (cpu->event)
		perf_event_release_kernel(cpu->event);
	cpu->event = NULL;
}
