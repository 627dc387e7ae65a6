// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "analysis/query/filter.h"

static bool has_list(const struct filter *filter, enum key_level least)
{
	for (enum key key = 0; key < NR_LISTED_KEYS; key++)
		if (filter->lists[key].count && key_infos[key].level >= least)
			return true;
	return false;
}

bool filter_chooses_threads(const struct filter *filter)
{
	return filter->steps.count || filter->lists[KEY_COMM].count;
}

bool filter_has_names(const struct filter *filter)
{
	return filter->steps.count || filter->spans.given || has_list(filter, KEY_OF_THREAD);
}

bool filter_needs_code(const struct filter *filter)
{
	return has_list(filter, KEY_OF_CODE);
}

bool filter_narrows(const struct filter *filter)
{
	return filter->parallelism.count || filter->time.given || filter_has_names(filter);
}

bool filter_is_exact(const struct filter *filter)
{
	return !filter->parallelism.count && !filter->time.given && !filter->spans.given &&
	       !has_list(filter, KEY_OF_SAMPLE);
}

void filter_deinit(struct filter *filter)
{
	vec_deinit(&filter->parallelism);
	vec_deinit(&filter->steps);
	vec_deinit(&filter->spans.names);
	for (enum key key = 0; key < NR_LISTED_KEYS; key++)
		vec_deinit(&filter->lists[key]);
}

/* Names may hold commas themselves, so the name is looked for and the list is not split. */
static bool list_has(const char *list, const char *name, size_t length)
{
	for (const char *item = list; item; item = strchr(item, ',')) {
		item += *item == ',';
		if (strncmp(item, name, length) != 0)
			item += strspn(item, " ");
		if (!strncmp(item, name, length) && (!item[length] || item[length] == ','))
			return true;
	}
	return false;
}

bool matcher_takes_name(struct matcher *matcher, enum key key, u32 name)
{
	enum {
		REFUSED = 1,
		LISTED
	};
	const typed_vec *lists = key < NR_LISTED_KEYS ? &matcher->filter->lists[key] : NULL;
	u64 question = (u64)key << 32 | name, verdict;

	if (!lists || !lists->count)
		return true;
	verdict = map_get(&matcher->verdicts, question);
	if (!verdict) {
		const char *text = names_text(matcher->names, name);
		size_t bare = key == KEY_SYM ? script_name_length(text) : 0;

		verdict = REFUSED;
		vec_for_each(list, lists)
			if (list_has(*list, text, strlen(text)) ||
			    (bare && list_has(*list, text, bare)))
				verdict = LISTED;
		map_set(&matcher->verdicts, question, verdict);
	}
	return verdict == LISTED;
}

/* The innermost frame of a wait is always the scheduler's, so there any frame will do, as at either end of a branch. */
static bool takes_value(struct matcher *matcher, enum key key, const struct weighted_sample *sample)
{
	const struct recording *rec = matcher->names->rec;
	bool anywhere = matcher->filter->with_callers || recording_has_branches(rec) ||
			sample->labels.source != SOURCE_ON_CPU;

	if (anywhere && key_infos[key].level == KEY_OF_CODE)
		for (u32 stack = sample->stack; stack; stack = rec->stacks.at[stack].caller)
			if (matcher_takes_name(matcher, key,
					       key_frame_value(matcher->names, key, stack)))
				return true;
	return matcher_takes_name(matcher, key, key_value(matcher->names, key, sample));
}

/* A name that is typed in full matches even if it has brackets or stars of its own. */
static bool name_matches(const struct matcher *matcher, u32 id)
{
	const char *name = names_text(matcher->names, id);

	vec_for_each(pattern, &matcher->filter->steps)
		if (!strcmp(*pattern, name) || !fnmatch(*pattern, name, 0))
			return true;
	return false;
}

/* A program comes after the one that started it. */
static const bool *chosen_programs(struct matcher *matcher)
{
	const struct steps *steps = names_steps(matcher->names);

	if (matcher->programs)
		return matcher->programs;
	matcher->programs = xcalloc_array(steps->programs.all.count, sizeof(bool));
	for (u32 i = 1; i < steps->programs.all.count; i++) {
		const struct step *step = &steps->all.at[steps->of_program[i]];

		matcher->programs[i] = matcher->programs[steps->programs.all.at[i].parent] ||
				       name_matches(matcher, step->name) ||
				       name_matches(matcher, step->plain_name);
	}
	return matcher->programs;
}

bool matcher_lacks_steps(struct matcher *matcher)
{
	return matcher->filter->steps.count &&
	       !memchr(chosen_programs(matcher), true,
		       names_steps(matcher->names)->programs.all.count);
}

static bool takes_step(struct matcher *matcher, const struct account *account)
{
	return !matcher->filter->steps.count ||
	       chosen_programs(matcher)[names_program(matcher->names, account)];
}

bool matcher_takes_thread(struct matcher *matcher, const struct account *account)
{
	if (!account)
		return !filter_chooses_threads(matcher->filter);
	return takes_step(matcher, account) &&
	       matcher_takes_name(matcher, KEY_COMM,
				  names_string(matcher->names, account->label.comm));
}

bool matcher_takes(struct matcher *matcher, const struct weighted_sample *sample)
{
	const struct filter *filter = matcher->filter;
	const struct account *account = sample->labels.account;

	if (filter->parallelism.count &&
	    (!ranges_contain(&filter->parallelism, sample->labels.parallelism) ||
	     (!account && sample->labels.source == SOURCE_ON_CPU)))
		return false;
	if (!account)
		return !filter_has_names(filter);
	if (!takes_step(matcher, account))
		return false;
	for (enum key key = 0; key < NR_LISTED_KEYS; key++)
		if (filter->lists[key].count && !takes_value(matcher, key, sample))
			return false;
	return true;
}

void matcher_deinit(struct matcher *matcher)
{
	map_deinit(&matcher->verdicts);
	free(matcher->programs);
}
