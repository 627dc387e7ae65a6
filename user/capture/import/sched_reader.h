/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns samples of sched_switch and sched_waking into parallelism and waits. */
#ifndef WPLAT_CAPTURE_IMPORT_SCHED_READER_H
#define WPLAT_CAPTURE_IMPORT_SCHED_READER_H

#include "capture/import/sample_readers.h"

extern const struct sample_reader sched_reader;

#endif
