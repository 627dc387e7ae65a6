/* SPDX-License-Identifier: GPL-2.0-only */
/* What wplat doctor prints. */
#ifndef WPLAT_RENDER_DIAGNOSIS_H
#define WPLAT_RENDER_DIAGNOSIS_H

#include <stdio.h>

#include "analysis/diagnosis.h"

void diagnosis_write_text(FILE *out, const struct diagnosis *diagnosis);
void diagnosis_write_json(FILE *out, const struct diagnosis *diagnosis);

#endif
