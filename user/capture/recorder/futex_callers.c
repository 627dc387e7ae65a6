// SPDX-License-Identifier: GPL-2.0-only
#include <linux/futex.h>
#include <pthread.h>

#include "capture/base/syscalls.h"
#include "capture/recorder/futex_callers.h"

/* A lock's own functions are within this many frames of the system call. */
#define MAX_DEPTH 5
#define MAX_CACHED (1U << 16)

/* Up to glibc 2.40, a thread that signals can wait on these words of a condition variable. */
#define CONDITION_REFERENCES 16
#define CONDITION_LOCK 32
#define MUTEX_CONTENDED 2
#define RWLOCK_READERS_WAITING 4

enum caller {
	CALLER_OTHER = 1,
	CALLER_MUTEX,
	CALLER_RWLOCK,
	CALLER_CONDITION_WAIT,
	CALLER_CONDITION_SIGNAL,
	CALLER_JOIN,
	CALLER_GIL,
	CALLER_RUST_RWLOCK,
	CALLER_RUST_CONDITION,
};

static enum caller caller_named(const char *name)
{
	static const struct {
		const char *part;
		enum caller caller;
	} parts[] = {
		{ "pthread_mutex_", CALLER_MUTEX },
		{ "pthread_rwlock_", CALLER_RWLOCK },
		{ "pthread_cond_signal", CALLER_CONDITION_SIGNAL },
		{ "pthread_cond_broadcast", CALLER_CONDITION_SIGNAL },
		{ "pthread_cond_destroy", CALLER_OTHER },
		{ "pthread_cond_", CALLER_CONDITION_WAIT },
		{ "pthread_join", CALLER_JOIN },
		{ "pthread_clockjoin", CALLER_JOIN },
		{ "take_gil", CALLER_GIL },
		/* Rust's, as they are mangled. */
		{ "5Mutex14lock_contended", CALLER_MUTEX },
		{ "6RwLock14read_contended", CALLER_RUST_RWLOCK },
		{ "6RwLock15write_contended", CALLER_RUST_RWLOCK },
		{ "7Condvar", CALLER_RUST_CONDITION },
	};

	for (size_t i = 0; name && i < ARRAY_SIZE(parts); i++)
		if (strstr(name, parts[i].part))
			return parts[i].caller;
	return CALLER_OTHER;
}

static enum caller caller_at(struct futex_callers *callers, const struct futex_wait *wait,
			     size_t depth)
{
	u64 address = wait->callers->at[depth].address, key, start;
	const struct mapping *mapping = space_find(wait->space, address);
	struct binary *binary = mapping ? mapping_binary(mapping, wait->pid) : NULL;
	enum caller caller;

	if (!binary)
		return CALLER_OTHER;
	address = binary_address(binary, mapping_offset(mapping, address));
	key = (u64)mapping->file->serial << 40 ^ address;
	caller = map_get(&callers->by_code, key);
	if (caller)
		return caller;
	if (callers->by_code.count == MAX_CACHED)
		map_clear(&callers->by_code);
	caller = caller_named(binary_function(binary, address, &start));
	map_set(&callers->by_code, key, caller);
	return caller;
}

/* The futex is either half of the 8 bytes at @offset. */
static struct futex_role in_pair(enum wait_object_kind kind, u32 offset, u64 address)
{
	return (struct futex_role){ kind, offset + address % 8 };
}

static struct futex_role role_under(enum caller caller, const struct futex_wait *wait)
{
	u32 command = wait->regs ? syscall_arg(wait->regs, 1) & FUTEX_CMD_MASK : FUTEX_WAIT_BITSET;
	u32 expected = wait->regs ? syscall_arg(wait->regs, 2) : 0;

	switch (caller) {
	case CALLER_CONDITION_WAIT:
		/* It ends by taking the mutex again, in a function that may have no name. */
		if (command != FUTEX_WAIT_BITSET)
			return (struct futex_role){ .kind = OBJECT_MUTEX };
		return in_pair(OBJECT_CONDITION, offsetof(pthread_cond_t, __data.__g_signals),
			       wait->address);
	case CALLER_CONDITION_SIGNAL:
		return in_pair(OBJECT_CONDITION,
			       expected % 4 == MUTEX_CONTENDED ? CONDITION_LOCK :
								 CONDITION_REFERENCES,
			       wait->address);
	case CALLER_RWLOCK:
		if (expected & RWLOCK_READERS_WAITING)
			return (struct futex_role){ .kind = OBJECT_RWLOCK };
		return in_pair(OBJECT_RWLOCK, offsetof(pthread_rwlock_t, __data.__wrphase_futex),
			       wait->address);
	case CALLER_RUST_RWLOCK:
		return in_pair(OBJECT_RWLOCK, 0, wait->address);
	case CALLER_RUST_CONDITION:
		return (struct futex_role){ .kind = OBJECT_CONDITION };
	case CALLER_MUTEX:
		return (struct futex_role){ .kind = OBJECT_MUTEX };
	case CALLER_JOIN:
		return (struct futex_role){ .kind = OBJECT_CHILD };
	default:
		if (wait->has_owner && (command == FUTEX_LOCK_PI ||
					(command == FUTEX_WAIT && expected == MUTEX_CONTENDED)))
			return (struct futex_role){ .kind = OBJECT_MUTEX };
		return (struct futex_role){ .kind = OBJECT_FUTEX };
	}
}

struct futex_role futex_callers_judge(struct futex_callers *callers, const struct futex_wait *wait)
{
	size_t count = wait->callers ? MIN(wait->callers->count, MAX_DEPTH) : 0;
	enum caller innermost = CALLER_OTHER;

	for (size_t depth = count; depth--;) {
		enum caller caller = caller_at(callers, wait, depth);

		if (caller == CALLER_GIL)
			return (struct futex_role){ .kind = OBJECT_GIL };
		if (caller != CALLER_OTHER)
			innermost = caller;
	}
	return role_under(innermost, wait);
}

void futex_callers_deinit(struct futex_callers *callers)
{
	map_deinit(&callers->by_code);
}
