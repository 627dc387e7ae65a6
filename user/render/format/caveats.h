/* SPDX-License-Identifier: GPL-2.0-only */
/* What a prediction could not see, and what to record so that it can. */
#ifndef WPLAT_RENDER_FORMAT_CAVEATS_H
#define WPLAT_RENDER_FORMAT_CAVEATS_H

#include "analysis/build/predictor.h"
#include "render/format/json.h"

/* Those of the predictor's that are among @wanted. */
void caveats_put(FILE *out, const struct predictor *predictor, u32 wanted);
void caveats_add_json(json_object *object, const struct predictor *predictor);

#endif
