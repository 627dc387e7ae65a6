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
 * These are called in this order, within one entry of the CPU, and are safe in an NMI.
 *
 * The first finds the frames. It returns a hash of where they all are, or 0 if there are none, and
 * the others must then not be called. The second names them, which can take room in the ring, and
 * returns the bytes that the third will write. That may be 0.
 */
u64 wplat_python_collect(struct wplat_cpu *cpu, bool from_user);
size_t wplat_python_name(struct wplat_cpu *cpu);
void wplat_python_write(const struct wplat_cpu *cpu, void *out);

#endif
