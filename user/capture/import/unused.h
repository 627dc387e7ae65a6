/* SPDX-License-Identifier: GPL-2.0-only */
/* Names what a perf.data holds that its recording does not. */
#ifndef WPLAT_CAPTURE_IMPORT_UNUSED_H
#define WPLAT_CAPTURE_IMPORT_UNUSED_H

#include "capture/import/contents.h"
#include "capture/import/sample_readers.h"

/* Each returns a list for a sentence, or NULL if there is nothing. The caller frees it. */
/* The samples that are left out, by cause. */
char *unused_list_samples(const struct contents *contents);
/* Those, and all else that was measured. @unwinds is whether copied stacks can be read. */
char *unused_list_data(const struct perf_file *file, const struct contents *contents,
		       const struct sample_readers *readers, bool unwinds);
/* The sections of the header that describe the machine. Nearly every file has some. */
char *unused_list_header(const struct perf_file *file);

#endif
