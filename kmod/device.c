// SPDX-License-Identifier: GPL-2.0-only
#include <linux/file.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>

#include "checkpoint.h"
#include "control.h"
#include "device.h"
#include "recording.h"

/* NULL before CREATE. Once set, it lasts as long as the file. */
struct wplat_recording *wplat_device_recording(struct file *file)
{
	/* Pairs with the cmpxchg() in wplat_device_bind(). */
	return smp_load_acquire(&file->private_data);
}

bool wplat_device_bind(struct file *file, struct wplat_recording *rec)
{
	return !cmpxchg(&file->private_data, NULL, rec);
}

static struct wplat_recording *configured_recording(struct file *file)
{
	struct wplat_recording *rec = wplat_device_recording(file);

	return rec && wplat_recording_state(rec) >= WPLAT_STATE_CONFIGURED ? rec : NULL;
}

/* An open file pins the module, so even that takes the right to record. */
static int device_open(struct inode *inode, struct file *file)
{
	if (!perfmon_capable())
		return -EPERM;
	file->private_data = NULL;
	return stream_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	if (file->private_data)
		wplat_control_destroy(file->private_data);
	return 0;
}

static ssize_t device_read(struct file *file, char __user *buffer, size_t size, loff_t *offset)
{
	struct wplat_recording *rec = configured_recording(file);
	ssize_t done;

	if (!rec)
		return -EINVAL;
	if (mutex_lock_killable(&rec->mutex))
		return -EINTR;
	done = wplat_checkpoint_read(rec, buffer, size);
	mutex_unlock(&rec->mutex);
	return done;
}

/* Takes no mutex: read() holds that while it faults, which takes the mmap lock that we hold. */
static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct wplat_recording *rec = configured_recording(file);
	unsigned long span, number;

	if (!rec)
		return -EINVAL;
	span = wplat_ring_span(rec->ring_pages);
	number = vma->vm_pgoff / span;
	if (vma->vm_pgoff % span || number >= nr_cpu_ids)
		return -EINVAL;
	if (!cpu_possible(number))
		return -ENODEV;
	return wplat_ring_mmap(&per_cpu_ptr(rec->cpus, number)->ring, vma);
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct wplat_recording *rec = configured_recording(file);
	unsigned int number;
	__poll_t events = 0;

	if (!rec)
		return EPOLLERR;
	wplat_wakeup_arm(&rec->wakeup, file, table);
	for_each_possible_cpu(number)
		if (wplat_ring_wants_reader(&per_cpu_ptr(rec->cpus, number)->ring))
			events |= EPOLLIN | EPOLLRDNORM;
	if (wplat_accounts_want_checkpoint(&rec->accounts))
		events |= EPOLLPRI;
	return events;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.mmap = device_mmap,
	.poll = device_poll,
};

/* Returns a reference to the file if it is one of ours, or NULL. */
struct file *wplat_device_get(unsigned int fd)
{
	struct file *file = fget(fd);

	if (!file || file->f_op == &device_operations)
		return file;
	fput(file);
	return NULL;
}

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = WPLAT_NAME,
	.fops = &device_operations,
	.mode = 0666, /* capabilities decide, not the owner of the node */
};

int __init wplat_device_register(void)
{
	return misc_register(&device);
}

void wplat_device_unregister(void)
{
	misc_deregister(&device);
}
