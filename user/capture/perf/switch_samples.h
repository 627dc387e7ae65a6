/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the samples that are taken as a thread leaves its CPU, for the record of that wait. */
#ifndef WPLAT_CAPTURE_PERF_SWITCH_SAMPLES_H
#define WPLAT_CAPTURE_PERF_SWITCH_SAMPLES_H

#include "capture/perf/descriptors.h"
#include "capture/perf/kernel_sites.h"

/* All zeros has none. */
struct switch_samples {
	struct kernel_sites sites;
	bool with_regs; /* the recorder is to unwind from them */
	bool past;	/* they are from a file, so /proc knows nothing of their descriptors */
	struct map by_tid;
	struct descriptors descriptors;
};

/* A switch has one with the call chain and registers, and may have another with the user stack. */
void switch_samples_take(struct switch_samples *samples, const struct perf_record *record);
/* For a switch whose one sample has all that there is. */
void switch_samples_take_whole(struct switch_samples *samples, const struct perf_record *record);
bool switch_samples_in_iowait(const struct switch_samples *samples, u32 tid);
/* Fills in the rest of the wait record that starts at @start and ends the batch, if it can. */
void switch_samples_append(struct switch_samples *samples, byte_vec *batch, size_t start);
/* The thread has got a CPU. */
void switch_samples_drop(struct switch_samples *samples, u32 tid);
/* Forgets the threads that are not keys of @threads. */
void switch_samples_sweep(struct switch_samples *samples, const struct map *threads, u64 now);
void switch_samples_deinit(struct switch_samples *samples);

#endif
