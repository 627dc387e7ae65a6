// SPDX-License-Identifier: GPL-2.0-only
#include "store/comms.h"
#include "store/records.h"
#include "util/text.h"

#define LONGEST_COMM 15

/* By itself, or after a cgroup's name. */
static bool may_end_in_cut_comm(const char *text)
{
	size_t length = strlen(text);

	return length >= LONGEST_COMM && (u8)text[length - 1] >= 0x80 &&
	       (length == LONGEST_COMM || text[length - LONGEST_COMM - 1] == '/');
}

/* Adds a string of whole characters for each of those, and maps the one's id to the other's. */
static void add_whole_strings(struct recording *rec, struct map *whole)
{
	for (u32 id = 1, count = rec->strings.count; id < count; id++) {
		auto_free char *text = NULL;

		if (!may_end_in_cut_comm(recording_string(rec, id)))
			continue;
		text = xformat("%s", recording_string(rec, id));
		text_drop_cut_character(text);
		if (!strcmp(text, recording_string(rec, id)))
			continue;
		map_set(whole, id, rec->strings.count);
		*vec_push(&rec->strings) = rec->text.count;
		bytes_append(&rec->text, text, strlen(text) + 1);
	}
}

static void replace(const struct map *whole, u32 *comm)
{
	*comm = map_get(whole, *comm) ?: *comm;
}

static void replace_in_wait(const struct map *whole, struct wait *wait)
{
	replace(whole, &wait->waker);
	replace(whole, &wait->holder);
}

bool comms_drop_cut_characters(struct recording *rec)
{
	struct map whole = {};
	bool valid;

	add_whole_strings(rec, &whole);
	if (!whole.count)
		return true;
	valid = records_load_waits(rec);
	vec_for_each(account, &rec->accounts) {
		replace(&whole, &account->label.comm);
		replace(&whole, &account->waker);
	}
	vec_for_each(wait, &rec->waits)
		replace_in_wait(&whole, wait);
	vec_for_each(wait, &rec->open_waits)
		replace_in_wait(&whole, wait);
	vec_for_each(share, &rec->delay_shares)
		replace(&whole, &share->behind);
	vec_for_each(event, &rec->task_events)
		if (event->kind == TASK_RENAME)
			replace(&whole, &event->name);
	map_deinit(&whole);
	return valid;
}
