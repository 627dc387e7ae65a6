// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/moved_text.h"
#include "capture/base/sample_counts.h"
#include "capture/recorder/carried_infos.h"
#include "capture/recorder/carried_scopes.h"
#include "capture/recorder/open_waits.h"
#include "capture/recorder/delays.h"
#include "capture/recorder/hardware_entries.h"
#include "capture/recorder/jit_frames.h"
#include "capture/recorder/recorder.h"
#include "capture/recorder/rotation_state.h"
#include "capture/recorder/scope_names.h"
#include "capture/recorder/segmenter.h"
#include "capture/recorder/stacks.h"
#include "capture/recorder/tasks.h"
#include "capture/recorder/used_files.h"
#include "capture/recorder/waits.h"
#include "symbols/file_sweep.h"

/* A program that has not run for this long is parsed again when it next does. */
#define BINARY_PATIENCE (30 * NS_PER_S)
#define CACHE_LINE 64
#define PREFETCHED_BYTES 3072
/* A smaller one is still in the cache. */
#define LARGE_BATCH (2 << 20)

struct recorder {
	struct writer *writer;
	const struct target *target;
	bool live; /* the processes are on this machine, now */
	struct spaces spaces;
	struct stacks stacks;
	struct waits waits;
	struct open_waits open_waits;
	struct details details;
	struct spans spans;
	struct tasks tasks;
	struct used_files files;
	struct cgroup_names cgroups;
	struct scope_names scopes;
	struct map scopes_with_losses;
	struct rotation_state *rotation; /* NULL if there will be only one file */
	struct recorder_progress progress;
	struct sample_counts counts; /* of the next sample, if events are declared */
	struct hardware_entries hardware;
	u64 nr_file_samples; /* in this file, like the next */
	u64 nr_python_samples;
	u64 written_losses[NR_LOSS_CAUSES];

	/* What makes each file stand alone. Without a segmenter it stays empty. */
	struct segmenter *segmenter;
	struct file_table *mapped_files;
	struct carried_accounts accounts;
	struct carried_tasks processes;
	struct carried_scopes idle;
	struct carried_infos infos;
	u64 losses_before[NR_LOSS_CAUSES];
};

struct recorder *recorder_create(struct writer *writer, const struct capture_options *options,
				 const struct kernel_source *past)
{
	struct recorder *recorder = xnew(struct recorder);

	recorder->writer = writer;
	recorder->live = !past;
	recorder->target = &options->target;
	recorder->tasks =
		(struct tasks){ .writer = writer, .live = !past, .no_args = options->no_args };
	recorder->files.writer = writer;
	recorder->details = (struct details){ .writer = writer, .over_ns = options->span_over_ns };
	recorder->spans = (struct spans){ .options = options,
					  .details = &recorder->details,
					  .progress = recorder->progress.spans };
	stacks_init(&recorder->stacks, writer, options->stacks, past);
	recorder->stacks.frames.jit =
		jit_frames_create(writer, &recorder->spaces, options->runtimes, past);
	recorder->waits = (struct waits){ .stacks = &recorder->stacks,
					  .spaces = &recorder->spaces,
					  .details = &recorder->details,
					  .on_some_cpus = options->target.cpus.count,
					  .objects.writer = writer,
					  .threads.with_accounts = options->off_cpu };
	recorder->open_waits =
		(struct open_waits){ .target = recorder->target, .cgroups = &recorder->cgroups };
	cgroup_names_init(&recorder->cgroups, !past);
	recorder->scopes =
		(struct scope_names){ .target = recorder->target, .cgroups = &recorder->cgroups };
	if (options->in_intervals) {
		recorder->rotation = xnew(struct rotation_state);
		recorder->tasks.live = false;
	}
	return recorder;
}

void recorder_set_segmenter(struct recorder *recorder, struct segmenter *segmenter,
			    struct file_table *files)
{
	recorder->mapped_files = files;
	recorder->segmenter = segmenter;
	recorder->accounts = (struct carried_accounts){ .rotation = recorder->rotation,
							.split = recorder->target->split };
	recorder->tasks.live = true;
	recorder->tasks.carried = &recorder->processes;
	recorder->waits.carried = &recorder->accounts;
	recorder->waits.objects.with_keys = true;
	recorder->open_waits.in_segments = true;
}

