/* SPDX-License-Identifier: GPL-2.0-only */
/* A service's bottleneck, in plain words and as fields. */
#ifndef WPLAT_RENDER_FORMAT_BOTTLENECK_ADVICE_H
#define WPLAT_RENDER_FORMAT_BOTTLENECK_ADVICE_H

#include <json-c/json.h>

#include "analysis/service/bottleneck.h"

/* For the caller to free. @percent is its part of the elapsed time. */
char *bottleneck_advice(const struct names *names, const struct bottleneck *bottleneck,
			double percent);
/* Those that a build's findings do not have. */
void bottleneck_add_json(json_object *finding, const struct names *names,
			 const struct bottleneck *bottleneck);

#endif
