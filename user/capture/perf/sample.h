/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes one of perf's samples as the module would have. */
#ifndef WPLAT_CAPTURE_PERF_SAMPLE_H
#define WPLAT_CAPTURE_PERF_SAMPLE_H

#include "capture/base/batch.h"
#include "capture/perf/records.h"

/* The registers that unwinding needs, for perf_event_attr. */
u64 perf_sample_regs_mask(void);
u64 perf_sample_reg_bit(int number);
/* A user register by its DWARF number, or 0 if the sample lacks it. */
u64 perf_sample_reg(const struct perf_record *record, int number);
void perf_sample_add(byte_vec *batch, const struct perf_record *record,
		     const struct wplat_stamp *stamps, unsigned int nr_stamps);

#endif
