// SPDX-License-Identifier: GPL-2.0-only
/* tests/programs/python/layout.c compares the numbers with the version's own headers. */
#include "symbols/python/layouts.h"

#define COOKIE "xdebugpy"
#define WORD_VERSION 1
#define WORD_FREE_THREADED 2

#define EVERY_VERSION                                                           \
	.thread_next = 8, .object_type = 8, .bytes_size = 16, .bytes_data = 32, \
	.string_length = 16, .string_state = 32, .string_kind_bit = 2

#define UP_TO_3_10                                                                             \
	EVERY_VERSION, .runtime_interpreters = 32, .interpreter_threads = 8, .thread_id = 176, \
		       .thread_frame = 24, .frame_previous = 24, .frame_code = 32,             \
		       .code_first_line = 40, .code_file = 104, .code_name = 112,              \
		       .code_lines = 120, .string_ascii_data = 48, .string_wide_data = 72,     \
		       .code_flags = 36, .type_mro = 344, .type_dict = 264, .tuple_items = 24, \
		       .dict_keys = 32, .keys_size = 8, .keys_entries = 32, .keys_indices = 40

#define FROM_3_11                                                                   \
	EVERY_VERSION, .frame_instruction = 56, .code_file = 112, .code_name = 128, \
		       .code_lines = 136

#define FROM_3_12                                                               \
	FROM_3_11, .frame_previous = 8, .shim_owner = 3, .code_first_line = 68, \
		   .string_ascii_data = 40, .string_wide_data = 56

static const struct wplat_python layouts[] = {
	{ .version = 9,
	  UP_TO_3_10,
	  .frame_instruction = 104,
	  .frame_locals = 360,
	  .function_code = 16,
	  .function_name = 104 },
	{ .version = 10,
	  UP_TO_3_10,
	  .frame_instruction = 96,
	  .frame_locals = 352,
	  .function_code = 48,
	  .function_name = 40 },
	{ .version = 11,
	  FROM_3_11,
	  .runtime_interpreters = 40,
	  .interpreter_threads = 16,
	  .thread_id = 152,
	  .thread_frame = 56,
	  .cframe_frame = 8,
	  .cframe_previous = 16,
	  .frame_previous = 48,
	  .frame_code = 32,
	  .frame_is_entry = 68,
	  .code_first_line = 72,
	  .code_bytecode = 184,
	  .string_ascii_data = 48,
	  .string_wide_data = 72 },
	{ .version = 12,
	  FROM_3_12,
	  .runtime_interpreters = 40,
	  .interpreter_threads = 72,
	  .thread_id = 136,
	  .thread_frame = 56,
	  .cframe_previous = 8,
	  .frame_owner = 70,
	  .code_bytecode = 192 },
	{ .version = 13, FROM_3_12, .frame_owner = 70, .code_bytecode = 200 },
	{ .version = 14, FROM_3_12, .frame_owner = 74, .code_bytecode = 208 },
	{ .version = 15, FROM_3_12, .frame_owner = 74, .code_bytecode = 208 },
};

/* Which word of _Py_DebugOffsets gives a field, or starts a group whose order has not changed. */
static const struct description {
	u8 thread_next;
	u8 thread_frame;
	u8 thread_id;
	u8 frame;
	u8 code;
	u8 string;
} descriptions[] = {
	{ 21, 23, 24, 29, 35, 68 },
	{ 24, 26, 27, 32, 40, 78 },
	{ 24, 26, 30, 40, 48, 90 },
};

#define WORD_INTERPRETERS 5
#define WORD_INTERPRETER_NEXT 8
#define WORD_INTERPRETER_THREADS 9

const struct wplat_python *python_layout(unsigned int minor)
{
	return minor - PYTHON_OLDEST < ARRAY_SIZE(layouts) ? &layouts[minor - PYTHON_OLDEST] : NULL;
}

static u64 word(struct cursor runtime, unsigned int index)
{
	cursor_take(&runtime, index * sizeof(u64));
	return cursor_u64(&runtime);
}

static bool is_description(struct cursor runtime)
{
	return runtime.left >= strlen(COOKIE) && !memcmp(runtime.at, COOKIE, strlen(COOKIE));
}

bool python_layout_is_free_threaded(struct cursor runtime)
{
	return is_description(runtime) && word(runtime, WORD_FREE_THREADED);
}

static bool take(__u16 *field, struct cursor runtime, unsigned int index)
{
	*field = word(runtime, index);
	return *field && *field == word(runtime, index) && *field % sizeof(u64) == 0;
}

/* The description's own layout is known only for each release, so most of it serves as a check. */
static bool agrees(const struct wplat_python *layout, struct cursor runtime,
		   const struct description *where)
{
	const u16 expected[][2] = {
		{ where->thread_next, layout->thread_next },
		{ where->frame, layout->frame_previous },
		{ where->frame + 1, layout->frame_code },
		{ where->frame + 2, layout->frame_instruction },
		{ where->frame + 4, layout->frame_owner },
		{ where->code, layout->code_file },
		{ where->code + 2, layout->code_name },
		{ where->code + 3, layout->code_lines },
		{ where->code + 4, layout->code_first_line },
		{ where->code + 8, layout->code_bytecode },
		{ where->string, layout->string_state },
		{ where->string + 1, layout->string_length },
		{ where->string + 2, layout->string_ascii_data },
	};

	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		if (word(runtime, expected[i][0]) != expected[i][1])
			return false;
	return true;
}

bool python_layout_complete(struct wplat_python *layout, struct cursor runtime)
{
	const struct description *where;

	if (layout->version < PYTHON_FIRST_DESCRIBED)
		return true;
	where = &descriptions[layout->version - PYTHON_FIRST_DESCRIBED];
	return is_description(runtime) &&
	       word(runtime, WORD_VERSION) >> 16 == (3U << 8 | layout->version) &&
	       agrees(layout, runtime, where) &&
	       take(&layout->runtime_interpreters, runtime, WORD_INTERPRETERS) &&
	       take(&layout->interpreter_next, runtime, WORD_INTERPRETER_NEXT) &&
	       take(&layout->interpreter_threads, runtime, WORD_INTERPRETER_THREADS) &&
	       take(&layout->thread_frame, runtime, where->thread_frame) &&
	       take(&layout->thread_id, runtime, where->thread_id);
}
