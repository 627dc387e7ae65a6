/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a thread's frames from CPython's memory, for the module, the tool and the tests. Nothing in
 * that memory is trusted: every loop has a bound, and every length is cut to its buffer.
 */
#ifndef WPLAT_PYTHON_WALK_H
#define WPLAT_PYTHON_WALK_H

#include <wplat/python_read.h>

#define WPLAT_PYTHON_MAX_INTERPRETERS 64
#define WPLAT_PYTHON_MAX_THREADS 4096 /* thread states that one search looks at */
#define WPLAT_PYTHON_HASHED_LINES 128 /* bytes of a line table that count towards an id */

struct wplat_python_text {
	__u16 bytes;
	__u8 width;
	__u64 words[WPLAT_PYTHON_MAX_TEXT / 8]; /* zeros fill the last that is used */
};

struct wplat_python_code {
	__u64 id;
	__s32 first_line;
	__u32 lines_bytes; /* not yet cut to WPLAT_PYTHON_MAX_LINES; 0 if it cannot be read */
	__u64 lines;	   /* the address of the table's bytes */
	__u64 file_string; /* the address that the file was read from, or 0 */
	__u64 file_hash;
	struct wplat_python_text name;
	struct wplat_python_text file;
};

static inline bool wplat_python_fits(__u16 offset, __u16 size)
{
	return offset % size == 0 && offset < WPLAT_PYTHON_MAX_OBJECT;
}

/* The fields that are read one at a time can be anywhere, since they index no buffer. */
static inline bool wplat_python_is_valid(const struct wplat_python *layout)
{
	const __u16 words[] = { layout->frame_previous, layout->frame_code, layout->object_type,
				layout->code_file,	layout->code_name,  layout->code_lines,
				layout->string_length };
	const __u16 alone[] = {
		layout->runtime_interpreters, layout->interpreter_next, layout->interpreter_threads,
		layout->thread_next,	      layout->thread_id,	layout->thread_frame,
		layout->cframe_frame,	      layout->cframe_previous,	layout->bytes_size,
		layout->frame_locals,	      layout->type_mro,		layout->type_dict,
		layout->tuple_items,	      layout->dict_keys,	layout->keys_size,
		layout->keys_entries,	      layout->keys_indices,	layout->function_code,
		layout->function_name
	};

	for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
		if (!wplat_python_fits(words[i], 8))
			return false;
	for (size_t i = 0; i < sizeof(alone) / sizeof(*alone); i++)
		if (alone[i] % 8)
			return false;
	return wplat_python_fits(layout->frame_instruction, layout->code_bytecode ? 8 : 4) &&
	       wplat_python_fits(layout->frame_is_entry, 1) &&
	       wplat_python_fits(layout->frame_owner, 1) &&
	       wplat_python_fits(layout->code_first_line, 4) &&
	       wplat_python_fits(layout->code_flags, 4) &&
	       wplat_python_fits(layout->string_state, 4) && layout->string_kind_bit <= 32 - 5 &&
	       !layout->reserved;
}

/* The word at @offset in @object, or 0 if there is no such object. */
static inline __u64 wplat_python_word(const struct wplat_python_process *process, __u64 object,
				      __u32 offset)
{
	__u64 word;

	return object && wplat_python_read(process, &word, object + offset, 8) ? word : 0;
}

static inline __u64 wplat_python_stir(__u64 hash, __u64 word)
{
	unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9e3779b97f4a7c15ULL;

	return (__u64)(product >> 64) ^ (__u64)product;
}

/* Never 0. */
static inline __u64 wplat_python_mix(__u64 hash, __u64 word)
{
	return wplat_python_stir(hash, word) ?: 1;
}

static inline __u64 wplat_python_mix_words(__u64 hash, const __u64 *words, __u32 bytes)
{
	for (__u32 i = 0; i < (bytes + 7) / 8; i++)
		hash = wplat_python_stir(hash, words[i]);
	return hash ?: 1;
}

/* Where a walk has got to. */
struct wplat_python_cursor {
	__u64 frame; /* 0 past the outermost */
	__u64 cframe;
};

static inline struct wplat_python_cursor wplat_python_innermost(
	const struct wplat_python_process *process, __u64 thread)
{
	const struct wplat_python *layout = process->layout;
	__u64 first = wplat_python_word(process, thread, layout->thread_frame);

	if (!layout->cframe_previous)
		return (struct wplat_python_cursor){ .frame = first };
	return (struct wplat_python_cursor){
		.frame = wplat_python_word(process, first, layout->cframe_frame),
		.cframe = first,
	};
}

