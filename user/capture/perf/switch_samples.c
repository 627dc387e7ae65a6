// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/calls.h"
#include "capture/perf/sample.h"
#include "capture/perf/switch_samples.h"
#include "util/proc.h"

#define KEEP_DESCRIPTORS_NS (10 * NS_PER_S)

struct switch_sample {
	byte_vec sample; /* a record with no stamps and no copy of the stack, or nothing */
	byte_vec stack;
	struct wplat_call call;
	char *name;
	bool in_iowait;
	u64 named_from; /* the object is right only if the wait lasted until then */
};

static void add_descriptor(struct switch_samples *samples, const struct perf_record *record, int fd,
			   struct switch_sample *kept)
{
	const struct descriptor *descriptor =
		descriptors_get(&samples->descriptors, record->pid, record->tid, fd, record->time);
	struct wplat_call *call = &kept->call;

	if (!descriptor) {
		*call = (struct wplat_call){ .syscall = call->syscall };
		return;
	}
	call_set_object(call, descriptor->object, descriptor->id);
	kept->name = descriptor->name ? xformat("%s", descriptor->name) : NULL;
	kept->named_from = descriptor_sure_from(descriptor);
}

static void add_call(struct switch_samples *samples, const struct perf_record *record,
		     struct switch_sample *kept)
{
	static const u8 arg_regs[SYSCALL_NR_ARGS] = SYSCALL_ARG_REGS;
	struct proc_status status;
	u64 args[SYSCALL_NR_ARGS];
	int fd;

	for (int i = 0; i < SYSCALL_NR_ARGS; i++)
		args[i] = perf_sample_reg(record, arg_regs[i]);
	fd = call_decode(&kept->call, kernel_sites_call(&samples->sites, record), args);
	if (fd >= 0)
		add_descriptor(samples, record, fd, kept);
	/* A pid from another namespace means nothing here. */
	else if (kept->call.object == WPLAT_OBJECT_CHILD && kept->call.id &&
		 proc_read_status(record->pid, &status) && status.own_tgid != status.tgid)
		kept->call.id = 0;
}

void switch_samples_take(struct switch_samples *samples, const struct perf_record *record)
{
	struct switch_sample *kept = map_get_pointer(&samples->by_tid, record->tid);
	struct perf_record bare = *record;

	if (!kept) {
		kept = xnew(struct switch_sample);
		map_set_pointer(&samples->by_tid, record->tid, kept);
	}
	if (!record->callchain.left) {
		kept->stack.count = 0;
		if (record->user_stack.left)
			bytes_append(&kept->stack, record->user_stack.at,
				     record->user_stack.left & ~7UL);
		return;
	}
	free(kept->name);
	*kept = (struct switch_sample){ .sample = kept->sample,
					.stack = kept->stack,
					.call.syscall = WPLAT_SYSCALL_NONE };
	kept->in_iowait = kernel_sites_marks(&samples->sites, record) & MARK_IOWAIT;
	if (samples->past)
		kept->call.syscall = kernel_sites_call(&samples->sites, record);
	else if (record->regs_mask)
		add_call(samples, record, kept);
	if (!samples->with_regs)
		bare.regs_mask = 0;
	kept->sample.count = 0;
	perf_sample_add(&kept->sample, &bare, &(struct wplat_stamp){}, 0);
}

void switch_samples_take_whole(struct switch_samples *samples, const struct perf_record *record)
{
	struct perf_record only_stack = *record;

	only_stack.callchain.left = 0;
	switch_samples_take(samples, &only_stack);
	switch_samples_take(samples, record);
}

bool switch_samples_in_iowait(const struct switch_samples *samples, u32 tid)
{
	const struct switch_sample *kept = map_get_pointer(&samples->by_tid, tid);

	return kept && kept->in_iowait;
}

void switch_samples_append(struct switch_samples *samples, byte_vec *batch, size_t start)
{
	struct wplat_record_wait *wait = (void *)(batch->at + start);
	const struct switch_sample *kept = map_get_pointer(&samples->by_tid, wait->sample.tid);
	const struct wplat_record_sample *sample = kept ? (const void *)kept->sample.at : NULL;
	struct wplat_call call;
	size_t name_size;

	if (!sample)
		return;
	call = kept->named_from <= wait->resumed ?
		       kept->call :
		       (struct wplat_call){ .syscall = kept->call.syscall };
	name_size = call.object && kept->name ? strlen(kept->name) : 0;
	wait->sample.header.flags = sample->header.flags | WPLAT_SAMPLE_CALL;
	wait->sample.nr_kernel = sample->nr_kernel;
	wait->sample.nr_user = sample->nr_user;
	wait->sample.nr_regs = sample->nr_regs;
	wait->sample.stack_bytes = sample->nr_regs ? kept->stack.count : 0;
	bytes_append(batch, sample + 1, kept->sample.count - sizeof(*sample));
	if (sample->nr_regs && kept->stack.count)
		bytes_append(batch, kept->stack.at, kept->stack.count);
	bytes_append(batch, &call, sizeof(call));
	strncpy((char *)vec_extend(batch, roundup(name_size + 1, 8)), name_size ? kept->name : "",
		roundup(name_size + 1, 8));
	((struct wplat_record *)(batch->at + start))->size = batch->count - start;
}

void switch_samples_drop(struct switch_samples *samples, u32 tid)
{
	struct switch_sample *kept = map_get_pointer(&samples->by_tid, tid);

	if (!kept)
		return;
	vec_deinit(&kept->sample);
	vec_deinit(&kept->stack);
	free(kept->name);
	free(kept);
	map_set(&samples->by_tid, tid, 0);
}

void switch_samples_sweep(struct switch_samples *samples, const struct map *threads, u64 now)
{
	u32_vec gone = {};

	map_for_each(slot, &samples->by_tid)
		if (!map_get(threads, slot->key))
			*vec_push(&gone) = slot->key;
	vec_for_each(tid, &gone)
		switch_samples_drop(samples, *tid);
	vec_deinit(&gone);
	descriptors_sweep(&samples->descriptors, now - MIN(now, KEEP_DESCRIPTORS_NS));
}

void switch_samples_deinit(struct switch_samples *samples)
{
	switch_samples_sweep(samples, &(struct map){}, 0);
	map_deinit(&samples->by_tid);
	descriptors_deinit(&samples->descriptors);
	kernel_sites_deinit(&samples->sites);
}
