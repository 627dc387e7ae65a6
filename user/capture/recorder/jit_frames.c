// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/jit_frames.h"
#include "symbols/jit.h"

struct jit_process {
	struct jit_map map;
	struct map symbols;  /* by address */
	struct map frames;   /* by address */
	struct map nameless; /* addresses that it may yet list, by symbol */
};

struct jit_frames {
	struct writer *writer;
	bool live;
	u32 dso;
	struct map processes; /* by pid */
};

struct jit_frames *jit_frames_create(struct writer *writer, bool live)
{
	struct jit_frames *frames = xnew(struct jit_frames);

	*frames = (struct jit_frames){ .writer = writer, .live = live };
	return frames;
}

static void forget_written(struct jit_process *process)
{
	map_deinit(&process->symbols);
	map_deinit(&process->frames);
	map_deinit(&process->nameless);
}

static void process_destroy(struct jit_process *process)
{
	forget_written(process);
	jit_map_deinit(&process->map);
	free(process);
}

void jit_frames_destroy(struct jit_frames *frames)
{
	map_for_each(slot, &frames->processes)
		process_destroy(map_slot_pointer(slot));
	map_deinit(&frames->processes);
	free(frames);
}

static void refresh(struct jit_frames *frames, struct jit_process *process, u64 time, bool force)
{
	struct map still_nameless = {};

	if (!jit_map_refresh(&process->map, time, force))
		return;
	/* Any address may now hold other code. */
	map_deinit(&process->symbols);
	map_deinit(&process->frames);
	map_for_each(slot, &process->nameless) {
		u64 start;
		const char *name = jit_map_find(&process->map, slot->value, &start);

		if (name) {
			writer_name_symbol(frames->writer, slot->key, name);
			continue;
		}
		map_set(&still_nameless, slot->key, slot->value);
		map_set(&process->symbols, slot->value, slot->key);
	}
	map_deinit(&process->nameless);
	process->nameless = still_nameless;
}

static u32 write_frame(struct jit_frames *frames, struct jit_process *process, u64 address)
{
	struct writer *writer = frames->writer;
	u64 start = address;
	const char *name = jit_map_find(&process->map, address, &start);
	u32 symbol = map_get(&process->symbols, start);

	if (!frames->dso)
		frames->dso = writer_dso(
			writer, &(struct dso){ writer_string(writer, "[jit]"), 0, DSO_GENERATED });
	if (!symbol)
		symbol = writer_symbol(
			writer,
			&(struct symbol){ frames->dso, writer_string(writer, name ?: ""), start });
	map_set(&process->symbols, start, symbol);
	if (!name)
		map_set(&process->nameless, symbol, address);
	return writer_frame(writer, &(struct frame){ .symbol = symbol, .offset = address - start });
}

struct frame_run jit_frames_at(struct jit_frames *frames, u32 pid, u64 address, u64 time)
{
	struct jit_process *process = map_get_pointer(&frames->processes, pid);

	if (!process) {
		process = xnew(struct jit_process);
		jit_map_init(&process->map, pid, frames->live);
		map_set_pointer(&frames->processes, pid, process);
	}
	refresh(frames, process, time, false);
	if (!map_get(&process->frames, address))
		map_set(&process->frames, address, write_frame(frames, process, address));
	return (struct frame_run){ map_get(&process->frames, address), 1 };
}

void jit_frames_end_program(struct jit_frames *frames, u32 pid)
{
	struct jit_process *process = map_get_pointer(&frames->processes, pid);

	if (!process)
		return;
	refresh(frames, process, 0, true);
	process_destroy(process);
	map_set(&frames->processes, pid, 0);
}

void jit_frames_finish(struct jit_frames *frames)
{
	map_for_each(slot, &frames->processes)
		refresh(frames, map_slot_pointer(slot), 0, true);
}

void jit_frames_rotate(struct jit_frames *frames, struct writer *writer)
{
	jit_frames_finish(frames);
	map_for_each(slot, &frames->processes)
		forget_written(map_slot_pointer(slot));
	frames->writer = writer;
	frames->dso = 0;
}
