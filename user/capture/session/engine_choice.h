/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes the engine that was asked for, or else the best one that works. */
#ifndef WPLAT_CAPTURE_SESSION_ENGINE_CHOICE_H
#define WPLAT_CAPTURE_SESSION_ENGINE_CHOICE_H

#include "capture/base/engine.h"

/* If a better engine was passed over, *@passed_over says why. */
struct error *engine_create(const struct capture_options *options, struct file_table *files,
			    struct engine **engine, struct error **passed_over);
void engine_destroy(struct engine *engine);
bool engine_exists(const char *name);

#endif
