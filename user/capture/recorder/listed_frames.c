// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/listed_frames.h"
#include "symbols/jit/names.h"

/*
 * While a jitdump lags, the samples at one address share a frame for this long, or for half the
 * time that it has lagged. Those of a frame in whose time the code was replaced get no name.
 */
#define LEAST_SHARED_NS (50 * NS_PER_MS)

/* As strings in the recording. */
struct label {
	u32 function;
	u32 file;
	u32 line;
};

void listed_frames_deinit(struct listed_frames *frames)
{
	vec_deinit(&frames->all);
	map_deinit(&frames->by_address);
	map_deinit(&frames->symbols);
	vec_deinit(&frames->provisional);
}

static struct label write_label(struct writer *writer, const struct jit_place *place)
{
	struct jit_name name;
	struct label label;

	if (!place->id)
		return (struct label){};
	jit_name_init(&name, place->name);
	if (place->file)
		jit_name_set_line(&name, place->file, place->line);
	label = (struct label){ writer_string(writer, name.function),
				writer_string(writer, name.file ?: ""), name.line };
	jit_name_deinit(&name);
	return label;
}

static void write_frame(struct listed_frames *frames, struct listed_frame *frame,
			struct writer *writer, u32 dso, const struct jit_place *place)
{
	u64 start = place->certain ? place->start : frame->address;
	struct label label = write_label(writer, place);

	frame->symbol = place->certain ? map_get(&frames->symbols, place->id) : 0;
	if (!frame->symbol)
		frame->symbol =
			writer_symbol(writer, &(struct symbol){ dso, label.function, start });
	if (place->certain)
		map_set(&frames->symbols, place->id, frame->symbol);
	frame->frame = writer_frame(writer, &(struct frame){ frame->symbol, frame->address - start,
							     label.file, label.line, 0 });
}

static u64 closing_time(const struct listed_frames *frames, const struct jit_process *process,
			u64 time)
{
	u64 since = MAX(process->dump.latest, frames->all.at[0].first);

	if (!jitdump_lags(&process->dump, time))
		return JIT_FOREVER;
	return time + MAX(LEAST_SHARED_NS, (time - MIN(time, since)) / 2);
}

u32 listed_frames_at(struct listed_frames *frames, const struct jit_process *process,
		     struct writer *writer, u32 dso, u64 address, u64 time)
{
	size_t id = map_get(&frames->by_address, address);
	struct listed_frame *frame = id ? &frames->all.at[id - 1] : NULL;
	struct jit_place place;

	if (frame && frame->generation == process->generation && time < frame->expires) {
		frame->last = MAX(frame->last, time);
		return frame->frame;
	}
	place = jit_process_find(process, address, time);
	if (!frame || frame->code != place.id || frame->provisional == place.certain ||
	    time >= frame->closes) {
		frame = vec_push(&frames->all);
		*frame = (struct listed_frame){ address, place.id, time,
						.provisional = !place.certain };
		frame->closes = closing_time(frames, process, time);
		write_frame(frames, frame, writer, dso, &place);
		map_set(&frames->by_address, address, frames->all.count);
		if (frame->provisional)
			*vec_push(&frames->provisional) = frames->all.count - 1;
	}
	frame->last = MAX(frame->last, time);
	frame->generation = process->generation;
	frame->expires = MIN(place.expires, frame->closes);
	return frame->frame;
}

/* Returns whether that was final. */
static bool settle(struct listed_frame *frame, const struct jit_process *process,
		   struct writer *writer, bool last)
{
	struct jit_place early = jit_process_find(process, frame->address, frame->first);
	struct jit_place late = jit_process_find(process, frame->address, frame->last);
	struct label label;

	if (!late.id || (!late.certain && !last))
		return false;
	if (early.id && strcmp(early.name, late.name) != 0)
		late = (struct jit_place){};
	if (late.id != frame->code) {
		label = write_label(writer, &late);
		writer_name_frame(writer, frame->symbol, label.function, frame->frame, label.file,
				  label.line);
	}
	frame->code = late.id;
	frame->provisional = false;
	frame->closes = late.id ? JIT_FOREVER : 0;
	frame->expires = 0;
	return true;
}

void listed_frames_settle(struct listed_frames *frames, const struct jit_process *process,
			  struct writer *writer, bool last)
{
	size_t kept = 0;

	if (!last && frames->settled_generation == process->generation)
		return;
	frames->settled_generation = process->generation;
	vec_for_each(index, &frames->provisional)
		if (!settle(&frames->all.at[*index], process, writer, last))
			frames->provisional.at[kept++] = *index;
	frames->provisional.count = kept;
}
