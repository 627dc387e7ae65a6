/* SPDX-License-Identifier: GPL-2.0-only */
/* Measures what a hit of a probe costs, by recording a child of our own with the same engine. */
#ifndef WPLAT_CAPTURE_SESSION_CALIBRATION_H
#define WPLAT_CAPTURE_SESSION_CALIBRATION_H

#include "capture/base/engine.h"

/* All zeros is one that has not been run. */
struct calibration {
	struct capture_options options;
	struct file_table files;
	struct engine *engine;
};

/* Sets the times of hits in @engine's ->costs. They stay 0, for unknown, if anything fails. */
void calibration_run(struct calibration *calibration, struct engine *engine);
void calibration_deinit(struct calibration *calibration);

#endif
