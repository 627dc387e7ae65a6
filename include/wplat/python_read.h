/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How python_walk.h reads a process. The tool gives a function. The module reads the current task,
 * in line: a stack takes a hundred reads of a few words, and a call would cost more than each.
 */
#ifndef WPLAT_PYTHON_READ_H
#define WPLAT_PYTHON_READ_H

#include <wplat/port.h>
#include <wplat/python.h>

/* One process's interpreter. */
struct wplat_python_process {
	const struct wplat_python *layout; /* has passed wplat_python_is_valid() */
	__u64 text;			   /* where layout->text_offset is mapped */
#ifdef __KERNEL__
	long *budget; /* in bytes; reads fail once it is spent */
#else
	bool (*read)(void *context, void *to, __u64 from, __u32 bytes);
	void *context;
#endif
};

/* The start of an object. Only the words that hold the fields that were asked for are filled. */
union wplat_python_object {
	__u64 words[WPLAT_PYTHON_MAX_OBJECT / 8];
	__s32 ints[WPLAT_PYTHON_MAX_OBJECT / 4];
	__u8 bytes[WPLAT_PYTHON_MAX_OBJECT];
};

#ifdef __KERNEL__

#include <linux/uaccess.h>

#define WPLAT_PYTHON_READ_COST 64
#define WPLAT_PYTHON_FAULT_COST 4096

/* Distributions have the compiler clear every buffer, which would take longer than filling it. */
#if __has_attribute(uninitialized)
#define wplat_uninitialized __attribute__((uninitialized))
#else
#define wplat_uninitialized
#endif

/* Page faults are disabled for both, and user memory is known to be the current task's. */
static __always_inline bool wplat_python_read(const struct wplat_python_process *process, void *to,
					      __u64 from, __u32 bytes)
{
	const void __user *source = u64_to_user_ptr(from);
	size_t done = 0;

	*process->budget -= WPLAT_PYTHON_READ_COST + bytes;
	if (*process->budget < 0 || !user_read_access_begin(source, bytes))
		return false;
	for (; done != (bytes & ~7U); done += 8)
		unsafe_get_user(*(u64 *)(to + done), (const u64 __user *)(source + done), fault);
	for (; done != bytes; done++)
		unsafe_get_user(*(u8 *)(to + done), (const u8 __user *)(source + done), fault);
	user_read_access_end();
	return true;
fault:
	user_read_access_end();
	*process->budget -= WPLAT_PYTHON_FAULT_COST;
	return false;
}

static __always_inline bool wplat_python_read_fields(const struct wplat_python_process *process,
						     union wplat_python_object *copy, __u64 object,
						     const __u16 *offsets, size_t count)
{
	const u64 __user *source = u64_to_user_ptr(object);

	*process->budget -= WPLAT_PYTHON_READ_COST;
	if (!object || object % 8 || *process->budget < 0 ||
	    !user_read_access_begin(source, sizeof(*copy)))
		return false;
	for (size_t i = 0; i < count; i++) {
		size_t word = (u8)offsets[i] / 8;

		unsafe_get_user(copy->words[word], source + word, fault);
	}
	user_read_access_end();
	return true;
fault:
	user_read_access_end();
	*process->budget -= WPLAT_PYTHON_FAULT_COST;
	return false;
}

#else

#define wplat_uninitialized

static inline bool wplat_python_read(const struct wplat_python_process *process, void *to,
				     __u64 from, __u32 bytes)
{
	return process->read(process->context, to, from, bytes);
}

/* Copies the words of @object that hold the @count fields at @offsets, and those between. */
static inline bool wplat_python_read_fields(const struct wplat_python_process *process,
					    union wplat_python_object *copy, __u64 object,
					    const __u16 *offsets, size_t count)
{
	__u32 first = WPLAT_PYTHON_MAX_OBJECT, last = 0;

	for (size_t i = 0; i < count; i++) {
		first = offsets[i] < first ? offsets[i] : first;
		last = offsets[i] > last ? offsets[i] : last;
	}
	first &= ~7U;
	return object && object % 8 == 0 &&
	       wplat_python_read(process, copy->bytes + first, object + first,
				 (last & ~7U) + 8 - first);
}

#endif

#endif
