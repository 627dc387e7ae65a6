/* SPDX-License-Identifier: GPL-2.0-only */
/* Says why a perf.data gives no profile. */
#ifndef WPLAT_CAPTURE_IMPORT_REFUSALS_H
#define WPLAT_CAPTURE_IMPORT_REFUSALS_H

#include "capture/import/contents.h"

/* NULL if it gives one. */
struct error *refusal_of(const struct import_request *request, const struct perf_file *file,
			 const struct contents *contents);

#endif
