/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes an engine's batches to a recording, with names in place of ids. */
#ifndef WPLAT_CAPTURE_RECORDER_RECORDER_H
#define WPLAT_CAPTURE_RECORDER_RECORDER_H

#include "capture/base/batch.h"
#include "capture/base/options.h"
#include "capture/recorder/spans.h"
#include "symbols/kernel.h"

/* How far the recording has got. */
struct recorder_progress {
	u64 elapsed_ns;
	u64 cpu_ns[WPLAT_MAX_CGROUPS]; /* by scope; a split recording's is all in the first */
	u64 nr_samples;
	struct span_progress spans[WPLAT_MAX_SPANS];
	u64 bytes;
	u64 nr_rotations;
	u64 losses[NR_LOSS_CAUSES];
};

struct recorder;
struct segmenter;

/* @past is NULL if the processes are on this machine now. The arguments must outlive it. */
struct recorder *recorder_create(struct writer *writer, const struct capture_options *options,
				 const struct kernel_source *past);
/* Before the first batch, with options->in_intervals: it will go from file to file by itself. */
void recorder_set_segmenter(struct recorder *recorder, struct segmenter *segmenter,
			    struct file_table *files);
void recorder_destroy(struct recorder *recorder);
struct error *recorder_take(struct recorder *recorder, const byte_vec *batch);
const struct recorder_progress *recorder_progress(const struct recorder *recorder);

#endif
