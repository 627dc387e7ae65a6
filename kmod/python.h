/* SPDX-License-Identifier: GPL-2.0-only */
/* The current thread's Python frames, and the records that name their code. */
#ifndef WPLAT_KMOD_PYTHON_H
#define WPLAT_KMOD_PYTHON_H

#include "recording.h"

/* Whether @thread was in a Python process when that was last looked into. */
static inline bool wplat_python_is_likely(const struct wplat_thread *thread)
{
	return thread->python.interpreter;
}

/*
 * These are called in this order, within one entry of the CPU, and are safe in an NMI. Unless the
 * first has found frames, the others must not be called.
 */
bool wplat_python_collect(struct wplat_cpu *cpu, bool from_user);
/* Of where all the frames are. */
u64 wplat_python_hash(const struct wplat_cpu *cpu);
/* Can take room in the ring. Returns the bytes that the next one will write, which may be 0. */
size_t wplat_python_name(struct wplat_cpu *cpu);
void wplat_python_write(const struct wplat_cpu *cpu, void *out);

#endif
