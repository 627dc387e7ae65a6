// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "analysis/diff/step_pairs.h"
#include "analysis/model/step_rules.h"

#define UNPAIRED (~0ULL)
#define ALL_PARTS (~0U)
#define RANDOM_LENGTH 6 /* the least that mkstemp() makes */

/* Each round blurs the names that are still alone, and pairs those that then look the same. */
static const struct blur {
	u32 parts;	  /* how many of a path's last parts are kept */
	bool suffixes;	  /* are dropped, so that a name without one takes in all that have one */
	bool temporaries; /* become a star, and all the names that then look the same are joined */
	bool options;	  /* are dropped, with numbers */
	bool arguments;	  /* are all dropped */
} rounds[] = {
	{ .parts = ALL_PARTS, .suffixes = true },
	{ .parts = 3 },
	{ .parts = 2 },
	{ .parts = 1 },
	{ .parts = 1, .suffixes = true },
	{ .parts = ALL_PARTS, .temporaries = true },
	{ .parts = 1, .temporaries = true },
	{ .parts = 1, .options = true },
	{ .parts = 1, .options = true, .arguments = true },
};

struct look {
	u32 counts[NR_SIDES];
	u32 suffixed[NR_SIDES];
	u32 names[NR_SIDES];
};

/* Process ids, hashes, and what mktemp, gcc and Python's tempfile make up. */
static bool is_made_up(const char *word, const char *run, size_t length)
{
	bool digit = false, upper = false, lower = false;

	for (size_t i = 0; i < length; i++) {
		digit |= !!isdigit((u8)run[i]);
		upper |= i && isupper((u8)run[i]);
		lower |= !!islower((u8)run[i]);
	}
	if (length < RANDOM_LENGTH)
		return length >= 3 && strspn(run, "0123456789") == length;
	return digit || (upper && lower) || (length == 8 && !strncmp(run, "cc", 2)) ||
	       (length > 8 && !strncmp(run, "tmp", 3)) ||
	       (run - word >= 4 && !strncmp(run - 4, "tmp.", 4));
}

static void put_word(byte_vec *out, const char *word, const struct blur *blur)
{
	const char *at = word + strlen(word);

	for (u32 parts = 0; at > word && (at[-1] != '/' || ++parts < blur->parts);)
		at--;
	while (*at) {
		size_t length = 0;

		while (isalnum((u8)at[length]) || (length && at[length] == '_'))
			length++;
		if (blur->temporaries && is_made_up(word, at, length))
			*vec_push(out) = '*';
		else
			bytes_append(out, at, length ?: 1);
		at += length ?: 1;
	}
}

/* How many words say which program it is. One that is known by its subject needs them all. */
static size_t words_of_program(const char *first)
{
	for (enum step_kind kind = STEP_OTHER + 1; kind < NR_STEP_KINDS; kind++)
		if (!strcmp(first, step_kind_names[kind]))
			return kind == STEP_SHELL ? 2 : ALL_PARTS;
	return 1;
}

static bool is_of_kind(const char *name, enum step_kind kind)
{
	size_t length = strlen(step_kind_names[kind]);

	return !strncmp(name, step_kind_names[kind], length) && name[length] == ' ';
}

/* A step has a suffix only in a build that has other work of the same name. */
static size_t length_without_suffix(const char *name)
{
	const char *suffix = is_of_kind(name, STEP_COMPILE) ? strstr(name, " -o ") :
			     is_of_kind(name, STEP_SCRIPT)  ? strstr(name, " in ") :
							      NULL;

	return suffix ? (size_t)(suffix - name) : strlen(name);
}

static u32 look_of(struct interner *looks, const char *name, const struct blur *blur)
{
	auto_free char *copy =
		xstrndup_text(name, blur->suffixes ? length_without_suffix(name) : strlen(name));
	char *rest = copy, *word = strsep(&rest, " ");
	size_t most = blur->arguments ? words_of_program(word) : ALL_PARTS;
	byte_vec out = {};
	u32 id;

	put_word(&out, word, blur);
	for (size_t count = 1; count < most && (word = strsep(&rest, " ")); count++) {
		if (blur->options && (*word == '-' || !word[strspn(word, "0123456789.")]))
			continue;
		*vec_push(&out) = ' ';
		put_word(&out, word, blur);
	}
	*vec_push(&out) = 0;
	id = interner_add_text(looks, (const char *)out.at);
	vec_deinit(&out);
	return id;
}