/* The search for a thread's state. The hint is the only part that outlives it. */
struct wplat_python_search {
	__u64 lowest_id; /* the thread's pthread_self() is in this range */
	__u64 highest_id;
	__u64 hint;  /* a state that it had before, or 0; is set to the one found */
	__u32 steps; /* is raised for each state that is looked at */
};

static inline bool wplat_python_is_running(const struct wplat_python_process *process,
					   const struct wplat_python_search *search, __u64 thread)
{
	__u64 id = wplat_python_word(process, thread, process->layout->thread_id);

	return id && id >= search->lowest_id && id <= search->highest_id &&
	       wplat_python_innermost(process, thread).frame;
}

/*
 * The state in which the thread is running Python, or 0. Who holds the GIL does not matter. One with
 * no frame is passed over: it may be freed, or made for another thread that has yet to claim it. A
 * thread can have one in each interpreter, and the newest interpreter comes first.
 */
static inline __u64 wplat_python_find_thread(const struct wplat_python_process *process,
					     struct wplat_python_search *search)
{
	const struct wplat_python *layout = process->layout;
	__u64 interpreter = wplat_python_word(process, process->text + layout->runtime,
					      layout->runtime_interpreters);

	for (int i = 0; interpreter && i < WPLAT_PYTHON_MAX_INTERPRETERS; i++) {
		__u64 next = wplat_python_word(process, interpreter, layout->interpreter_next);
		__u64 thread;

		if (!next && wplat_python_is_running(process, search, search->hint))
			return search->hint;
		thread = wplat_python_word(process, interpreter, layout->interpreter_threads);
		for (; thread && search->steps < WPLAT_PYTHON_MAX_THREADS; search->steps++) {
			if (wplat_python_is_running(process, search, thread))
				return search->hint = thread;
			thread = wplat_python_word(process, thread, layout->thread_next);
		}
		interpreter = next;
	}
	return search->hint = 0;
}

/*
 * Fills @frames from @cursor outwards, and returns how many. Each one's code is still an address,
 * for wplat_python_read_code(). The stack is whole if @cursor->frame is then 0.
 */
static inline __u32 wplat_python_walk(const struct wplat_python_process *process,
				      struct wplat_python_cursor *cursor,
				      struct wplat_python_frame *frames, __u32 max)
{
	const struct wplat_python *layout = process->layout;
	const __u16 fields[] = { layout->frame_previous, layout->frame_code,
				 layout->frame_instruction,
				 layout->frame_is_entry ?: layout->frame_code,
				 layout->frame_owner ?: layout->frame_code };
	union wplat_python_object copy wplat_uninitialized;
	__u32 count = 0;

	/* Each frame can have a shim, and a few shims have no frame. */
	for (__u32 steps = 2 * max + 4; steps; steps--) {
		struct wplat_python_frame *frame = &frames[count];
		__u64 address = cursor->frame;

		if (!wplat_python_read_fields(process, &copy, address, fields, 5))
			break;
		if (layout->frame_owner && copy.bytes[layout->frame_owner] >= layout->shim_owner) {
			if (count && !frame[-1].flags) {
				frame[-1].flags = WPLAT_PYTHON_ENTRY;
				frame[-1].stack = address;
			}
			cursor->frame = copy.words[layout->frame_previous / 8];
			continue;
		}
		if (count == max)
			break;
		count++;
		cursor->frame = copy.words[layout->frame_previous / 8];
		*frame = (struct wplat_python_frame){
			.code = copy.words[layout->frame_code / 8] & ~7ULL,
			.instruction = copy.ints[layout->frame_instruction / 4],
		};
		if (layout->code_bytecode)
			frame->instruction = (__s32)(copy.words[layout->frame_instruction / 8] -
						     frame->code - layout->code_bytecode);
		if (layout->frame_is_entry ? !copy.bytes[layout->frame_is_entry] :
					     layout->frame_owner)
			continue;
		frame->flags = WPLAT_PYTHON_ENTRY;
		if (layout->cframe_previous) {
			frame->stack = cursor->cframe;
			cursor->cframe =
				wplat_python_word(process, cursor->cframe, layout->cframe_previous);
		}
	}
	return count;
}

/* Only a compact string is read, as all are that the compiler and the importer make. */
static inline bool wplat_python_read_text(const struct wplat_python_process *process,
					  struct wplat_python_text *text, __u64 string)
{
	const struct wplat_python *layout = process->layout;
	const __u16 fields[] = { layout->string_length, layout->string_state };
	union wplat_python_object copy wplat_uninitialized;
	__u64 data, bytes;
	__u32 state;

