/* SPDX-License-Identifier: GPL-2.0-only */
/* What is wrong with a machine, and what would put it right. */
#ifndef WPLAT_DOCTOR_DIAGNOSIS_H
#define WPLAT_DOCTOR_DIAGNOSIS_H

#include "doctor/engine_probe.h"
#include "doctor/system_info.h"

enum severity {
	SEVERITY_OK,
	SEVERITY_WARNING, /* something will not work, now or after a reboot */
	SEVERITY_FAILURE, /* this user cannot record through the module */
};

struct check_result {
	const char *check;
	const char *problem; /* a name that scripts can rely on, or NULL if all is well */
	enum severity severity;
	char *text;
	char *fix; /* lines that share the text's memory, or NULL if all is well */
};

struct diagnosis {
	VEC(struct check_result) results;
	bool failed;
	const char *engine; /* that record would use, or NULL */
	const char *proviso;
};

void diagnosis_init(struct diagnosis *diagnosis, const struct system_info *info,
		    const struct engine_probe *probe);
void diagnosis_deinit(struct diagnosis *diagnosis);

#endif
