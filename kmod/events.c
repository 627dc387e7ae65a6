// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>
#include <linux/nsproxy.h>
#include <linux/sched/signal.h>

#include "compat/arch.h"
#include "compat/compat.h"
#include "events.h"
#include "recording.h"

/* Returns room for @size bytes, to be followed by event_end(), or counts the loss. */
static void *event_begin(struct wplat_recording *rec, size_t size)
{
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);

	wplat_cpu_enter(cpu);
	if (wplat_cpu_room(cpu, 0) >= size)
		return wplat_ring_cursor(&cpu->ring.writer);
	wplat_cpu_leave(cpu);
	wplat_recording_count_loss(rec, WPLAT_LOSS_EVENT);
	return NULL;
}

static void event_end(struct wplat_recording *rec, void *record, u16 type, u16 flags, size_t size)
{
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);

	wplat_cpu_publish(cpu, record, type, flags, size);
	wplat_cpu_leave(cpu);
}

void wplat_event_fork(struct wplat_recording *rec, struct task_struct *child)
{
	struct wplat_record_fork *record = event_begin(rec, sizeof(*record));

	if (!record)
		return;
	record->pid = task_tgid_nr_ns(child, rec->pid_ns);
	record->tid = task_pid_nr_ns(child, rec->pid_ns);
	record->parent_pid = task_tgid_nr_ns(current, rec->pid_ns);
	record->parent_tid = task_pid_nr_ns(current, rec->pid_ns);
	event_end(rec, record, WPLAT_RECORD_FORK, 0, sizeof(*record));
}

void wplat_event_rename(struct wplat_recording *rec, struct task_struct *task, const char *comm)
{
	struct wplat_record_rename *record = event_begin(rec, sizeof(*record));
	bool exec = task == current && current->in_execve;

	if (!record)
		return;
	record->pid = task_tgid_nr_ns(task, rec->pid_ns);
	record->tid = task_pid_nr_ns(task, rec->pid_ns);
	strscpy_pad(record->comm, comm, sizeof(record->comm));
	event_end(rec, record, WPLAT_RECORD_RENAME, exec ? WPLAT_RENAME_EXEC : 0, sizeof(*record));
}

static u32 pages_to_kib(unsigned long pages)
{
	return min_t(u64, (u64)pages << (PAGE_SHIFT - 10), U32_MAX);
}

void wplat_event_exec(struct wplat_recording *rec, const char *path)
{
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);
	const char *cwd = wplat_compat_cwd(cpu->cwd, sizeof(cpu->cwd));
	size_t cwd_bytes = IS_ERR(cwd) ? 0 : strlen(cwd);
	size_t path_bytes = strnlen(path, PATH_MAX);
	size_t wanted = 0, args_bytes;
	struct mm_struct *mm = current->mm;
	struct wplat_record_exec *record;
	u16 flags = 0;
	char *tail;

	if (!(rec->flags & WPLAT_F_NO_ARGS))
		wanted = mm->arg_end - mm->arg_start;
	args_bytes = min_t(size_t, WPLAT_MAX_ARGS_BYTES, cpu->ring.writer.size / 4);
	args_bytes = min(args_bytes, wanted);
	record = event_begin(rec, sizeof(*record) + path_bytes + args_bytes + cwd_bytes);
	if (!record)
		return;
	tail = memcpy(record + 1, path, path_bytes) + path_bytes;
	/* exec has just written these pages, so they are all but certain to be there. */
	if (!wplat_arch_read_user(tail, mm->arg_start, args_bytes))
		args_bytes = 0;
	if (cwd_bytes)
		memcpy(tail + args_bytes, cwd, cwd_bytes);
	*record = (struct wplat_record_exec){
		.pid = task_tgid_nr_ns(current, rec->pid_ns),
		.tid = task_pid_nr_ns(current, rec->pid_ns),
		.path_bytes = path_bytes,
		.args_bytes = args_bytes,
		.cwd_bytes = cwd_bytes,
		.old_rss_kib = pages_to_kib(current->signal->maxrss),
	};
	if (args_bytes < wanted)
		flags |= WPLAT_EXEC_ARGS_CUT;
	if (rec->files && current->nsproxy->mnt_ns != rec->mnt_ns)
		flags |= WPLAT_EXEC_OTHER_MOUNTS;
	event_end(rec, record, WPLAT_RECORD_EXEC, flags,
		  sizeof(*record) + path_bytes + args_bytes + cwd_bytes);
}

/*
 * Older kernels have dropped the mm by now. The last thread to exit has then left its peak in
 * ->maxrss, but so has each exec, for the mm that it replaced.
 */
static unsigned long peak_rss_pages(void)
{
	return current->mm ? get_mm_hiwater_rss(current->mm) : READ_ONCE(current->signal->maxrss);
}

void wplat_event_exit(struct wplat_recording *rec)
{
	struct wplat_record_exit *record = event_begin(rec, sizeof(*record));
	struct signal_struct *signal = current->signal;
	bool last = !atomic_read(&signal->live);

	if (!record)
		return;
	*record = (struct wplat_record_exit){
		.pid = task_tgid_nr_ns(current, rec->pid_ns),
		.tid = task_pid_nr_ns(current, rec->pid_ns),
		.status = READ_ONCE(signal->flags) & SIGNAL_GROUP_EXIT ? signal->group_exit_code :
									 current->exit_code,
		.max_rss_kib = last ? pages_to_kib(peak_rss_pages()) : 0,
	};
	event_end(rec, record, WPLAT_RECORD_EXIT, last ? WPLAT_EXIT_PROCESS : 0, sizeof(*record));
}

/* Like a sample, it leaves the last quarter of the ring to the records of tasks. */
void wplat_event_file(struct wplat_recording *rec, dev_t device, const char *path, u16 flags)
{
	struct wplat_cpu *cpu = this_cpu_ptr(rec->cpus);
	size_t path_bytes = strlen(path) + 1;
	struct wplat_record_file *record;

	wplat_cpu_enter(cpu);
	if (wplat_cpu_room(cpu, cpu->ring.writer.size / 4) < sizeof(*record) + path_bytes) {
		wplat_cpu_leave(cpu);
		wplat_recording_count_loss(rec, WPLAT_LOSS_FILE);
		return;
	}
	record = wplat_ring_cursor(&cpu->ring.writer);
	record->pid = task_tgid_nr_ns(current, rec->pid_ns);
	record->device = new_encode_dev(device);
	memcpy(record + 1, path, path_bytes);
	event_end(rec, record, WPLAT_RECORD_FILE, flags, sizeof(*record) + path_bytes);
}

void wplat_event_cgroup(struct wplat_recording *rec, struct cgroup *cgroup, const char *name)
{
	size_t name_bytes = strlen(name) + 1;
	struct wplat_record_cgroup *record = event_begin(rec, sizeof(*record) + name_bytes);

	if (!record)
		return;
	record->id = cgroup_id(cgroup);
	record->parent_id = cgroup_id(cgroup_parent(cgroup));
	memcpy(record + 1, name, name_bytes);
	event_end(rec, record, WPLAT_RECORD_CGROUP, 0, sizeof(*record) + name_bytes);
}

void wplat_event_cpu_online(struct wplat_recording *rec)
{
	struct wplat_record *record = event_begin(rec, sizeof(*record));

	if (record)
		event_end(rec, record, WPLAT_RECORD_CPU_ONLINE, 0, sizeof(*record));
}
