// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "compat/kprobe.h"
#include "kprobe.h"
#include "recording.h"
#include "span.h"

struct function {
	struct list_head node;
	struct wplat_recording *rec;
	struct kretprobe kretprobe;
	unsigned long misses_counted;
	unsigned int nr_probes;
	unsigned int nr_returns;
	struct wplat_probe probes[]; /* those on entry, then a return for each WPLAT_PROBE_CALL */
};

/* A result other than 0 leaves the return alone, as it is for every task outside the target. */
static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = wplat_compat_kretprobe(instance);
	struct function *function = container_of(kretprobe, struct function, kretprobe);

	return !kretprobe ||
	       !wplat_spans_hit(function->rec, function->probes, function->nr_probes, regs) ||
	       !function->nr_returns;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = wplat_compat_kretprobe(instance);
	struct function *function = container_of(kretprobe, struct function, kretprobe);

	if (kretprobe)
		wplat_spans_hit(function->rec, function->probes + function->nr_probes,
				function->nr_returns, regs);
	return 0;
}

/*
 * The kernel has its own list of what would crash it, and skips a probe within a probe. A hit calls
 * these itself, so each one would also count as a miss.
 */
static bool would_recurse(const char *symbol)
{
	return strstarts(symbol, "_raw_spin_") || strstarts(symbol, "irq_work_queue") ||
	       !strcmp(symbol, "ktime_get_mono_fast_ns");
}

/* Like perf, this keeps out of the functions that ftrace does, where it can tell. */
static bool is_safe(struct kprobe *kprobe)
{
	return !within_module((unsigned long)kprobe->addr, THIS_MODULE) &&
	       (!IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) || kprobe_ftrace(kprobe));
}

static int function_register(struct function *function, const char *symbol)
{
	struct kretprobe *kretprobe = &function->kretprobe;
	int err;

	kretprobe->kp.symbol_name = symbol;
	kretprobe->kp.flags = KPROBE_FLAG_DISABLED;
	kretprobe->entry_handler = on_entry;
	kretprobe->handler = on_return;
	kretprobe->maxactive = WPLAT_MAX_KERNEL_CALLS;
	err = register_kretprobe(kretprobe);
	if (err)
		return err;
	err = is_safe(&kretprobe->kp) ? enable_kretprobe(kretprobe) : -EDEADLK;
	if (err)
		unregister_kretprobe(kretprobe);
	return err;
}

static void function_free(struct function *function)
{
	kfree(function->kretprobe.kp.symbol_name);
	kvfree(function);
}

/* -EDEADLK if a probe there could run into itself. */
int wplat_kprobes_add(struct wplat_recording *rec, const char *symbol,
		      const struct wplat_probe *probes, unsigned int count)
{
	struct function *function;
	int err;

	lockdep_assert_held(&rec->mutex);
	if (would_recurse(symbol))
		return -EDEADLK;
	function = kvzalloc(struct_size(function, probes, 2 * count), GFP_KERNEL_ACCOUNT);
	if (!function)
		return -ENOMEM;
	function->rec = rec;
	function->nr_probes = count;
	for (unsigned int i = 0; i < count; i++) {
		function->probes[i] = probes[i];
		if (probes[i].role == WPLAT_PROBE_CALL)
			function->probes[count + function->nr_returns++] = (struct wplat_probe){
				.span = probes[i].span,
				.role = WPLAT_PROBE_RETURN,
			};
	}
	symbol = kstrdup(symbol, GFP_KERNEL_ACCOUNT);
	err = symbol ? function_register(function, symbol) : -ENOMEM;
	if (err)
		function_free(function);
	else
		list_add(&function->node, &rec->kprobes);
	return err;
}

/* The kernel does not say whose calls it missed, so some may have been outside the target. */
void wplat_kprobes_count_misses(struct wplat_recording *rec)
{
	struct function *function;

	lockdep_assert_held(&rec->mutex);
	list_for_each_entry(function, &rec->kprobes, node) {
		unsigned long misses = READ_ONCE(function->kretprobe.nmissed) +
				       READ_ONCE(function->kretprobe.kp.nmissed);

		this_cpu_add(rec->cpus->losses[WPLAT_LOSS_SPAN], misses - function->misses_counted);
		function->misses_counted = misses;
	}
}

/* No handler runs afterwards, even for a call that has yet to return. */
void wplat_kprobes_remove(struct wplat_recording *rec)
{
	struct function *function, *next;

	wplat_kprobes_count_misses(rec);
	list_for_each_entry_safe(function, next, &rec->kprobes, node) {
		unregister_kretprobe(&function->kretprobe);
		list_del(&function->node);
		function_free(function);
	}
}
