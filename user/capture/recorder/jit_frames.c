// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/java_frames.h"
#include "capture/recorder/jit_frames.h"
#include "capture/recorder/listed_frames.h"
#include "symbols/jit/names.h"
#include "symbols/jit/v8_frame.h"
#include "symbols/jvm/attach.h"
#include "symbols/jvm/jvm.h"
#include "symbols/unwind.h"
#include "util/proc.h"
#include "util/proc_memory.h"

/* A JVM is asked for its map this often at first, then ever less, and for a twentieth of the time. */
#define LEAST_ASKING_NS (NS_PER_S / 2)
#define MOST_ASKING_NS (8 * NS_PER_S)
#define ASKING_RATIO 20
/* How early proc_read_start() may be. */
#define START_ERROR_NS (10 * NS_PER_MS)

/* A process from its fork or exec on, if it has been seen to have generated code. */
struct program {
	struct jit_process *process;
	struct listed_frames listed;
	bool sampled;
	bool is_jvm;
	bool memory_tried;
	struct java_frames *java; /* NULL if its memory is not read */
	bool ran_since_asked;
	u64 first_asked;
	u64 next_asking;
};

struct jit_frames {
	struct writer *writer;
	const struct spaces *spaces;
	const struct kernel_source *past;
	bool ask_jvms;
	u64 began;
	u32 dso;
	struct map programs;	     /* by pid */
	struct map forked;	     /* by pid: when, until it exits */
	struct unwind_helper helper; /* for the stack of the next two */
	struct program *walked;
	u64 walk_time;
};

struct jit_frames *jit_frames_create(struct writer *writer, const struct spaces *spaces,
				     bool ask_jvms, const struct kernel_source *past)
{
	struct jit_frames *frames = xnew(struct jit_frames);

	*frames = (struct jit_frames){ writer, spaces, past, ask_jvms, .began = clock_now() };
	return frames;
}

static void program_destroy(struct program *program)
{
	listed_frames_deinit(&program->listed);
	java_frames_destroy(program->java);
	jit_process_put(program->process);
	free(program);
}

void jit_frames_destroy(struct jit_frames *frames)
{
	map_for_each(slot, &frames->programs)
		program_destroy(map_slot_pointer(slot));
	map_deinit(&frames->programs);
	map_deinit(&frames->forked);
	free(frames);
}

static struct program *program_of(struct jit_frames *frames, u32 pid)
{
	struct program *program = map_get_pointer(&frames->programs, pid);

	if (program)
		return program;
	program = xnew(struct program);
	program->process = jit_process_create(pid, !frames->past);
	program->process->owner.started = map_get(&frames->forked, pid);
	program->process->dump.other_clock = frames->past && !frames->past->monotonic;
	map_set_pointer(&frames->programs, pid, program);
	return program;
}

static void ask_for_map(struct program *program)
{
	u64 began = clock_now(), pause, now;

	if (jvm_ask_for_map(program->process->owner.pid))
		jit_process_refresh(program->process, began, true);
	now = clock_now();
	program->first_asked = program->first_asked ?: began;
	pause = MIN(MAX((now - program->first_asked) / 2, LEAST_ASKING_NS), MOST_ASKING_NS);
	program->next_asking = now + MAX(pause, ASKING_RATIO * (now - began));
	program->ran_since_asked = false;
}

static void settle(struct jit_frames *frames, struct program *program, u64 time, bool last)
{
	if (!program->listed.provisional.count)
		return;
	if (program->ran_since_asked && (last || time >= program->next_asking))
		ask_for_map(program);
	jit_process_refresh(program->process, time, last);
	listed_frames_settle(&program->listed, program->process, frames->writer, last);
}

static void settle_all(struct jit_frames *frames, u64 time, bool last)
{
	map_for_each(slot, &frames->programs)
		settle(frames, map_slot_pointer(slot), time, last);
}

