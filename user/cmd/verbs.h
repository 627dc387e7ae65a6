/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef WPLAT_CMD_VERBS_H
#define WPLAT_CMD_VERBS_H

#include "cmd/cmdline.h"

extern const struct verb record_verb, report_verb, waits_verb, path_verb, export_verb, script_verb,
	list_verb;

#endif
