// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpuhotplug.h>

#include "events.h"
#include "recording.h"
#include "stack.h"

static enum cpuhp_state hotplug_state __ro_after_init;

static bool read_scope(struct wplat_scope *scope, struct wplat_reading *reading)
{
	if (wplat_scope_try_read(scope, reading))
		return true;
	if (in_nmi())
		return false;
	wplat_scope_step(scope, 0, reading);
	return true;
}

/* Settles the seated accounts and notes each scope's n. The carries stay where they are. */
static bool settle_seated(struct wplat_cpu *cpu, struct wplat_stamp *stamps, unsigned int *count)
{
	struct wplat_reading reading;

	for (struct wplat_account *account = cpu->seated; account; account = account->next) {
		if (!read_scope(account->scope, &reading))
			return false;
		wplat_tab_settle(&account->tab, &account->scope->ledger, &reading);
		stamps[(*count)++] = (struct wplat_stamp){
			.account = account->id,
			.parallelism = reading.running,
		};
	}
	return true;
}

static void take_carries(struct wplat_cpu *cpu, struct wplat_stamp *stamp, bool lost)
{
	for (struct wplat_account *account = cpu->seated; account; account = account->next) {
		wplat_times_take(&account->tab.carry, &stamp->wall_ns, &stamp->cpu_ns);
		if (lost) {
			WRITE_ONCE(account->lost_wall_ns, account->lost_wall_ns + stamp->wall_ns);
			WRITE_ONCE(account->lost_cpu_ns, account->lost_cpu_ns + stamp->cpu_ns);
		}
		stamp++;
	}
}

static void write_sample(struct wplat_cpu *cpu, struct pt_regs *regs)
{
	struct wplat_stamp stamps[WPLAT_MAX_NESTING];
	struct wplat_recording *rec = cpu->rec;
	struct wplat_record_sample *sample;
	struct wplat_stack_plan plan;
	unsigned int count = 0;
	size_t size, most;
	bool fits;
	u16 flags;

	if (!settle_seated(cpu, stamps, &count)) {
		wplat_cpu_lose(rec, WPLAT_LOSS_NESTED);
		return;
	}
	/* Before the start and after the stop there is no time to carry. */
	if (!cpu->seated->tab.carry.cpu)
		return;
	size = sizeof(*sample) + count * sizeof(*stamps);
	most = size + wplat_stack_plan(&plan, regs, rec->flags, rec->sampler.stack_bytes);
	/* The last quarter of the ring is for forks, execs and exits, which nothing can replace. */
	fits = wplat_cpu_room(cpu, cpu->ring.writer.size / 4) >= most;
	take_carries(cpu, stamps, !fits);
	if (!fits) {
		wplat_cpu_lose(rec, WPLAT_LOSS_SAMPLE);
		return;
	}
	sample = wplat_ring_cursor(&cpu->ring.writer);
	*sample = (struct wplat_record_sample){
		.pid = cpu->seated->pid,
		.tid = cpu->seated->tid,
		.nr_stamps = count,
		.cpu = smp_processor_id(),
	};
	memcpy(sample + 1, stamps, count * sizeof(*stamps));
	size += wplat_stack_write(&plan, sample, (void *)sample + size, &flags);
	wplat_cpu_publish(cpu, &sample->header, WPLAT_RECORD_SAMPLE, flags, size);
}

/* Interrupts are off. As an NMI it can land anywhere, so it then waits for nothing. */
void wplat_sampler_take(struct wplat_recording *rec, struct pt_regs *regs)
{
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);

	if (READ_ONCE(cpu->busy)) {
		wplat_cpu_lose(rec, WPLAT_LOSS_NESTED);
		return;
	}
	wplat_cpu_enter(cpu);
	/* Between the switch probe and the switch itself, the seated task is not yet current. */
	if (cpu->seated && cpu->seated->id && cpu->task == current)
		write_sample(cpu, regs);
	wplat_cpu_leave(cpu);
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct wplat_recording *rec = event->overflow_handler_context;

	if (!wplat_nmi_divert(rec, regs))
		wplat_sampler_take(rec, regs);
}

/* Runs on CPU @number. It must not keep a CPU from coming online. */
static int on_cpu_online(unsigned int number, struct hlist_node *node)
{
	struct wplat_recording *rec = container_of(node, struct wplat_recording, sampler.hotplug);
	struct perf_event *event = NULL;
	unsigned long irq;

	if (cpumask_test_cpu(number, &rec->target.cpus))
		event = perf_event_create_kernel_counter(&rec->sampler.attr, number, NULL,
							 on_overflow, rec);
	if (IS_ERR(event)) {
		WRITE_ONCE(rec->sampler.error, PTR_ERR(event));
		wplat_cpu_lose(rec, WPLAT_LOSS_SAMPLER);
	} else {
		per_cpu_ptr(rec->cpus, number)->event = event;
	}
	if (!READ_ONCE(rec->sampler.started))
		return 0;
	local_irq_save(irq);
	wplat_event_cpu_online(rec);
	local_irq_restore(irq);
	return 0;
}

static int on_cpu_offline(unsigned int number, struct hlist_node *node)
{
	struct wplat_recording *rec = container_of(node, struct wplat_recording, sampler.hotplug);
	struct wplat_cpu *cpu = per_cpu_ptr(rec->cpus, number);

	if (cpu->event)
		perf_event_release_kernel(cpu->event);
	cpu->event = NULL;
	return 0;
}

int wplat_sampler_start(struct wplat_recording *rec)
{
	int err;

	if (!rec->sampler.attr.sample_period)
		return 0;
	err = cpuhp_state_add_instance(hotplug_state, &rec->sampler.hotplug);
	if (err)
		return err;
	WRITE_ONCE(rec->sampler.started, true);
	wplat_nmi_attach(rec);
	err = READ_ONCE(rec->sampler.error);
	if (err)
		wplat_sampler_stop(rec);
	return err;
}

/* On return no overflow callback is running for @rec. */
void wplat_sampler_stop(struct wplat_recording *rec)
{
	if (!rec->sampler.started)
		return;
	wplat_nmi_detach(rec);
	cpuhp_state_remove_instance(hotplug_state, &rec->sampler.hotplug);
	rec->sampler.started = false;
}

int __init wplat_sampler_register(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "wplat:online", on_cpu_online,
					    on_cpu_offline);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void wplat_sampler_unregister(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