static void end_program(struct jit_frames *frames, u32 pid)
{
	struct program *program = map_get_pointer(&frames->programs, pid);

	if (!program)
		return;
	/* Its id may be another process's by now. */
	program->ran_since_asked = false;
	settle(frames, program, 0, true);
	program_destroy(program);
	map_set(&frames->programs, pid, 0);
}

static void take_mapping(struct jit_frames *frames, const struct record_map *map)
{
	const struct mapped_file *file = map->mapping.file;
	struct program *program;

	if (file->kind == FILE_ANONYMOUS) {
		program_of(frames, map->pid);
	} else if (jitdump_is_named(file->path)) {
		jit_process_set_dump(program_of(frames, map->pid)->process, file->path);
	} else if (!frames->past && jvm_is_library(file->path)) {
		program = program_of(frames, map->pid);
		program->is_jvm = true;
		/* A JVM's map shows one moment, which may be long ago. */
		program->process->map.outdated_before = frames->began;
	}
}

/* The engines report a fork of the address space, which has no time, and the process's own. */
static void take_fork(struct jit_frames *frames, u32 pid, u64 time)
{
	struct program *program = map_get_pointer(&frames->programs, pid);

	map_set(&frames->forked, pid, time);
	if (program && !program->sampled)
		program->process->owner.started = program->process->forked = time;
}

static void take_space_fork(struct jit_frames *frames, const struct record_space *fork)
{
	struct program *parent = map_get_pointer(&frames->programs, fork->parent_pid);

	end_program(frames, fork->pid);
	if (parent)
		jit_process_inherit(program_of(frames, fork->pid)->process, parent->process,
				    map_get(&frames->forked, fork->pid) ?: clock_now());
}

/* Its files are complete now, and may soon be removed. A few samples may yet follow. */
static void take_exit(struct jit_frames *frames, u32 pid)
{
	struct program *program = map_get_pointer(&frames->programs, pid);

	map_set(&frames->forked, pid, 0);
	if (program && program->listed.all.count)
		jit_process_refresh(program->process, 0, true);
}

void jit_frames_take(struct jit_frames *frames, const struct wplat_record *record)
{
	const struct wplat_record_fork *fork = (const void *)record;
	const struct wplat_record_exit *exit = (const void *)record;
	const struct record_space *space = (const void *)record;

	if (record->type == RECORD_MAP)
		take_mapping(frames, (const void *)record);
	else if (record->type == RECORD_SPACE_FORK)
		take_space_fork(frames, space);
	else if (record->type == RECORD_SPACE_DROP)
		end_program(frames, space->pid);
	else if (record->type == WPLAT_RECORD_FORK && fork->pid == fork->tid)
		take_fork(frames, fork->pid, record->time);
	else if (record->type == WPLAT_RECORD_EXIT && record->flags & WPLAT_EXIT_PROCESS)
		take_exit(frames, exit->pid);
	else if (record->type == WPLAT_RECORD_CHECKPOINT)
		settle_all(frames, record->time, record->flags & WPLAT_CHECKPOINT_FINAL);
}

static void date_start(const struct jit_frames *frames, struct jit_owner *owner)
{
	if (!frames->past && !owner->started)
		owner->started = proc_read_start(owner->pid) ?: frames->began;
}

/* A fork from before the recording shows in code at the same randomised address as the parent's. */
static void find_earlier_fork(struct jit_frames *frames, struct jit_process *process, u64 address)
{
	const struct space *space = spaces_get(frames->spaces, process->owner.pid);
	const struct mapping *own = space_find(space, address);
	auto_free char *maps = NULL, *line = NULL;
	struct proc_status status;

	if (!own || process->owner.started >= frames->began ||
	    !proc_read_status(process->owner.pid, &status))
		return;
	maps = proc_read_maps(status.parent);
	line = xformat("\n%08llx-", own->start);
	if (maps && strstr(maps, line))
		jit_process_inherit(process, program_of(frames, status.parent)->process,
				    process->owner.started + START_ERROR_NS);
}

