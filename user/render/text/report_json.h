/* SPDX-License-Identifier: GPL-2.0-only */
/* The profile as JSON. */
#ifndef WPLAT_RENDER_TEXT_REPORT_JSON_H
#define WPLAT_RENDER_TEXT_REPORT_JSON_H

#include <json-c/json.h>
#include <stdio.h>

#include "analysis/build/report.h"

void report_json_fill_row(json_object *object, const struct profile *profile,
			  const struct scope_profile *scope, const struct row *row);
/* The profile is flat, not a hierarchy. */
void report_json_write(FILE *out, const struct report *report);
/* Returns the array that it added. @findings may be NULL. */
json_object *report_json_add_findings(json_object *scope, const struct names *names,
				      const struct findings *findings);

#endif
