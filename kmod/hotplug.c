// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpuhotplug.h>

#include "events.h"
#include "hotplug.h"
#include "recording.h"

static enum cpuhp_state hotplug_state __ro_after_init;

/* Both callbacks run on CPU @number. Neither may keep it from coming or going. */
static int on_cpu_online(unsigned int number, struct hlist_node *node)
{
	struct wplat_recording *rec = container_of(node, struct wplat_recording, hotplug);
	bool wanted = cpumask_test_cpu(number, &rec->target.cpus);

	if (wanted)
		wplat_sampler_start(rec, number);
	local_irq_disable();
	wplat_cpu_set_counting(rec, wanted);
	if (READ_ONCE(rec->attached))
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
	wplat_cpu_set_counting(rec, false);
	local_irq_enable();
	wplat_sampler_stop(rec, number);
	irq_work_sync(&per_cpu_ptr(rec->cpus, number)->wake);
	return 0;
}

/* The switch probe must be live. Fails if the event cannot be made on some CPU. */
int wplat_hotplug_attach(struct wplat_recording *rec)
{
	int err = cpuhp_state_add_instance(hotplug_state, &rec->hotplug);

	if (err)
		return err;
	WRITE_ONCE(rec->attached, true);
	if (rec->sampler.attr.sample_period)
		wplat_nmi_attach(rec);
	err = READ_ONCE(rec->sampler.error);
	if (err)
		wplat_hotplug_detach(rec);
	return err;
}

/* On return every CPU has counted its task out, and no overflow callback is running. */
void wplat_hotplug_detach(struct wplat_recording *rec)
{
	wplat_nmi_detach(rec);
	cpuhp_state_remove_instance(hotplug_state, &rec->hotplug);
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
