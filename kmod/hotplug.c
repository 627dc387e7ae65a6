// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>

#include "delay.h"
#include "events.h"
#include "hotplug.h"
#include "recording.h"
#include "sampler.h"
#include "switch.h"

static enum cpuhp_state hotplug_state __ro_after_init;

static void count_in(void *rec)
{
	wplat_delay_note_current(rec, current->comm);
	wplat_switch_set_counting(rec, true);
}

static void count_out(void *rec)
{
	wplat_switch_set_counting(rec, false);
}

/*
 * Both callbacks run on CPU @number, under the hotplug lock, and only when it really comes or goes.
 * Neither may keep it from doing so.
 */
static int on_cpu_online(unsigned int number, struct hlist_node *node)
{
	struct wplat_recording *rec = container_of(node, struct wplat_recording, hotplug);
	bool wanted = cpumask_test_cpu(number, &rec->target.cpus);

	if (!rec->attached)
		return 0;
	if (wanted)
		wplat_sampler_start(rec, number);
	local_irq_disable();
	wplat_switch_set_counting(rec, wanted);
	wplat_event_cpu_online(rec);
	local_irq_enable();
	return 0;
}

/*
 * Tracepoints are silent on a CPU that is marked offline, and it makes its last switch after that.
 * If it still counted then, the thread that took it down would seem to run until it came back.
 */
static int on_cpu_offline(unsigned int number, struct hlist_node *node)
{
	struct wplat_recording *rec = container_of(node, struct wplat_recording, hotplug);

	local_irq_disable();
	count_out(rec);
	local_irq_enable();
	wplat_sampler_stop(rec, number);
	return 0;
}

/*
 * The switch probe must be live. Fails if the event cannot be made on some CPU.
 *
 * The hotplug core would run the callback in each CPU's own thread, which a real-time task can keep
 * off that CPU for ever. So the CPUs that are already up are reached by interrupt, here and in
 * wplat_hotplug_detach(). The instance cannot be added under the hotplug lock, so ->attached says
 * whether a CPU that comes up is the callback's to bring in.
 */
int wplat_hotplug_attach(struct wplat_recording *rec)
{
	int err = cpuhp_state_add_instance_nocalls(hotplug_state, &rec->hotplug);
	unsigned int number;

	if (err)
		return err;
	cpus_read_lock();
	rec->attached = true;
	/* One that is online and not active is half way down, and may be past our callback. */
	for_each_cpu_and(number, &rec->target.cpus, cpu_active_mask) {
		wplat_sampler_start(rec, number);
		smp_call_function_single(number, count_in, rec, true);
	}
	err = READ_ONCE(rec->sampler.error);
	cpus_read_unlock();
	if (err)
		wplat_hotplug_detach(rec);
	else if (rec->sampler.attr.sample_period)
		wplat_nmi_attach(rec, wplat_sampler_take);
	return err;
}

/* On return every CPU has counted its task out, and has written its last sample and wait. */
void wplat_hotplug_detach(struct wplat_recording *rec)
{
	unsigned int number;

	wplat_nmi_detach(rec);
	cpus_read_lock();
	rec->attached = false;
	on_each_cpu_mask(&rec->target.cpus, count_out, rec, true);
	for_each_cpu_and(number, &rec->target.cpus, cpu_online_mask) {
		wplat_sampler_disable(rec, number);
		irq_work_sync(&per_cpu_ptr(rec->cpus, number)->wait.work);
	}
	cpus_read_unlock();
	cpuhp_state_remove_instance_nocalls(hotplug_state, &rec->hotplug);
}

int __init wplat_hotplug_register(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "wplat:online", on_cpu_online,
					    on_cpu_offline);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void wplat_hotplug_unregister(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