void recorder_destroy(struct recorder *recorder)
{
	if (!recorder)
		return;
	spaces_deinit(&recorder->spaces);
	jit_frames_destroy(recorder->stacks.frames.jit);
	stacks_deinit(&recorder->stacks);
	hardware_entries_deinit(&recorder->hardware);
	waits_deinit(&recorder->waits);
	spans_deinit(&recorder->spans);
	details_deinit(&recorder->details);
	open_waits_forget_scopes(&recorder->open_waits);
	tasks_deinit(&recorder->tasks);
	used_files_deinit(&recorder->files);
	cgroup_names_deinit(&recorder->cgroups);
	scope_names_deinit(&recorder->scopes);
	map_deinit(&recorder->scopes_with_losses);
	if (recorder->rotation)
		rotation_state_deinit(recorder->rotation);
	free(recorder->rotation);
	carried_accounts_deinit(&recorder->accounts);
	carried_tasks_deinit(&recorder->processes);
	carried_scopes_deinit(&recorder->idle);
	carried_infos_deinit(&recorder->infos);
	free(recorder);
}

const struct recorder_progress *recorder_progress(const struct recorder *recorder)
{
	return &recorder->progress;
}

static void take_sample(struct recorder *recorder, const struct wplat_record_sample *record)
{
	const struct wplat_stamp *stamps = (const void *)(record + 1);
	u32 stack = recorder->hardware.stack ?:
					       stacks_intern(&recorder->stacks, record,
							     spaces_get(&recorder->spaces, record->pid));
	u32 syscall = waits_syscall_of(&recorder->waits, record);

	for (u32 i = 0; i < record->nr_stamps; i++) {
		const struct sample_counts *counts = &recorder->counts;
		struct sample sample = {
			.account = stamps[i].account,
			.time = record->header.time,
			.weight = { stamps[i].wall_ns, stamps[i].cpu_ns },
			.stack = stack,
			.parallelism = stamps[i].parallelism,
			.cpu = record->cpu,
			.syscall = syscall,
			.hardware = recorder->hardware.id,
		};

		if (counts->nr_counts)
			writer_event_sample(recorder->writer, &sample, counts->event,
					    counts->counts, counts->nr_counts);
		else
			details_add_sample(&recorder->details, record->tid, &sample);
	}
	recorder->progress.nr_samples++;
	recorder->nr_file_samples++;
	recorder->nr_python_samples += !!(record->header.flags & WPLAT_SAMPLE_PYTHON);
}

static void name_scope(struct recorder *recorder, u32 scope, const char *name)
{
	writer_scope(recorder->writer, scope, name);
	if (recorder->rotation)
		rotation_state_name_scope(recorder->rotation, scope, name);
}

static void take_scope(struct recorder *recorder, const struct wplat_record_scope *record)
{
	u64 began = record->began;

	if (record->header.flags & WPLAT_TOTALS_FIRST)
		name_scope(recorder, record->scope, scope_names_first(&recorder->scopes, record));
	if (recorder->rotation)
		began = rotation_state_take_scope(recorder->rotation, recorder->writer, record);
	writer_scope_time(recorder->writer, record->scope, began, record->header.time,
			  (const u64 *)(record + 1), record->nr_levels);
	writer_open_gap(recorder->writer, record->scope,
			MIN(record->open_gap_ns, record->header.time - began));
	if (recorder->waits.threads.with_accounts)
		open_waits_take_scope(&recorder->open_waits, record);
	if (!record->scope)
		recorder->progress.elapsed_ns = record->header.time - record->began;
}

static void label_account(struct recorder *recorder, const struct wplat_record_account *record)
{
	auto_free char *comm = xstrndup_text(record->comm, sizeof(record->comm));
	auto_free char *scope_name = scope_names_next(&recorder->scopes, record);
	struct account_label label = {
		.id = record->account,
		.opened = record->header.time,
		.scope = record->scope,
		.pid = record->pid,
		.tid = record->tid,
		.cpu = record->cpu,
	};

	label.comm = writer_string(recorder->writer, comm);
	label.cgroup = writer_string(recorder->writer,
				     cgroup_names_get(&recorder->cgroups, record->cgroup_id));
	writer_account(recorder->writer, &label);
	if (scope_name)
		name_scope(recorder, record->scope, scope_name);
	tasks_note_running(&recorder->tasks, record->pid, record->header.time);
}

