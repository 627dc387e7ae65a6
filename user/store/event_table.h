/* SPDX-License-Identifier: GPL-2.0-only */
/* What the reader keeps of the sampled events. Private to it. */
#ifndef WPLAT_STORE_EVENT_TABLE_H
#define WPLAT_STORE_EVENT_TABLE_H

#include "store/events.h"

struct event_table {
	VEC(struct sampled_event) events;
	bool declared;
	bool has_samples;
	struct event_view *view; /* NULL until a declared event is chosen */
};

void event_table_load_event(struct recording *rec, struct cursor *in);
void event_table_load_time(struct recording *rec, struct cursor *in);
/* Reads the start of a record of samples. NULL if that names no event which can have any. */
struct sampled_event *event_table_begin_samples(struct recording *rec, struct cursor *in);
/* After the last record. Returns false if they contradict one another. */
bool event_table_finish(struct recording *rec);
void event_table_destroy(struct event_table *table);

/* What the chosen event puts in the place of an info, or NULL. */
const char *event_view_info(const struct event_view *view, const char *key);
void event_view_for_each_sample(const struct recording *rec, sample_visitor *visit, void *context);
void event_view_destroy(struct event_view *view);

#endif
