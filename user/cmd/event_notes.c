// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/event_notes.h"
#include "cmd/message.h"
#include "render/format/style.h"
#include "store/event_choice.h"

#define MAX_LISTED 8

static int most_samples_first(const void *left, const void *right, void *context)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	return COMPARE(recording_event(context, b)->nr_samples, recording_event(context, a)->nr_samples) ?:
		       COMPARE(a, b);
}

static char *list_of(const struct recording *rec, const u32_vec *ids)
{
	char *list = xformat("%s", "");

	for (size_t i = 0; i < MIN(ids->count, MAX_LISTED + 1); i++) {
		const struct sampled_event *event = recording_event(rec, ids->at[i]);
		auto_free char *before = list;

		if (i == MAX_LISTED)
			list = xformat("%s and %zu more", before, ids->count - i);
		else
			list = xformat("%s%s%s (%s sample%s)", before, i ? ", " : "", event->name,
				       style_count(event->nr_samples).text,
				       event->nr_samples == 1 ? "" : "s");
	}
	return list;
}

void event_notes_on_others(const struct recording *rec, const char *path)
{
	auto_free char *list = NULL;
	u32_vec others = {};

	if (recording_hides_samples(rec))
		return;
	for (u32 id = 0; id < recording_nr_events(rec); id++)
		if (!recording_event(rec, id)->is_shown)
			*vec_push(&others) = id;
	if (!others.count)
		return;
	qsort_r(others.at, others.count, sizeof(u32), most_samples_first, (void *)rec);
	list = list_of(rec, &others);
	message_note("this shows %s; %s also has %s: choose with --event NAME",
		     recording_info(rec, "event"), path, list);
	vec_deinit(&others);
}
