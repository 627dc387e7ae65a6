/* SPDX-License-Identifier: GPL-2.0-only */
/* Infers the uses of files on a thread of its own, so that the rings never wait for a disk. */
#ifndef WPLAT_CAPTURE_INFER_INFERENCE_H
#define WPLAT_CAPTURE_INFER_INFERENCE_H

#include "capture/base/batch.h"
#include "capture/base/options.h"
#include "util/proc_memory.h"

/* One thread calls all of these. Each does nothing if @inference is NULL. */
struct inference;

/* Returns NULL if the options want none, or if it could see nothing. */
struct inference *inference_create(const struct capture_options *options);
void inference_destroy(struct inference *inference);
void inference_fork(struct inference *inference, const struct wplat_record_fork *fork);
void inference_exec(struct inference *inference, u64 time, u32 pid, u32 user,
		    const struct proc_program *program);
void inference_map(struct inference *inference, u64 time, u32 pid, const char *path);
/*
 * For the exit that ends a process. Returns true if it keeps the record, to give it back after
 * those of the process's files: the recorder forgets a process at its exit.
 */
bool inference_exit(struct inference *inference, const struct wplat_record_exit *exit);
/* Hands the thread what the calls above have gathered, and adds the records that it has made. */
void inference_exchange(struct inference *inference, byte_vec *batch);
/* Waits for the thread, unless that is blocked, and adds the last records. */
void inference_finish(struct inference *inference, u64 time, byte_vec *batch);

#endif