/* The one name on its side, if it has no suffix: an id + 1. Otherwise UNPAIRED. */
static u64 plain_name(const struct interner *texts, const struct look *look)
{
	for (enum side side = 0; side < NR_SIDES; side++) {
		const char *name = interner_get(texts, look->names[side]);

		if (look->counts[side] == 1 && !name[length_without_suffix(name)] &&
		    look->suffixed[!side] == look->counts[!side])
			return look->names[side] + 1ULL;
	}
	return UNPAIRED;
}

/* Returns an id + 1, or UNPAIRED. */
static u64 row_name(struct step_pairs *pairs, struct interner *texts, const struct look *look,
		    const char *blurred, const struct blur *blur)
{
	if (!look->counts[BEFORE] || !look->counts[AFTER])
		return UNPAIRED;
	if (blur->suffixes &&
	    (look->counts[BEFORE] + look->counts[AFTER] > 2 || plain_name(texts, look) == UNPAIRED))
		return plain_name(texts, look);
	if (look->counts[BEFORE] > 1 || look->counts[AFTER] > 1)
		return blur->temporaries && strchr(blurred, '*') ?
			       interner_add_text(texts, blurred) + 1ULL :
			       UNPAIRED;
	map_set(&pairs->former, look->names[AFTER], look->names[BEFORE] + 1ULL);
	return look->names[AFTER] + 1ULL;
}

static void play_round(struct step_pairs *pairs, struct interner *texts, const struct blur *blur)
{
	auto_free struct look *all = xcalloc_array(
		pairs->shared[BEFORE].count + pairs->shared[AFTER].count, sizeof(*all));
	struct interner looks = {};
	struct map look_by_name = {};

	for (enum side side = 0; side < NR_SIDES; side++)
		map_for_each(slot, &pairs->shared[side]) {
			const char *name = interner_get(texts, slot->key);
			u32 id;

			if (slot->value != UNPAIRED)
				continue;
			id = look_of(&looks, name, blur);
			all[id].suffixed[side] += !!name[length_without_suffix(name)];
			all[id].counts[side]++;
			all[id].names[side] = slot->key;
			map_set(&look_by_name, slot->key, id + 1ULL);
		}
	for (enum side side = 0; side < NR_SIDES; side++)
		map_for_each(slot, &pairs->shared[side]) {
			u32 id = map_get(&look_by_name, slot->key) - 1;

			if (slot->value == UNPAIRED)
				slot->value = row_name(pairs, texts, &all[id],
						       interner_get(&looks, id), blur);
		}
	interner_deinit(&looks);
	map_deinit(&look_by_name);
}

void step_pairs_add(struct step_pairs *pairs, enum side side, u32 name)
{
	map_set(&pairs->shared[side], name, UNPAIRED);
}

void step_pairs_settle(struct step_pairs *pairs, struct interner *texts)
{
	for (enum side side = 0; side < NR_SIDES; side++)
		map_for_each(slot, &pairs->shared[side])
			if (map_get(&pairs->shared[!side], slot->key))
				slot->value = slot->key + 1;
	for (size_t i = 0; i < ARRAY_SIZE(rounds); i++)
		play_round(pairs, texts, &rounds[i]);
	for (enum side side = 0; side < NR_SIDES; side++)
		map_for_each(slot, &pairs->shared[side])
			if (slot->value == UNPAIRED)
				slot->value = slot->key + 1;
}

void step_pairs_deinit(struct step_pairs *pairs)
{
	for (enum side side = 0; side < NR_SIDES; side++)
		map_deinit(&pairs->shared[side]);
	map_deinit(&pairs->former);
}
