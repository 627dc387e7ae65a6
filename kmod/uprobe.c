// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel asks a filter whether a process gets a breakpoint: when the probe is registered, and
 * when the file is mapped. A child inherits its parent's. That leaves out a process that joins the
 * target with the file already mapped. uprobe_apply() is not exported, so a worker has the kernel
 * ask again, by registering a second consumer at each place and taking it away.
 */
#include <linux/file.h>
#include <linux/slab.h>

#include "compat/uprobe.h"
#include "membership.h"
#include "recording.h"
#include "span.h"
#include "uprobe.h"

struct consumer {
	struct wplat_compat_uprobe uprobe;
	struct wplat_recording *rec;
};

/* One instruction, and its run of the set's probes. */
struct place {
	struct consumer lasting;
	struct consumer passing;
	const struct wplat_probe *probes;
	unsigned int nr_probes;
	u64 semaphore; /* of whichever of them has one */
};

/* What one command added. It outlasts its places' handlers, as the inode must. */
struct probe_set {
	struct list_head node;
	struct file *file;
	struct inode *inode;
	struct wplat_probe *probes;
	struct work_struct work;
	int error;
	unsigned int nr_places;
	unsigned int nr_registered;
	struct place places[];
};

struct wplat_uprobes {
	struct mutex mutex; /* covers the sets; taken under the recording's */
	struct list_head sets;
	struct work_struct reapply;
};

static int on_hit(WPLAT_COMPAT_UPROBE_PARAMS(consumer, regs))
{
	struct place *place = container_of(consumer, struct place, lasting.uprobe.consumer);

	wplat_spans_hit(place->lasting.rec, place->probes, place->nr_probes, regs);
	return 0;
}

static int ignore_hit(WPLAT_COMPAT_UPROBE_PARAMS(consumer, regs))
{
	return 0;
}

static bool filter(WPLAT_COMPAT_UPROBE_FILTER_PARAMS(consumer, mm))
{
	struct wplat_recording *rec = container_of(consumer, struct consumer, uprobe.consumer)->rec;
	struct task_struct *owner;
	bool wanted;

	rcu_read_lock();
	owner = mm == current->mm ? current : wplat_compat_mm_owner(mm);
	wanted = !owner || wplat_membership_may_have_process(rec, owner);
	rcu_read_unlock();
	return wanted;
}

static int attach(struct probe_set *set, struct place *place, struct consumer *consumer)
{
	return wplat_compat_uprobe_register(&consumer->uprobe, set->inode, place->probes->offset,
					    place->semaphore);
}

static void detach(struct probe_set *set, struct place *place, struct consumer *consumer)
{
	wplat_compat_uprobe_unregister(&consumer->uprobe, set->inode, place->probes->offset);
	cond_resched();
}

static void reapply(struct work_struct *work)
{
	struct wplat_uprobes *uprobes = container_of(work, struct wplat_uprobes, reapply);
	struct probe_set *set;

	mutex_lock(&uprobes->mutex);
	list_for_each_entry(set, &uprobes->sets, node)
		for (struct place *place = set->places; place < set->places + set->nr_registered;
		     place++)
			if (!attach(set, place, &place->passing))
				detach(set, place, &place->passing);
	mutex_unlock(&uprobes->mutex);
	/* The next run reuses the consumers. */
	wplat_compat_uprobe_sync();
}

/* A process has joined the target. Any context but an NMI or the scheduler may call it. */
void wplat_uprobes_reapply(struct wplat_recording *rec)
{
	/* Pairs with create_uprobes(). */
	struct wplat_uprobes *uprobes = smp_load_acquire(&rec->uprobes);

	if (uprobes)
		queue_work(system_long_wq, &uprobes->reapply);
}

static int create_uprobes(struct wplat_recording *rec)
{
	struct wplat_uprobes *uprobes = kzalloc(sizeof(*uprobes), GFP_KERNEL_ACCOUNT);

	if (!uprobes)
		return -ENOMEM;
	mutex_init(&uprobes->mutex);
	INIT_LIST_HEAD(&uprobes->sets);
	INIT_WORK(&uprobes->reapply, reapply);
	/* Pairs with wplat_uprobes_reapply(). */
	smp_store_release(&rec->uprobes, uprobes);
	return 0;
}

