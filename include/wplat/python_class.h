/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Before 3.11 a method's qualified name is only in its function object, to which no frame points.
 * This looks for that object in the classes of the first argument. It takes only one whose code is
 * the frame's, so an inherited method has the class that defines it, and a guess is never made.
 */
#ifndef WPLAT_PYTHON_CLASS_H
#define WPLAT_PYTHON_CLASS_H

#include <wplat/python_walk.h>

#define WPLAT_PYTHON_MAX_BASES 16
#define WPLAT_PYTHON_MAX_MEMBERS 1024 /* of one class */
#define WPLAT_PYTHON_CO_NESTED 0x10

/* The value in @dict whose key is the very object @key, as an interned name is. Or 0. */
static inline __u64 wplat_python_look_up(const struct wplat_python_process *process, __u64 dict,
					 __u64 key)
{
	const struct wplat_python *layout = process->layout;
	__u64 keys = wplat_python_word(process, dict, layout->dict_keys);
	__u64 slots = wplat_python_word(process, keys, layout->keys_size);
	__u64 left = wplat_python_word(process, keys, layout->keys_entries);
	__u64 at = keys + layout->keys_indices + slots * (slots < 256 ? 1 : 2);
	struct {
		__u64 hash, key, value;
	} entries[8];

	if (left > WPLAT_PYTHON_MAX_MEMBERS)
		return 0;
	for (__u32 count; left; left -= count, at += sizeof(entries)) {
		count = left < 8 ? left : 8;
		if (!wplat_python_read(process, entries, at, count * sizeof(*entries)))
			return 0;
		for (__u32 i = 0; i < count; i++)
			if (entries[i].key == key)
				return entries[i].value;
	}
	return 0;
}

/* A classmethod or a property keeps its functions in the words after its header. */
static inline __u64 wplat_python_unwrap(const struct wplat_python_process *process, __u64 member,
					__u64 code)
{
	const struct wplat_python *layout = process->layout;

	if (wplat_python_word(process, member, layout->function_code) == code)
		return member;
	for (__u32 i = 1; i <= 3; i++) {
		__u64 function = wplat_python_word(process, member, layout->object_type + 8 * i);

		if (wplat_python_word(process, function, layout->function_code) == code)
			return function;
	}
	return 0;
}

/* The function of @code among the members of @type and its bases, or 0. @type may be no type. */
static inline __u64 wplat_python_find_method(const struct wplat_python_process *process, __u64 type,
					     __u64 code)
{
	const struct wplat_python *layout = process->layout;
	__u64 name = wplat_python_word(process, code, layout->code_name);
	__u64 bases = wplat_python_word(process, type, layout->type_mro);
	__u64 count = wplat_python_word(process, bases, layout->bytes_size), function = 0;

	for (__u32 i = 0; !function && i < count && i < WPLAT_PYTHON_MAX_BASES; i++) {
		__u64 base = wplat_python_word(process, bases, layout->tuple_items + 8 * i);
		__u64 dict = wplat_python_word(process, base, layout->type_dict);

		function = wplat_python_unwrap(process, wplat_python_look_up(process, dict, name),
					       code);
	}
	return function;
}

static inline bool wplat_python_text_ends_with(const struct wplat_python_text *text,
					       const struct wplat_python_text *end)
{
	return text->width == end->width && text->bytes >= end->bytes &&
	       !__builtin_memcmp((const char *)text->words + text->bytes - end->bytes, end->words,
				 end->bytes);
}

/* Whether @qualified could be filled in for the code that @frame runs, which is called @name. */
static inline bool wplat_python_qualify(const struct wplat_python_process *process,
					struct wplat_python_text *qualified,
					const struct wplat_python_text *name, __u64 frame)
{
	const struct wplat_python *layout = process->layout;
	__u64 code, self, function;
	__u32 flags;

	if (!layout->frame_locals)
		return false;
	code = wplat_python_word(process, frame, layout->frame_code);
	/* Nested code, such as a named tuple's, can be the method of many classes at once. */
	if (!wplat_python_read(process, &flags, code + layout->code_flags, sizeof(flags)) ||
	    (flags & WPLAT_PYTHON_CO_NESTED))
		return false;
	self = wplat_python_word(process, frame, layout->frame_locals);
	function = wplat_python_find_method(
		process, wplat_python_word(process, self, layout->object_type), code);
	if (!function)
		function = wplat_python_find_method(process, self, code);
	return wplat_python_read_text(
		       process, qualified,
		       wplat_python_word(process, function, layout->function_name)) &&
	       wplat_python_text_ends_with(qualified, name);
}

#endif
