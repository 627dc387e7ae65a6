/* SPDX-License-Identifier: GPL-2.0-only */
/* What --label adds to an export, such as the commit that was built. */
#ifndef WPLAT_RENDER_EXPORT_LABELS_H
#define WPLAT_RENDER_EXPORT_LABELS_H

#include "util/base.h"

#define MAX_LABEL_KEY 64

struct export_label {
	char key[MAX_LABEL_KEY + 1];
	const char *value;
};

typedef VEC(struct export_label) export_label_vec;

#endif
