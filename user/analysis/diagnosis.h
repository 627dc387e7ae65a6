/* SPDX-License-Identifier: GPL-2.0-only */
/* What is wrong with a machine, and what would put it right. */
#ifndef WPLAT_ANALYSIS_DIAGNOSIS_H
#define WPLAT_ANALYSIS_DIAGNOSIS_H

#include "capture/survey.h"
#include "capture/trial.h"

enum severity {
	SEVERITY_OK,
	SEVERITY_WARNING, /* something will not work, now or after a reboot */
	SEVERITY_FAILURE, /* this user cannot record through the module */
};

struct finding {
	const char *check;
	const char *problem; /* a name that scripts can rely on, or NULL if all is well */
	enum severity severity;
	char *text;
	char *fix; /* lines that share the text's memory, or NULL if all is well */
};

struct diagnosis {
	VEC(struct finding) findings;
	bool failed;
	const char *engine; /* that record would use, or NULL */
	const char *proviso;
};

void diagnosis_init(struct diagnosis *diagnosis, const struct survey *survey,
		    const struct trial *trial);
void diagnosis_deinit(struct diagnosis *diagnosis);

#endif
