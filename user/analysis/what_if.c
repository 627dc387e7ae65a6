// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/what_if.h"
#include "util/text.h"

#define MAX_FACTOR 1e6

/* The narrowest comes first, and wins. */
static const enum key named_keys[] = { KEY_SYM, KEY_DSO, KEY_STEP, KEY_COMM };

struct gain {
	double all;
	double alone;
};

struct builder {
	struct selection *selection;
	change_vec *changes;
	struct estimate *estimates;
	struct gain *gains;
	struct map verdicts; /* from a key and a name to 2 + the index of its change, or 1 */
};

/* Returns what follows it, or NULL if @text does not start with a speed. */
static const char *parse_factor(const char *text, double *factor)
{
	char *end;

	*factor = strtod(text, &end);
	if (end == text || !(*factor >= 1 / MAX_FACTOR && *factor <= MAX_FACTOR))
		return NULL;
	end += strspn(end, " ");
	end += !strncmp(end, "×", strlen("×")) ? strlen("×") : *end == 'x' || *end == 'X';
	end += strspn(end, " ");
	if (!end[strspn(end, ", ")])
		return end + strlen(end);
	/* 1,5x is a decimal comma, and not a list. */
	return *end == ',' && strchr(end, '=') ? end : NULL;
}

/* A name may hold = and commas itself, so an item ends at the first = that a speed follows. */
struct error *changes_parse(change_vec *changes, const char *text)
{
	const char *item = text;

	do {
		const char *sign = item += strspn(item, ", "), *end = NULL;
		double factor = 0;
		size_t length;

		while (!end && (sign = strchr(sign, '=')))
			end = parse_factor(++sign, &factor);
		for (length = end ? sign - 1 - item : 0; length && item[length - 1] == ' ';)
			length--;
		if (!length)
			return error_remedy(
				error_create("--what-if takes NAME=SPEED, not '%s'", text),
				"xz=4x is four times as fast, and xz=0.5x half as fast");
		*vec_push(changes) = (struct change){ xstrndup_text(item, length), factor, false };
		item = end;
	} while (*item);
	return NULL;
}

void changes_deinit(change_vec *changes)
{
	vec_for_each(change, changes)
		free(change->name);
	vec_deinit(changes);
}

/* A step answers to its whole name, and to each side of the first space in it. */
static bool answers_to(enum key key, const char *name, const char *typed)
{
	const char *space = key == KEY_STEP ? strchr(name, ' ') : NULL;

	return !strcmp(name, typed) ||
	       (space && (!strcmp(space + 1, typed) || (strlen(typed) == (size_t)(space - name) &&
							!strncmp(name, typed, space - name))));
}

static u64 judge(struct builder *builder, enum key key, const char *name)
{
	u64 verdict = 1;

	vec_for_each(change, builder->changes) {
		if (!answers_to(key, name, change->name))
			continue;
		change->matched = true;
		verdict = 2 + (change - builder->changes->at);
	}
	return verdict;
}

static const struct change *change_for(struct builder *builder, const struct slice *slice)
{
	struct names *names = &builder->selection->names;
	const struct change *found = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(named_keys); i++) {
		u32 name = key_value(names, named_keys[i], slice);
		u64 question = (u64)named_keys[i] << 32 | name;
		u64 verdict = map_get(&builder->verdicts, question);

		if (!verdict) {
			verdict = judge(builder, named_keys[i], names_text(names, name));
			map_set(&builder->verdicts, question, verdict);
		}
		if (verdict > 1 && !found)
			found = &builder->changes->at[verdict - 2];
	}
	return found;
}

static void add_slice(const struct slice *slice, void *context)
{
	struct builder *builder = context;
	const struct account *account = slice->account;
	const struct change *change = change_for(builder, slice);
	u32 place = builder->selection->place[account->label.scope] - 1;
	u64 ns = slice->weight.wall_ns;

	if (!change)
		return;
	/* Less work also spends less time waiting for a CPU while the scope stands still. */
	if (account->waits)
		ns += scale(account->waits->gap_ns[WPLAT_REASON_RUNNABLE], slice->weight.cpu_ns,
			    account->total.cpu_ns);
	builder->estimates[place].affected_ns += ns;
	builder->gains[place].all += (double)ns * (1 - 1 / change->factor);
	if (slice->parallelism > 1)
		return;
	builder->estimates[place].alone_ns += ns;
	builder->gains[place].alone += (double)ns * (1 - 1 / change->factor);
}

static struct error *no_such_name(const struct builder *builder, const char *typed)
{
	const char *nearest = "";
	size_t least = ~0UL;

	map_for_each(slot, &builder->verdicts) {
		const char *name = names_text(&builder->selection->names, (u32)slot->key);
		size_t distance = slot->key >> 32 == KEY_SYM ? least : text_distance(name, typed);

		if (distance < least) {
			least = distance;
			nearest = name;
		}
	}
	return error_remedy(
		error_create("no command, step, library or function is named '%s'", typed),
		"the nearest is '%s'; see: wplat report -s step", nearest);
}

static u64 less(u64 ns, double gain)
{
	return (u64)MIN(MAX((double)ns - gain, 0), 1e19);
}

struct error *what_if_estimate(struct selection *selection, change_vec *changes,
			       struct estimate *estimates)
{
	auto_free struct gain *gains = xcalloc_array(selection->scopes.count, sizeof(*gains));
	struct builder builder = { selection, changes, estimates, gains, {} };
	struct error *error = NULL;

	selection_for_each_slice(selection, add_slice, &builder);
	for (u32 i = 0; i < selection->scopes.count; i++) {
		estimates[i].elapsed_ns =
			less(selection_scope(selection, i)->elapsed_ns, gains[i].all);
		estimates[i].cautious_ns =
			less(selection_scope(selection, i)->elapsed_ns, gains[i].alone);
		estimates[i].is_shaky =
			ratio(estimates[i].alone_ns, estimates[i].affected_ns) < 0.9;
	}
	vec_for_each(change, changes)
		if (!change->matched && !error)
			error = no_such_name(&builder, change->name);
	map_deinit(&builder.verdicts);
	return error;
}
