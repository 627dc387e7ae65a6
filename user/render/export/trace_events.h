/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of a trace in Chrome's JSON format. */
#ifndef WPLAT_RENDER_EXPORT_TRACE_EVENTS_H
#define WPLAT_RENDER_EXPORT_TRACE_EVENTS_H

#include "render/format/json.h"

struct tracer {
	FILE *out;
	struct selection *selection;
	u64 process; /* the id of the scope in hand, which its tracks count from */
	bool begun;
};

json_object *trace_event_of(const struct tracer *tracer, const char *phase, u32 track,
			    const char *name, json_object **args);
/* It frees the event. */
void trace_put_event(struct tracer *tracer, json_object *event);
/* Track 0 is the scope itself. */
void trace_name_track(struct tracer *tracer, u32 track, const char *name);

#endif
