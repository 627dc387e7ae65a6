/* SPDX-License-Identifier: GPL-2.0-only */
/* What wplat doctor prints. */
#ifndef WPLAT_DOCTOR_DIAGNOSIS_OUTPUT_H
#define WPLAT_DOCTOR_DIAGNOSIS_OUTPUT_H

#include <stdio.h>

#include "doctor/diagnosis.h"

void diagnosis_write_text(FILE *out, const struct diagnosis *diagnosis);
void diagnosis_write_json(FILE *out, const struct diagnosis *diagnosis);

#endif
