// SPDX-License-Identifier: GPL-2.0-only
#include "join/infos.h"
#include "store/counts.h"

/* A reader relies on these for all of a recording, so where runs differ the lesser claim holds. */
static const struct {
	const char *key;
	const char *value;
} lesser_claims[] = {
	{ "off-cpu", "no" },
	{ "engine", "perf" },
	{ "arguments", "no" },
	{ "files", "inferred" },
};

bool info_key_holds_for_parts(const char *key)
{
	static const char *const others[] = { "run",	    "boot", "segment", "segment-start",
					      "clock-zero", "date", "cut",     COUNT_INFO_KEY };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strcmp(key, others[i]))
			return false;
	return true;
}

static struct joined_info *info_of(struct joined_infos *infos, const char *key)
{
	u32 id = interner_add_text(&infos->keys, key);

	return vec_slot(&infos->by_key, id);
}

const struct joined_info *joined_infos_get(struct joined_infos *infos, const char *key)
{
	return info_of(infos, key);
}

static void set(struct joined_info *info, const char *value)
{
	if (info->value && !strcmp(info->value, value))
		return;
	free(info->earlier);
	info->earlier = info->value;
	info->value = xformat("%s", value);
}

void joined_infos_take(struct joined_infos *infos, const struct recording *rec,
		       struct writer *writer, bool with_counts)
{
	struct map taken = {};

	/* A key's latest value holds. */
	for (size_t i = rec->infos.count; i--;) {
		const char *key = recording_string(rec, rec->infos.at[i].key);
		u32 id = interner_add_text(&infos->keys, key);

		if (info_key_holds_for_parts(key) && !map_get(&taken, id))
			set(info_of(infos, key), recording_string(rec, rec->infos.at[i].value));
		map_set(&taken, id, 1);
	}
	map_deinit(&taken);
	vec_for_each(info, &rec->infos)
		if (with_counts && !strcmp(recording_string(rec, info->key), COUNT_INFO_KEY))
			writer_info(writer, COUNT_INFO_KEY, recording_string(rec, info->value));
}

void joined_infos_write(struct joined_infos *infos, struct writer *writer)
{
	for (u32 id = 0; id < infos->by_key.count; id++)
		if (infos->by_key.at[id].value)
			writer_info(writer, interner_get(&infos->keys, id),
				    infos->by_key.at[id].value);
	for (size_t i = 0; i < ARRAY_SIZE(lesser_claims); i++)
		if (info_of(infos, lesser_claims[i].key)->earlier)
			writer_info(writer, lesser_claims[i].key, lesser_claims[i].value);
}

void joined_infos_deinit(struct joined_infos *infos)
{
	vec_for_each(info, &infos->by_key) {
		free(info->value);
		free(info->earlier);
	}
	vec_deinit(&infos->by_key);
	interner_deinit(&infos->keys);
}
