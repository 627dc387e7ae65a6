/* SPDX-License-Identifier: GPL-2.0-only */
/* The folders that perf record writes with --threads or --kcore. */
#ifndef WPLAT_CAPTURE_IMPORT_PERF_FOLDER_H
#define WPLAT_CAPTURE_IMPORT_PERF_FOLDER_H

#include "capture/import/import_request.h"
#include "util/error.h"

/* Whether @fd is an open folder with a perf.data in it under the name "data". */
bool perf_folder_is_one(int fd);
/* Maps its files. Follow it with perf_folder_close(), whether or not it succeeds. */
struct error *perf_folder_open(struct import_request *request, int fd);
void perf_folder_close(struct import_request *request);

#endif
