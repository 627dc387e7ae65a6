/* SPDX-License-Identifier: GPL-2.0-only */
/* A service's bottleneck, in plain words and as fields. */
#ifndef WPLAT_RENDER_FORMAT_BOTTLENECK_ADVICE_H
#define WPLAT_RENDER_FORMAT_BOTTLENECK_ADVICE_H

#include <json-c/json.h>
#include <stdio.h>

#include "analysis/service/bottleneck.h"

/* For the caller to free. @percent is its part of the elapsed time. */
char *bottleneck_advice(const struct names *names, const struct bottleneck *bottleneck,
			double percent);
/* Those that a build's findings do not have. */
void bottleneck_add_json(json_object *finding, const struct names *names,
			 const struct bottleneck *bottleneck);

/* What to do about a lock, by the state of its holder. */
extern const char *const bottleneck_lock_remedies[NR_ACTIVITY_STATES];

/* These two give nothing if the name is unknown. */
void bottleneck_put_named(FILE *out, const struct names *names, const char *before, u32 name,
			  const char *after);
void bottleneck_add_name(json_object *object, const char *key, const struct names *names, u32 name);
/* What follows its thread's name, such as "ran in parse, called from main". */
void bottleneck_put_occupation(FILE *out, const struct names *names,
			       const struct occupation *occupation);
void bottleneck_add_occupation(json_object *object, const struct names *names,
			       const struct occupation *occupation);

#endif
