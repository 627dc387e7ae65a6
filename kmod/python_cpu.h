/* SPDX-License-Identifier: GPL-2.0-only */
/* What python.c keeps on each CPU. */
#ifndef WPLAT_KMOD_PYTHON_CPU_H
#define WPLAT_KMOD_PYTHON_CPU_H

#include <wplat/python_walk.h>

#define WPLAT_PYTHON_NAMED_SETS 1024
#define WPLAT_PYTHON_RECENT_BITS 7

/* A frame keeps its code alive, so within one stack an address does stand for one object. */
struct wplat_python_recent {
	u64 serial; /* of that stack */
	u64 address;
	u64 id;
};

/* Frames are not worked on in the ring, since the reader can write to that. */
struct wplat_python_cpu {
	struct wplat_python_process process;
	long budget; /* what is left of the bytes that one stack may read */
	u64 serial;
	u64 innermost;
	struct wplat_python_stack stack;
	struct wplat_python_frame frames[WPLAT_PYTHON_MAX_FRAMES];
	struct wplat_python_code code;
	struct wplat_python_text qualified;
	struct wplat_python_recent recents[1 << WPLAT_PYTHON_RECENT_BITS];
	/* The ids that this CPU's ring has lately had a record for, the later of each pair first. */
	u64 named[WPLAT_PYTHON_NAMED_SETS][2];
};

#endif
