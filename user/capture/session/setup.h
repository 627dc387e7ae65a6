/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes down how and where a recording is made, so that it can be repeated. */
#ifndef WPLAT_CAPTURE_SESSION_SETUP_H
#define WPLAT_CAPTURE_SESSION_SETUP_H

#include "capture/base/options.h"
#include "store/writer.h"

void setup_write(struct writer *writer, const struct capture_options *options, const char *engine);

#endif
