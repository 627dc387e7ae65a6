/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a perf.data file as its branches or its accesses to memory: each becomes a sample of an
 * event that is a count. A plain reading only says whether the file has any.
 */
#ifndef WPLAT_CAPTURE_IMPORT_HARDWARE_READER_H
#define WPLAT_CAPTURE_IMPORT_HARDWARE_READER_H

#include "capture/import/sample_readers.h"

extern const struct sample_reader hardware_reader;

#endif
