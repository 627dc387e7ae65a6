// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/python_walk.h>

#include "capture/recorder/python_frames.h"
#include "symbols/python/code.h"

/* A program can compile code for ever. Past this, new code has no name. */
#define MAX_CODE_BYTES (128 << 20)

struct code {
	char *name;
	char *file;
	int first_line;
	u16 version;
	bool lines_cut;
	u32 lines_bytes;
	u8 lines[];
};

/* Before 3.11, a method's class may be found only after its first sample. */
static void add_class(struct python_frames *frames, struct writer *writer, u64 id, char *name)
{
	struct code *code = map_get_pointer(&frames->codes, id);
	u32 symbol = map_get(&frames->symbols, id);

	if (strchr(code->name, '.') || !strchr(name, '.')) {
		free(name);
		return;
	}
	free(code->name);
	code->name = name;
	if (symbol)
		writer_name_symbol(writer, symbol, name);
}

void python_frames_take_code(struct python_frames *frames, struct writer *writer,
			     const struct wplat_record_python_code *record)
{
	struct cursor body = cursor_over(record, record->header.size), name, file, lines;
	struct code *code;

	cursor_take(&body, sizeof(*record));
	if (body.failed)
		return;
	name = cursor_take(&body, record->name_bytes);
	file = cursor_take(&body, record->file_bytes);
	lines = cursor_take(&body, record->lines_bytes);
	if (body.failed)
		return;
	if (map_get(&frames->codes, record->id)) {
		add_class(frames, writer, record->id, python_decode_text(name, record->name_width));
		return;
	}
	if (frames->code_bytes > MAX_CODE_BYTES)
		return;
	code = xcalloc_array(sizeof(*code) + lines.left, 1);
	code->name = python_decode_text(name, record->name_width);
	code->file = python_decode_text(file, record->file_width);
	code->first_line = MAX(record->first_line, 0);
	code->version = record->version;
	code->lines_cut = record->header.flags & WPLAT_PYTHON_LINES_CUT;
	code->lines_bytes = lines.left;
	cursor_copy(&lines, code->lines, lines.left);
	map_set_pointer(&frames->codes, record->id, code);
	frames->code_bytes += sizeof(*code) + record->lines_bytes + 3 * (name.left + file.left);
}

static u32 write_symbol(struct python_frames *frames, struct writer *writer, const char *name,
			const char *file, u32 first_line)
{
	u32 path = writer_string(writer, *file ? file : "<unnamed>");
	u32 dso = map_get(&frames->dsos, path);

	if (!dso) {
		dso = writer_dso(writer, &(struct dso){ .path = path, .flags = DSO_INTERPRETED });
		map_set(&frames->dsos, path, dso);
	}
	return writer_symbol(
		writer, &(struct symbol){ dso, writer_string(writer, *name ? name : "<unnamed>"),
					  first_line });
}

static u32 marker(struct python_frames *frames, struct writer *writer, bool gap)
{
	const char *name = gap ? "[unknown callers]" : "[unknown Python function]";

	if (!frames->markers[gap])
		frames->markers[gap] = writer_frame(
			writer, &(struct frame){ .symbol = write_symbol(frames, writer, name,
									"[python]", 0) });
	return frames->markers[gap];
}

/* Only 3.10 counts in instructions, of two bytes. Each version starts just before the first. */
static u32 find_line(const struct code *code, int instruction)
{
	struct cursor table = cursor_over(code->lines, code->lines_bytes);
	u32 offset = code->version == 10 ? 2U * instruction : (u32)instruction;
	u32 line;

	if (instruction < 0)
		return instruction >= -2 ? code->first_line : 0;
	line = python_decode_line(code->version, table, code->first_line, offset);
	/* A table of 3.9 does not say where it ends, so its last line would take all the rest. */
	if (code->lines_cut && code->version == 9 &&
	    line == python_decode_line(code->version, table, code->first_line, ~0U))
		return 0;
	return line;
}

/* Lines stand in for addresses: a symbol has its first, and a frame's offset counts from there. */
static u32 frame_at_line(struct python_frames *frames, struct writer *writer,
			 const struct code *code, u32 symbol, u32 line)
{
	u64 key = (u64)symbol << 32 | line;
	u32 id = map_get(&frames->by_line, key);

	if (!id) {
		struct frame frame = { .symbol = symbol, .line = line };

		frame.offset = line - MIN(line, (u32)code->first_line);
		frame.file = line ? writer_string(writer, code->file) : 0;
		id = writer_frame(writer, &frame);
		map_set(&frames->by_line, key, id);
	}
	return id;
}

u32 python_frames_get(struct python_frames *frames, struct writer *writer,
		      const struct wplat_python_frame *frame)
{
	bool has_line = !(frame->flags & (PYTHON_FRAME_GAP | PYTHON_FRAME_NO_LINE));
	u64 key = wplat_python_mix(frame->code, (u32)frame->instruction);
	u32 symbol, id = has_line ? map_get(&frames->by_offset, key) : 0;
	const struct code *code;

	if (id)
		return id;
	code = map_get_pointer(&frames->codes, frame->code);
	if (!code || frame->flags & PYTHON_FRAME_GAP)
		return marker(frames, writer, frame->flags & PYTHON_FRAME_GAP);
	symbol = map_get(&frames->symbols, frame->code);
	if (!symbol) {
		symbol = write_symbol(frames, writer, code->name, code->file, code->first_line);
		map_set(&frames->symbols, frame->code, symbol);
	}
	if (!has_line)
		return frame_at_line(frames, writer, code, symbol, 0);
	id = frame_at_line(frames, writer, code, symbol, find_line(code, frame->instruction));
	map_set(&frames->by_offset, key, id);
	return id;
}

void python_frames_forget_written(struct python_frames *frames)
{
	map_deinit(&frames->dsos);
	map_deinit(&frames->symbols);
	map_deinit(&frames->by_line);
	map_deinit(&frames->by_offset);
	memset(frames->markers, 0, sizeof(frames->markers));
}

void python_frames_deinit(struct python_frames *frames)
{
	python_frames_forget_written(frames);
	map_for_each(slot, &frames->codes) {
		struct code *code = map_slot_pointer(slot);

		free(code->name);
		free(code->file);
		free(code);
	}
	map_deinit(&frames->codes);
}
