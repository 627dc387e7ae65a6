/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison of several runs a side, for scripts. */
#ifndef WPLAT_RENDER_TEXT_GATE_JSON_H
#define WPLAT_RENDER_TEXT_GATE_JSON_H

#include "analysis/diff/gate.h"
#include "render/format/json.h"

json_object *gate_json_create(const struct gate *gate);

#endif
