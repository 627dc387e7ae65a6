/* SPDX-License-Identifier: GPL-2.0-only */
/* The programs that run a number of jobs at once, and how they are told that number. */
#ifndef WPLAT_ANALYSIS_GRAPH_DRIVERS_H
#define WPLAT_ANALYSIS_GRAPH_DRIVERS_H

#include "analysis/model/programs.h"

#define UNLIMITED_SLOTS (~0U)

struct driver_rule {
	const char *program;
	char letter;	    /* of the option that gives its slots */
	const char *option; /* the long form, or NULL */
	enum {
		DEFAULT_OF_ONE,
		DEFAULT_OF_NINJA,
		DEFAULT_UNKNOWN,
	} usual;
	bool has_jobserver; /* it shares the slots of such a driver above it */
	bool names_inputs;  /* a job waits only for what its command line names */
};

/* For a program that has no rule, and was seen to start a job whenever one ended. */
extern const struct driver_rule unknown_driver;

/* NULL if it is no driver. */
const struct driver_rule *driver_rule_find(const struct recording *rec,
					   const struct program *program);
/* The slots that its arguments give it, or 0. */
u32 driver_stated_slots(const struct driver_rule *rule, const struct program *program);
/* Those that it has otherwise, or 0 if a setting that is not recorded can change them. */
u32 driver_usual_slots(const struct driver_rule *rule, const struct recording *rec, double cpus);

#endif
