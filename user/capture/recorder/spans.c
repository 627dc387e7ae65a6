// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/spans.h"

static void write_kinds(struct spans *spans)
{
	if (spans->has_kinds)
		return;
	spans->has_kinds = true;
	vec_for_each(name, &spans->options->spans)
		writer_span_kind(
			spans->writer,
			&(struct span_kind){ .name = writer_string(spans->writer, *name) });
}

void spans_take(struct spans *spans, const struct wplat_record_span *record)
{
	if (record->span >= spans->options->spans.count || record->began > record->header.time)
		return;
	write_kinds(spans);
	writer_span(spans->writer, &(struct span){
					   .began = record->began,
					   .length_ns = record->header.time - record->began,
					   .running_ns = record->running_ns,
					   .runnable_ns = record->runnable_ns,
					   .blocked_ns = record->blocked_ns,
					   .scope = record->scope,
					   .pid = record->pid,
					   .tid = record->tid,
					   .kind = record->span,
					   .flags = record->header.flags,
				   });
}

void spans_checkpoint(struct spans *spans)
{
	write_kinds(spans);
}

void spans_rotate(struct spans *spans, struct writer *writer)
{
	spans->writer = writer;
	spans->has_kinds = false;
}
