// SPDX-License-Identifier: GPL-2.0-only
#include "store/counts.h"

#define NR_FIELDS 7

char *count_encode(const struct count *count)
{
	return xformat("%u %u %d %d %llu %llu %llu %s", count->scope, count->state, count->is_time,
		       count->never_zero, count->value, count->enabled_ns, count->running_ns,
		       count->event);
}

static bool decode(const char *text, struct count *count)
{
	u64 fields[NR_FIELDS];

	for (size_t i = 0; i < NR_FIELDS; i++) {
		char *end;

		fields[i] = strtoull(text, &end, 10);
		if (*end != ' ')
			return false;
		text = end + 1;
	}
	*count = (struct count){ text,	    fields[0], MIN(fields[1], NR_COUNT_STATES),
				 fields[2], fields[3], fields[4],
				 fields[5], fields[6] };
	return count->state < NR_COUNT_STATES;
}

void counts_of_recording(const struct recording *rec, count_vec *counts)
{
	struct count count;

	vec_for_each(info, &rec->infos)
		if (!strcmp(recording_string(rec, info->key), COUNT_INFO_KEY) &&
		    decode(recording_string(rec, info->value), &count) &&
		    (count.scope < rec->scopes.count || count.scope == COUNT_ALL_SCOPES))
			*vec_push(counts) = count;
}
