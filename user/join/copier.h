/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives what one recording holds the ids that it has in another. A name or a stack is written when
 * it is first asked for, and once, however many of the sources have it.
 */
#ifndef WPLAT_JOIN_COPIER_H
#define WPLAT_JOIN_COPIER_H

#include "store/events.h"
#include "store/spans.h"

/* How a source must be opened, so that it has everything. */
#define COPIER_READS (READ_DETAILS | READ_ALL_FILES | READ_NATIVE)

struct copied_ids {
	u32_vec of_source;
	struct interner known;
};

/* To start, set ->writer and zero the rest. Nothing else may write code or wait objects to it. */
struct copier {
	struct writer *writer;
	const struct recording *rec;
	u32 boot; /* wait objects of different ones are never the same */
	u32_vec strings;
	u32_vec stacks;
	struct copied_ids dsos;
	struct copied_ids symbols;
	struct copied_ids frames;
	struct copied_ids objects;
	u32_vec namesakes; /* by wait object: how many before it have its kind and name */
	struct interner kind_names;
	u32 span_kinds[WPLAT_MAX_SPANS];
	char *events; /* those of the first source, in words */
	u32_vec path;
};

/* The first type of record in @rec that no copy carries over, or 0. */
u32 copier_foreign_type(const struct recording *rec);

/* Makes @rec the source, and writes its events and kinds of spans. Fails if they do not fit. */
struct error *copier_turn_to(struct copier *copier, const struct recording *rec);
void copier_deinit(struct copier *copier);

u32 copier_string(struct copier *copier, u32 id);
/* Those of every event. If the source declares none, their counts are NULL. */
void copier_for_each_sample(const struct copier *copier, event_sample_visitor *visit,
			    void *context);
/* These leave times, accounts and scopes to the caller. */
struct account_label copier_label(struct copier *copier, const struct account_label *label);
void copier_write_sample(struct copier *copier, struct sample sample, u32 event, const u64 *counts,
			 u32 nr_counts);
struct wait copier_wait(struct copier *copier, const struct wait *wait);
struct task_event copier_task_event(struct copier *copier, const struct task_event *event);
/* The account's sums of waits, with its latest waker; all zeros if it has none. */
struct wplat_waits copier_account_waits(const struct copier *copier, const struct account *account);

#endif