static void take_unaccounted(struct recorder *recorder, u32 scope, struct weight gathered)
{
	if (!map_get(&recorder->scopes_with_losses, scope)) {
		u32 lost = writer_string(recorder->writer, "[lost]");

		writer_account(recorder->writer,
			       &(struct account_label){ .id = ACCOUNT_ID_LOST(scope),
							.scope = scope,
							.comm = lost,
							.cgroup = lost });
		map_set(&recorder->scopes_with_losses, scope, 1);
	}
	writer_account_time(recorder->writer, ACCOUNT_ID_LOST(scope), gathered, gathered);
}

static void take_account(struct recorder *recorder, const struct wplat_record_account *record)
{
	struct weight gathered = { record->wall_ns, record->cpu_ns };
	struct weight lost = { record->lost_wall_ns, record->lost_cpu_ns };
	bool needs_label = record->header.flags & WPLAT_TOTALS_FIRST;
	struct wplat_record_account part;

	recorder->progress.cpu_ns[recorder->target->split ? 0 : record->scope] += record->cpu_ns;
	if (!record->account) {
		take_unaccounted(recorder, record->scope, gathered);
		return;
	}
	if (recorder->segmenter) {
		part = *record;
		record = &part;
		needs_label = carried_accounts_take(&recorder->accounts, &part);
		lost = (struct weight){ part.lost_wall_ns, part.lost_cpu_ns };
	} else if (recorder->rotation) {
		/* Each file needs the label, and a reader keeps the first that it finds. */
		needs_label = true;
		lost = rotation_state_take_loss(recorder->rotation, record->account, lost);
	}
	if (needs_label)
		label_account(recorder, record);
	writer_account_time(recorder->writer, record->account, gathered, lost);
	writer_account_waits(recorder->writer, record->account, &record->waits);
}

static void write_losses(struct recorder *recorder, const struct wplat_record *checkpoint)
{
	u64 *losses = recorder->progress.losses;

	checkpoint_read_losses(checkpoint, losses);
	losses[LOSS_SLOW_FILE] += symfile_take_losses(SYMFILE_SLOW);
	losses[LOSS_NO_ROOM] += symfile_take_losses(SYMFILE_NO_ROOM);
	losses[LOSS_REFUSED_FILE] += symfile_take_losses(SYMFILE_REFUSED);
	losses[LOSS_LONG_JIT_MAP] += symfile_take_losses(SYMFILE_TOO_LONG);
	for (int cause = 0; cause < NR_LOSS_CAUSES; cause++) {
		u64 count = losses[cause] - recorder->losses_before[cause];

		if (count != recorder->written_losses[cause])
			writer_loss(recorder->writer, cause, count);
		recorder->written_losses[cause] = count;
	}
}

static void write_ending(struct recorder *recorder, const struct wplat_record *checkpoint)
{
	spans_end_file(&recorder->spans);
	open_waits_write(&recorder->open_waits, &recorder->waits.threads, recorder->writer);
	if (checkpoint_counts(checkpoint, WPLAT_LOSS_THROTTLE))
		writer_info(recorder->writer, "throttles", "counted");
	if (recorder->nr_python_samples)
		writer_info_number(
			recorder->writer, PYTHON_PERCENT_KEY,
			scale(100, recorder->nr_python_samples, recorder->nr_file_samples));
}

/* All that has an id in the old file is forgotten, which is what keeps a long session small. */
static void switch_writer(struct recorder *recorder, struct writer *writer)
{
	waits_rotate(&recorder->waits, writer);
	stacks_rotate(&recorder->stacks, writer);
	recorder->writer = recorder->details.writer = recorder->tasks.writer = writer;
	used_files_deinit(&recorder->files);
	recorder->files = (struct used_files){ .writer = writer };
	scope_names_deinit(&recorder->scopes);
	map_deinit(&recorder->scopes_with_losses);
	memset(recorder->written_losses, 0, sizeof(recorder->written_losses));
	recorder->nr_file_samples = recorder->nr_python_samples = 0;
	rotation_state_next_file(recorder->rotation);
	recorder->progress.nr_rotations++;
}

