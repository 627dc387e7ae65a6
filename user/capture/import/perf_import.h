/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a recording out of a perf.data file, so that every verb can read one. */
#ifndef WPLAT_CAPTURE_IMPORT_PERF_IMPORT_H
#define WPLAT_CAPTURE_IMPORT_PERF_IMPORT_H

#include "capture/import/import_request.h"
#include "capture/import/perf_file.h"

struct error *perf_import(const struct import_request *request, int output_fd);

#endif