static void take_first_sample(struct jit_frames *frames, struct program *program, u64 address)
{
	struct jit_process *process = program->process;

	program->sampled = true;
	date_start(frames, &process->owner);
	if (!frames->past && !process->parent)
		find_earlier_fork(frames, process, address);
	while ((process = process->parent))
		date_start(frames, &process->owner);
}

/* The first sample in generated code shows that the JVM has set up its code cache. */
static struct java_frames *java_of(struct jit_frames *frames, struct program *program)
{
	u32 pid = program->process->owner.pid;

	if (frames->ask_jvms && program->is_jvm && !program->memory_tried)
		program->java = java_frames_create(pid, spaces_get(frames->spaces, pid));
	program->memory_tried = program->is_jvm;
	return program->java;
}

/* The unwinder needs help only if the word on top of the stack looks like a return address. */
static bool step_from_v8(struct jit_frames *frames, struct machine *machine)
{
	struct jit_process *process = frames->walked->process;
	u64 pc = machine->regs[ARCH_REG_PC], top;
	struct jit_place place;

	if (frames->past || !machine_read(machine, machine->regs[ARCH_REG_SP], &top) ||
	    !space_find(spaces_get(frames->spaces, process->owner.pid), top))
		return false;
	if (frames->walked->sampled)
		jit_process_refresh(process, frames->walk_time, false);
	place = jit_process_find(process, pc, frames->walk_time);
	return place.id && jit_name_is_javascript(place.name) &&
	       v8_frame_unwind(machine, process->owner.pid, place.start);
}

static bool step(struct unwind_helper *helper, struct machine *machine, bool exact)
{
	struct jit_frames *frames = container_of(helper, struct jit_frames, helper);
	struct java_frames *java = java_of(frames, frames->walked);

	if (java)
		return java_frames_step(java, machine, exact, frames->walk_time);
	return exact && step_from_v8(frames, machine);
}

struct unwind_helper *jit_frames_begin_walk(struct jit_frames *frames, u32 pid, u64 time)
{
	frames->walked = map_get_pointer(&frames->programs, pid);
	if (!frames->walked)
		return NULL;
	if (frames->walked->java)
		java_frames_begin_walk(frames->walked->java);
	frames->walk_time = time;
	frames->helper.step = step;
	return &frames->helper;
}

struct frame_run jit_frames_at(struct jit_frames *frames, u32 pid, u64 address, u64 time)
{
	struct program *program = program_of(frames, pid);
	struct java_frames *java = java_of(frames, program);
	struct writer *writer = frames->writer;
	struct frame_run run = {};

	if (!frames->dso)
		frames->dso = writer_dso(
			writer, &(struct dso){ writer_string(writer, "[jit]"), 0, DSO_GENERATED });
	if (!program->sampled) {
		take_first_sample(frames, program, address);
		jit_process_refresh(program->process, time, false);
	}
	if (java)
		run = java_frames_at(java, writer, frames->dso, address, time);
	if (run.count)
		return run;
	program->ran_since_asked = frames->ask_jvms && program->is_jvm && !java;
	if (program->ran_since_asked && time >= program->next_asking)
		ask_for_map(program);
	jit_process_refresh(program->process, time, false);
	run.first = listed_frames_at(&program->listed, program->process, writer, frames->dso,
				     address, time);
	run.count = 1;
	return run;
}

void jit_frames_rotate(struct jit_frames *frames, struct writer *writer)
{
	map_for_each(slot, &frames->programs) {
		struct program *program = map_slot_pointer(slot);

		program->ran_since_asked &= clock_now() >= program->next_asking;
		settle(frames, program, 0, true);
		listed_frames_deinit(&program->listed);
		if (program->java)
			java_frames_forget_written(program->java);
	}
	frames->writer = writer;
	frames->dso = 0;
}