static void begin_segment(struct recorder *recorder, u64 time)
{
	switch_writer(recorder, recorder->segmenter->next(recorder->segmenter, time));
	memcpy(recorder->losses_before, recorder->progress.losses, sizeof(recorder->losses_before));
	file_table_unload_unmapped(recorder->mapped_files);
	recorder->accounts.cut = time;
	carried_infos_repeat(&recorder->infos, recorder->writer);
	carried_tasks_repeat(&recorder->processes, recorder->writer);
	waits_carry_sleeps(&recorder->waits);
}

static struct error *take_checkpoint(struct recorder *recorder, const struct wplat_record *record)
{
	struct segmenter *segmenter = recorder->segmenter;
	bool final = record->flags & WPLAT_CHECKPOINT_FINAL;
	bool ends_file = final || (segmenter && segmenter->is_due(segmenter, record->time));
	struct error *error;

	waits_checkpoint(&recorder->waits, record->time);
	spans_settle(&recorder->spans, record->time);
	if (ends_file)
		write_ending(recorder, record);
	/* Generated code gets its last names now, while the file is open. */
	if (ends_file && !final)
		jit_frames_rotate(recorder->stacks.frames.jit, recorder->writer);
	open_waits_forget_scopes(&recorder->open_waits);
	scope_names_end_checkpoint(&recorder->scopes);
	used_files_flush(&recorder->files);
	write_losses(recorder, record);
	frames_forget_unused(&recorder->stacks.frames,
			     MAX(clock_now(), BINARY_PATIENCE) - BINARY_PATIENCE);
	error = writer_commit(recorder->writer, ends_file);
	recorder->progress.bytes = writer_size(recorder->writer);
	if (!segmenter)
		return error;
	error = segmenter->committed(segmenter, record->time, ends_file, error);
	if (!error && ends_file && !final)
		begin_segment(recorder, record->time);
	carried_scopes_end_checkpoint(&recorder->idle);
	tasks_sweep(&recorder->tasks, record->time);
	carried_accounts_sweep(&recorder->accounts, record->time);
	cgroup_names_sweep(&recorder->cgroups, record->time);
	return error;
}

static struct error *take_rotation(struct recorder *recorder, const struct record_rotate *rotate)
{
	struct writer *previous = recorder->writer;

	waits_flush(&recorder->waits);
	spans_end_file(&recorder->spans);
	switch_writer(recorder, rotate->writer);
	tasks_deinit(&recorder->tasks);
	recorder->tasks = (struct tasks){ .writer = rotate->writer };
	return writer_commit(previous, true);
}

static void end_program(struct recorder *recorder, u32 pid)
{
	waits_end_program(&recorder->waits, pid);
}

static struct error *take_record(struct recorder *recorder, const struct wplat_record *record)
{
	const struct wplat_record_cgroup *cgroup = (const void *)record;
	const struct record_space *space = (const void *)record;
	const struct record_loss *loss = (const void *)record;
	const struct record_map *map = (const void *)record;
	const char *key = (const char *)(record + 1);

