// SPDX-License-Identifier: GPL-2.0-only
#include "render/export/trace_events.h"

json_object *trace_event_of(const struct tracer *tracer, const char *phase, u32 track,
			    const char *name, json_object **args)
{
	json_object *event = json_object_new_object();

	json_add_text(event, "ph", phase);
	json_add_text(event, "name", name);
	json_add_number(event, "pid", tracer->process);
	json_add_number(event, "tid", tracer->process + track);
	*args = json_add_object(event, "args");
	return event;
}

void trace_put_event(struct tracer *tracer, json_object *event)
{
	fputs(tracer->begun ? ",\n" : "\n", tracer->out);
	json_put(tracer->out, event);
	tracer->begun = true;
}

void trace_name_track(struct tracer *tracer, u32 track, const char *name)
{
	json_object *args, *event = trace_event_of(tracer, "M", track,
						   track ? "thread_name" : "process_name", &args);

	json_add_text(args, "name", name);
	trace_put_event(tracer, event);
}