	if (!wplat_python_read_fields(process, &copy, string, fields, 2))
		return false;
	/* Three bits of width, then "compact", then "ASCII". */
	state = (__u32)copy.ints[layout->string_state / 4] >> layout->string_kind_bit;
	text->width = state & 7;
	if (!(state & 8) || (text->width != 1 && text->width != 2 && text->width != 4))
		return false;
	data = string + (state & 16 ? layout->string_ascii_data : layout->string_wide_data);
	bytes = copy.words[layout->string_length / 8] * text->width;
	text->bytes = bytes < WPLAT_PYTHON_MAX_TEXT ? bytes : WPLAT_PYTHON_MAX_TEXT;
	if (text->bytes % 8)
		text->words[text->bytes / 8] = 0;
	return wplat_python_read(process, text->words, data + bytes - text->bytes, text->bytes);
}

static inline __u64 wplat_python_mix_text(__u64 hash, const struct wplat_python_text *text)
{
	hash = wplat_python_mix(hash, (__u64)text->bytes << 8 | text->width);
	return wplat_python_mix_words(hash, text->words, text->bytes);
}

/* Finds the line table, and returns the hash of its length and its start. */
static inline __u64 wplat_python_find_lines(const struct wplat_python_process *process,
					    struct wplat_python_code *code, __u64 table)
{
	__u64 words[WPLAT_PYTHON_HASHED_LINES / 8] wplat_uninitialized;
	__u32 bytes = wplat_python_word(process, table, process->layout->bytes_size);

	code->lines = table + process->layout->bytes_data;
	code->lines_bytes = bytes;
	if (bytes > sizeof(words))
		bytes = sizeof(words);
	if (bytes % 8)
		words[bytes / 8] = 0;
	if (bytes && wplat_python_read(process, words, code->lines, bytes))
		return wplat_python_mix_words(wplat_python_mix(0, code->lines_bytes), words, bytes);
	code->lines_bytes = 0;
	return 0;
}

enum wplat_python_kind {
	WPLAT_PYTHON_NOT_CODE, /* so neither this frame nor those outside it can be believed */
	WPLAT_PYTHON_TRAMPOLINE, /* the interpreter's own, as between a call and __init__: leave out */
	WPLAT_PYTHON_UNNAMED,
	WPLAT_PYTHON_NAMED, /* only then is the code filled in */
};

static inline bool wplat_python_read_file(const struct wplat_python_process *process,
					  struct wplat_python_code *code, __u64 string)
{
	if (string && string == code->file_string)
		return true;
	code->file_string = 0;
	if (!wplat_python_read_text(process, &code->file, string))
		return false;
	code->file_string = string;
	code->file_hash = wplat_python_mix_text(0, &code->file);
	return true;
}

/*
 * A code object's address says nothing: the next one to be compiled often has it again, and so have
 * its strings. So the id is made from their contents, for each stack anew. Within one stack the
 * frames keep them alive, and @code may be what an earlier frame left, or have no ->file_string.
 */
static inline enum wplat_python_kind wplat_python_read_next_code(
	const struct wplat_python_process *process, struct wplat_python_code *code, __u64 address)
{
	const struct wplat_python *layout = process->layout;
	const __u16 fields[] = { layout->object_type, layout->code_first_line, layout->code_file,
				 layout->code_name, layout->code_lines };
	union wplat_python_object copy wplat_uninitialized;
	__u64 name, file, id;

	if (!wplat_python_read_fields(process, &copy, address, fields, 5) ||
	    copy.words[layout->object_type / 8] != process->text + layout->code_type)
		return WPLAT_PYTHON_NOT_CODE;
	name = copy.words[layout->code_name / 8];
	file = copy.words[layout->code_file / 8];
	code->first_line = copy.ints[layout->code_first_line / 4];
	if (name == file && !code->first_line)
		return WPLAT_PYTHON_TRAMPOLINE;
	if (!wplat_python_read_text(process, &code->name, name) ||
	    !wplat_python_read_file(process, code, file))
		return WPLAT_PYTHON_UNNAMED;
	id = wplat_python_find_lines(process, code, copy.words[layout->code_lines / 8]);
	id = wplat_python_mix(id, (__u64)layout->version << 32 | (__u32)code->first_line);
	code->id = wplat_python_mix_text(wplat_python_mix(id, code->file_hash), &code->name);
	return WPLAT_PYTHON_NAMED;
}

static inline enum wplat_python_kind wplat_python_read_code(
	const struct wplat_python_process *process, struct wplat_python_code *code, __u64 address)
{
	code->file_string = 0;
	return wplat_python_read_next_code(process, code, address);
}

#endif
