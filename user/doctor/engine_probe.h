/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel answers when each engine is tried, on this process alone. Nothing is loaded. */
#ifndef WPLAT_DOCTOR_ENGINE_PROBE_H
#define WPLAT_DOCTOR_ENGINE_PROBE_H

#include "util/error.h"

enum event_outcome {
	EVENT_DELIVERS,
	EVENT_SILENT, /* it opens, and gives no sample */
	EVENT_ABSENT,
	EVENT_FORBIDDEN,
};

#define NR_TRIED_EVENTS 6

struct engine_probe {
	struct error *unreachable; /* why there is no talking to the module, or NULL */
	struct error *refusal;	   /* why it then makes no recording, or NULL */
	bool may_watch_cpus;
	bool gives_build_ids;
	bool counts_losses;
	struct {
		const char *name;
		enum event_outcome outcome;
	} events[NR_TRIED_EVENTS]; /* the default first */
};

void engine_probe_init(struct engine_probe *probe);
void engine_probe_deinit(struct engine_probe *probe);

#endif
