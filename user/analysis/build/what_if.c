// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "analysis/build/what_if.h"
#include "analysis/query/query.h"
#include "util/text.h"

#define MAX_FACTOR 1e6

/* What the changes do to one account. */
struct effect {
	double cpu_gain_ns;
	const struct change *of_thread; /* one that covers its waiting too, or NULL */
};

struct builder {
	struct selection *selection;
	change_vec *changes;
	struct estimate *estimates;
	struct effect *effects;
	const struct change **inherited; /* by program: from the nearest step above that has one */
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

/* A step answers to its whole name or a pattern for it, and to each side of its first space. */
static bool answers_to(enum key key, const char *name, const char *typed)
{
	const char *space = key == KEY_STEP ? strchr(name, ' ') : NULL;

	return !strcmp(name, typed) ||
	       (key == KEY_STEP && strpbrk(typed, "*?") && !fnmatch(typed, name, 0)) ||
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

/* Returns @found, or else the change that names this, or NULL. */
static const struct change *change_named(struct builder *builder, enum key key, u32 name,
					 const struct change *found)
{
	u64 question = (u64)key << 32 | name, verdict = map_get(&builder->verdicts, question);

	if (!verdict) {
		verdict = judge(builder, key, names_text(&builder->selection->names, name));
		map_set(&builder->verdicts, question, verdict);
	}
	return found ?: verdict > 1 ? &builder->changes->at[verdict - 2] : NULL;
}

static const struct change *change_of_step(struct builder *builder, const struct step *step,
					   const struct change *found)
{
	found = change_named(builder, KEY_STEP, step->name, found);
	return change_named(builder, KEY_STEP, step->plain_name, found);
}

/* A driver's step is its own time, and any other's covers all that it started. */
static void hand_down(struct builder *builder)
{
	const struct steps *steps = names_steps(&builder->selection->names);

	builder->inherited =
		xcalloc_array(steps->programs.all.count, sizeof(const struct change *));
	for (u32 index = 1; index < steps->programs.all.count; index++) {
		const struct step *step = &steps->all.at[steps->of_program[index]];
		const struct change *own = change_of_step(builder, step, NULL);

		builder->inherited[index] =
			own && step->kind != STEP_DRIVER ?
				own :
				builder->inherited[steps->programs.all.at[index].parent];
	}
}

/* The narrowest wins. */
static const struct change *change_for(struct builder *builder,
				       const struct weighted_sample *sample, struct effect *effect)
{
	struct names *names = &builder->selection->names;
	const struct account *account = sample->labels.account;
	const struct change *found = change_of_step(builder, names_step(names, account), NULL);

	found = change_named(builder, KEY_COMM, key_value(names, KEY_COMM, sample), found);
	effect->of_thread = found ?: builder->inherited[names_program(names, account)];
	found = change_named(builder, KEY_SYM, key_value(names, KEY_SYM, sample), NULL);
	found = change_named(builder, KEY_DSO, key_value(names, KEY_DSO, sample), found);
	return found ?: effect->of_thread;
}

static void add_time(struct builder *builder, u32 place, const struct change *change, u64 ns,
		     bool alone)
{
	struct estimate *estimate = &builder->estimates[place];

	estimate->affected_ns += ns;
	estimate->alone_ns += alone ? ns : 0;
	estimate->question.gain_ns += (double)ns * (1 - 1 / change->factor);
}

static void add_sample(const struct weighted_sample *sample, void *context)
{
	struct builder *builder = context;
	const struct account *account = sample->labels.account;
	const struct change *change;
	struct effect *effect;
	u64 ns = sample->weight.wall_ns;

	if (!account)
		return;
	effect = &builder->effects[account - builder->selection->rec->accounts.at];
	change = change_for(builder, sample, effect);
	if (sample->labels.source == SOURCE_IDLE) {
		if (effect->of_thread)
			add_time(builder, sample->labels.place, effect->of_thread, ns, true);
		return;
	}
	if (!change)
		return;
	effect->cpu_gain_ns += (double)sample->weight.cpu_ns * (1 - 1 / change->factor);
	/* Less work also spends less time waiting for a CPU while the scope stands still. */
	if (account->waits)
		ns += scale(account->waits->gap_ns[WPLAT_REASON_RUNNABLE], sample->weight.cpu_ns,
			    account->total.cpu_ns);
	add_time(builder, sample->labels.place, change, ns, sample->labels.parallelism <= 1);
}

/* A process's blocked time is divided among its threads' names by the idle time that they ended. */
static double blocked_weight(const struct jobs *jobs, size_t index)
{
	const struct account *account = &jobs->rec->accounts.at[index];
	u32 process = jobs_process_of(jobs, account);
	double ns = 1;

	if (!process ||
	    jobs->steps->programs.of_account[index] != jobs->processes.at[process].program)
		return 0;
	for (int reason = WPLAT_REASON_DISK; account->waits && reason < WPLAT_NR_REASONS; reason++)
		ns += (double)account->waits->gap_ns[reason];
	return ns;
}

static struct pace *paces_create(const struct builder *builder, const struct predictor *predictor)
{
	const struct jobs *jobs = &predictor->graph.jobs;
	auto_free double *weights = xcalloc_array(jobs->processes.count, sizeof(double));
	struct pace *paces = predictor_paces_create(predictor);

	for (size_t i = 0; i < jobs->rec->accounts.count; i++)
		weights[jobs_process_of(jobs, &jobs->rec->accounts.at[i])] +=
			blocked_weight(jobs, i);
	for (size_t i = 0; i < jobs->rec->accounts.count; i++) {
		u32 index = jobs_process_of(jobs, &jobs->rec->accounts.at[i]);
		const struct process *process = &jobs->processes.at[index];
		const struct effect *effect = &builder->effects[i];

		if (!index)
			continue;
		paces[index].cpu -= (float)(effect->cpu_gain_ns / (double)MAX(process->cpu_ns, 1));
		if (effect->of_thread)
			paces[index].blocked -=
				(float)(blocked_weight(jobs, i) / MAX(weights[index], 1) *
					(1 - 1 / effect->of_thread->factor));
	}
	return paces;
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

/* With no graph, it gains anything from all of that wall time to nothing. */
static struct prediction predict_by_wall_time(u64 elapsed_ns, double gain_ns)
{
	u64 changed = (u64)MIN(MAX((double)elapsed_ns - gain_ns, 0), 1e19);

	return (struct prediction){ .elapsed_ns = changed,
				    .low_ns = MIN(changed, elapsed_ns),
				    .high_ns = MAX(changed, elapsed_ns),
				    .worst_ns = MAX(changed, elapsed_ns),
				    .is_vague = true };
}

static void conclude(const struct builder *builder, u32 place, struct predictor *predictor)
{
	u64 elapsed_ns = selection_scope(builder->selection, place)->elapsed_ns;
	struct estimate *estimate = &builder->estimates[place];
	struct prediction *prediction = &estimate->prediction;

	*prediction = predict_by_wall_time(elapsed_ns, estimate->question.gain_ns);
	if (predictor) {
		estimate->question.paces = paces_create(builder, predictor);
		*prediction = predictor_predict(predictor, &estimate->question);
	}
}

struct error *estimates_create(struct estimate **estimates, struct selection *selection,
			       struct predictor *predictors, change_vec *changes)
{
	auto_free struct effect *effects =
		xcalloc_array(selection->rec->accounts.count, sizeof(*effects));
	struct builder builder = { selection, changes, .effects = effects };
	struct query query = { SOURCE_ON_CPU | SOURCE_IDLE,
			       { { KEY_SYM }, 1 },
			       METRICS_OF_TIME,
			       .gaps_by_thread = true,
			       GAP_TO_OWNER };
	struct error *error = NULL;

	builder.estimates = *estimates =
		xcalloc_array(selection->scopes.count, sizeof(**estimates));
	hand_down(&builder);
	query_for_each(selection, &query, add_sample, NULL, &builder);
	vec_for_each(change, changes)
		if (!change->matched && !error)
			error = no_such_name(&builder, change->name);
	for (u32 place = 0; !error && place < selection->scopes.count; place++)
		conclude(&builder, place, predictors ? &predictors[place] : NULL);
	free(builder.inherited);
	map_deinit(&builder.verdicts);
	return error;
}

void estimates_destroy(struct estimate *estimates, const struct selection *selection)
{
	for (u32 place = 0; estimates && place < selection->scopes.count; place++)
		free((void *)estimates[place].question.paces);
	free(estimates);
}