	threads_take(&recorder->waits.threads, record);
	if (record->type == WPLAT_RECORD_SAMPLE) {
		take_sample(recorder, (const void *)record);
		return NULL;
	}
	jit_frames_take(recorder->stacks.frames.jit, record);
	switch (record->type) {
	case RECORD_COUNTS:
		sample_counts_read(&recorder->counts, record);
		break;
	case RECORD_HARDWARE:
		hardware_entries_take(&recorder->hardware, &recorder->stacks.frames,
				      &recorder->spaces, (const void *)record);
		break;
	case WPLAT_RECORD_WAIT:
		waits_take(&recorder->waits, (const void *)record);
		break;
	case WPLAT_RECORD_SPAN:
		spans_take(&recorder->spans, (const void *)record);
		break;
	case RECORD_SPAN_COST:
		spans_take_cost(&recorder->spans, (const void *)record);
		break;
	case RECORD_SLEEPER:
		waits_take_sleeper(&recorder->waits, (const void *)record);
		break;
	case WPLAT_RECORD_PYTHON_CODE:
		python_frames_take_code(&recorder->stacks.python, recorder->writer,
					(const void *)record);
		break;
	case WPLAT_RECORD_DELAY:
		delays_write(&recorder->details, &recorder->cgroups, (const void *)record);
		break;
	case WPLAT_RECORD_CGROUP:
		cgroup_names_add(&recorder->cgroups, cgroup->id, cgroup->parent_id,
				 (const char *)(cgroup + 1));
		break;
	case WPLAT_RECORD_SCOPE:
		take_scope(recorder,
			   recorder->segmenter ?
				   carried_scopes_take(&recorder->idle, (const void *)record,
						       recorder->accounts.cut) :
				   (const void *)record);
		break;
	case WPLAT_RECORD_ACCOUNT:
		take_account(recorder, (const void *)record);
		break;
	case WPLAT_RECORD_CHECKPOINT:
		return take_checkpoint(recorder, record);
	case RECORD_ROTATE:
		return take_rotation(recorder, (const void *)record);
	case RECORD_MAP:
		moved_text_map(&recorder->spaces, map, recorder->live);
		break;
	case RECORD_SPACE_FORK:
		end_program(recorder, space->pid);
		spaces_fork(&recorder->spaces, space->pid, space->parent_pid);
		break;
	case RECORD_SPACE_DROP:
		end_program(recorder, space->pid);
		spaces_drop(&recorder->spaces, space->pid);
		break;
	case RECORD_INFO:
		writer_info(recorder->writer, key, key + strlen(key) + 1);
		if (recorder->segmenter)
			carried_infos_set(&recorder->infos, key, key + strlen(key) + 1);
		break;
	case RECORD_LOSS:
		recorder->progress.losses[loss->cause] += loss->count;
		break;
	default:
		tasks_take(&recorder->tasks, record);
		used_files_take(&recorder->files, record);
	}
	return NULL;
}

static void show_to_segmenter(struct recorder *recorder, const struct wplat_record *record)
{
	const struct wplat_record_scope *scope = (const void *)record;
	const struct wplat_record_wait *wait = (const void *)record;
	struct segmenter *segmenter = recorder->segmenter;
	const struct known_thread *thread;

	if (record->type == WPLAT_RECORD_SCOPE) {
		segmenter->observe(segmenter, record,
				   rotation_state_scope_name(recorder->rotation, scope->scope));
	} else if (record->type == WPLAT_RECORD_WAIT) {
		thread = threads_find(&recorder->waits.threads, wait->sample.tid);
		segmenter->observe(segmenter, record, thread ? thread->comm : "");
	} else if (record->type == WPLAT_RECORD_SPAN) {
		segmenter->observe(segmenter, record, "");
	}
}

/*
 * A walk reads one word of a frame to find the next, and would wait for each in turn. So the stack
 * of the record after next is fetched, and what is known of the address in the next.
 */
static void prefetch_following(struct recorder *recorder, const struct wplat_record *record,
			       const u8 *end)
{
	const struct wplat_record_sample *next = (const void *)((const u8 *)record + record->size);
	const u8 *after;

	if ((const u8 *)next == end)
		return;
	after = (const u8 *)next + next->header.size;
	if (next->header.type != WPLAT_RECORD_SAMPLE || !sample_regs(next) ||
	    end - after < PREFETCHED_BYTES)
		return;
	frames_prefetch(&recorder->stacks.frames, spaces_get(&recorder->spaces, next->pid),
			sample_regs(next)[ARCH_REG_PC]);
#pragma GCC unroll 64
	for (size_t at = 0; at < PREFETCHED_BYTES; at += CACHE_LINE)
		__builtin_prefetch(after + at);
}

struct error *recorder_take(struct recorder *recorder, const byte_vec *batch)
{
	struct error *error = NULL;

	batch_for_each(record, batch) {
		if (batch->count >= LARGE_BATCH)
			prefetch_following(recorder, record, batch->at + batch->count);
		error = take_record(recorder, record);
		if (error)
			break;
		if (recorder->segmenter)
			show_to_segmenter(recorder, record);
		if (recorder->details.over_ns && record->time && spans_are_full(&recorder->spans)) {
			waits_flush(&recorder->waits);
			spans_settle(&recorder->spans, record->time);
		}
	}
	return error;
}