static void set_add_probe(struct probe_set *set, struct wplat_recording *rec,
			  const struct wplat_probe *probe)
{
	struct place *place;

	if (!set->nr_places || probe->offset != probe[-1].offset) {
		place = &set->places[set->nr_places++];
		place->lasting = (struct consumer){ .uprobe.consumer.filter = filter, .rec = rec };
		place->passing = place->lasting;
		place->lasting.uprobe.consumer.handler = on_hit;
		place->passing.uprobe.consumer.handler = ignore_hit;
		place->probes = probe;
	}
	place = &set->places[set->nr_places - 1];
	place->semaphore = place->semaphore ?: probe->semaphore;
	place->nr_probes++;
}

static struct probe_set *set_create(struct wplat_recording *rec, struct file *file,
				    const struct wplat_probe *probes, unsigned int count)
{
	struct probe_set *set = kvzalloc(struct_size(set, places, count), GFP_KERNEL_ACCOUNT);

	if (!set)
		return NULL;
	set->probes = kvmalloc_array(count, sizeof(*probes), GFP_KERNEL_ACCOUNT);
	if (!set->probes) {
		kvfree(set);
		return NULL;
	}
	memcpy(set->probes, probes, count * sizeof(*probes));
	for (unsigned int i = 0; i < count; i++)
		set_add_probe(set, rec, &set->probes[i]);
	set->file = get_file(file);
	/* What a process maps through an overlayfs is the file in one of its layers. */
	set->inode = d_real_inode(file->f_path.dentry);
	return set;
}

static void set_free(struct probe_set *set)
{
	fput(set->file);
	kvfree(set->probes);
	kvfree(set);
}

static void unregister_set(struct work_struct *work)
{
	struct probe_set *set = container_of(work, struct probe_set, work);

	while (set->nr_registered) {
		struct place *place = &set->places[--set->nr_registered];

		detach(set, place, &place->lasting);
	}
}

static void register_set(struct work_struct *work)
{
	struct probe_set *set = container_of(work, struct probe_set, work);

	for (; set->nr_registered < set->nr_places; set->nr_registered++) {
		struct place *place = &set->places[set->nr_registered];

		set->error = attach(set, place, &place->lasting);
		if (set->error) {
			unregister_set(work);
			return;
		}
		cond_resched();
	}
}

/*
 * A task with SIGKILL pending cannot reach another's pages, and would leave its breakpoints there
 * for good. So a worker changes them, while the caller waits.
 */
static void run_in_worker(struct probe_set *set, work_func_t function)
{
	INIT_WORK(&set->work, function);
	queue_work(system_long_wq, &set->work);
	flush_work(&set->work);
}

/* @probes are in the order of their offsets. On failure none of them is left. */
int wplat_uprobes_add(struct wplat_recording *rec, struct file *file,
		      const struct wplat_probe *probes, unsigned int count)
{
	struct probe_set *set;
	int err;

	lockdep_assert_held(&rec->mutex);
	if (!rec->uprobes && create_uprobes(rec))
		return -ENOMEM;
	set = set_create(rec, file, probes, count);
	if (!set)
		return -ENOMEM;
	mutex_lock(&rec->uprobes->mutex);
	run_in_worker(set, register_set);
	err = set->error;
	if (!err)
		list_add_tail(&set->node, &rec->uprobes->sets);
	mutex_unlock(&rec->uprobes->mutex);
	if (err) {
		wplat_compat_uprobe_sync();
		set_free(set);
	}
	return err;
}

/* Takes every breakpoint out. It leaves the wait for running handlers to the end, once for all. */
void wplat_uprobes_remove(struct wplat_recording *rec)
{
	struct probe_set *set;

	if (!rec->uprobes)
		return;
	mutex_lock(&rec->uprobes->mutex);
	list_for_each_entry(set, &rec->uprobes->sets, node)
		run_in_worker(set, unregister_set);
	mutex_unlock(&rec->uprobes->mutex);
}

/* They have been removed, and no tracepoint's probe is left to queue the worker. */
void wplat_uprobes_destroy(struct wplat_recording *rec)
{
	struct probe_set *set, *next;

	if (!rec->uprobes)
		return;
	cancel_work_sync(&rec->uprobes->reapply);
	wplat_compat_uprobe_sync();
	list_for_each_entry_safe(set, next, &rec->uprobes->sets, node)
		set_free(set);
	mutex_destroy(&rec->uprobes->mutex);
	kfree(rec->uprobes);
}
