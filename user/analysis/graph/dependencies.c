// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph/data_flow.h"
#include "analysis/graph/slots.h"

/* A job that is shorter than this is an echo or a mkdir, and no piece of work of its own. */
#define LONGEST_CHORE (20 * NS_PER_MS)

const char *const dependency_kind_names[NR_DEPENDENCY_KINDS] = {
	"nothing", "file", "sequence", "held-back", "assumed", "slot", "unknown",
};

/* What the files show of one job. */
struct inputs {
	bool any;
	u64 latest; /* when the last of them was there */
};

struct builder {
	struct dependencies *dependencies;
	const struct jobs *jobs;
	const struct slot_history *histories;
	struct inputs *inputs;
};

static void add(struct builder *builder, u32 job, u32 on, enum dependency_kind kind,
		enum certainty certainty, enum barrier barrier)
{
	*vec_push(&builder->dependencies->all) =
		(struct dependency){ job,	   on,	      job_process(builder->jobs, on)->end,
				     .kind = kind, certainty, barrier };
}

static bool compiles(const struct jobs *jobs, u32 job)
{
	enum step_kind kind = job_step(jobs, job)->kind;

	return kind == STEP_COMPILE || kind == STEP_CRATE || kind == STEP_PACKAGE;
}

static bool collects(const struct jobs *jobs, u32 job)
{
	enum step_kind kind = job_step(jobs, job)->kind;

	return kind == STEP_LINK || kind == STEP_ARCHIVE;
}

static bool is_chore(const struct jobs *jobs, u32 job)
{
	return process_length(job_process(jobs, job)) < LONGEST_CHORE && !collects(jobs, job) &&
	       !compiles(jobs, job);
}

static bool explains_itself(const struct builder *builder, u32 job)
{
	return builder->dependencies->has_files &&
	       job_driver(builder->jobs, job)->rule->names_inputs;
}

static void sort_jobs(struct builder *builder)
{
	const struct jobs *jobs = builder->jobs;
	bool observed = recording_says(jobs->rec, "files", "observed");

	for (u32 job = 1; job < jobs->all.count; job++) {
		struct job_facts *facts = &builder->dependencies->of_job[job];
		const struct task_event *exec =
			jobs->steps->programs.all.at[job_process(jobs, job)->program].exec;

		/* A compiler's headers are on no command line, and a driver's inputs on none at all. */
		facts->shows_inputs =
			observed || (builder->dependencies->has_files && exec && exec->args_size &&
				     job_step(jobs, job)->kind != STEP_COMPILE &&
				     job_step(jobs, job)->kind != STEP_DRIVER);
		facts->sorts = 1 << BARRIER_OF_ALL;
		if (!compiles(jobs, job) && (facts->wrote || !is_chore(jobs, job)))
			facts->sorts |= 1 << BARRIER_OF_GENERATORS;
		if (collects(jobs, job) && !facts->wrote)
			facts->sorts |= 1 << BARRIER_OF_UNSEEN;
	}
	vec_for_each(dependency, &builder->dependencies->all) {
		struct inputs *inputs = &builder->inputs[dependency->job];

		if (dependency->certainty == CERTAIN)
			*inputs = (struct inputs){ true, MAX(inputs->latest, dependency->time) };
	}
}

/*
 * Make starts each line of a recipe as a job. One that touches no file, and is followed in its slot
 * by one that writes, is taken for the line before it. It then needs what that line needs.
 */
static bool follows_in_recipe(const struct builder *builder, u32 job)
{
	const struct slot_history *history = &builder->histories[job];
	const struct job_facts *facts = builder->dependencies->of_job;
	const struct jobs *jobs = builder->jobs;
	u32 line = history->last_ended;

	return line && history->is_first && job_driver(jobs, job)->rule->has_jobserver &&
	       !explains_itself(builder, job) && !facts[line].wrote && !builder->inputs[line].any &&
	       !compiles(jobs, line) && !collects(jobs, line) &&
	       job_step(jobs, line)->kind != STEP_DRIVER &&
	       (facts[job].wrote || is_chore(jobs, line));
}

static void join_recipes(struct builder *builder)
{
	const struct jobs *jobs = builder->jobs;
	dependency_vec *all = &builder->dependencies->all;
	auto_free u32 *head = xcalloc_array(jobs->all.count, sizeof(u32));
	size_t nr_from_files = all->count;

	for (u32 job = 1; job < jobs->all.count; job++) {
		u32 line = builder->histories[job].last_ended;

		if (!follows_in_recipe(builder, job))
			continue;
		head[job] = head[line] ?: line;
		add(builder, job, line, AFTER_SEQUENCE, LIKELY, NO_BARRIER);
	}
	for (size_t i = 0; i < nr_from_files; i++) {
		struct dependency copy = all->at[i];

		copy.job = head[copy.job];
		if (copy.job <= copy.on || copy.certainty != CERTAIN ||
		    copy.time > job_process(jobs, copy.job)->start)
			continue;
		copy.certainty = LIKELY;
		*vec_push(all) = copy;
		builder->inputs[copy.job] =
			(struct inputs){ true, MAX(builder->inputs[copy.job].latest, copy.time) };
	}
	/* Line after line in one slot shows nothing about free ones. */
	for (u32 job = 1; job < jobs->all.count; job++)
		if (head[job])
			builder->inputs[job] =
				(struct inputs){ true, job_process(jobs, job)->start };
}

/* Only the last of the jobs that it waited for can be seen. If that ran alone, it waited for all. */
static void add_held_back(struct builder *builder, u32 job)
{
	const struct slot_history *history = &builder->histories[job];
	u32 on = history->held_until;

	if (!on || explains_itself(builder, job) ||
	    builder->inputs[job].latest >= job_process(builder->jobs, on)->end)
		return;
	add(builder, job, on, AFTER_HELD_BACK, CERTAIN, NO_BARRIER);
	if (on == history->last_ended && history->is_first && history->is_alone)
		add(builder, job, on, AFTER_HELD_BACK, LIKELY, BARRIER_OF_ALL);
}

/* What a job could have waited for while every slot was taken. */
static void add_assumed(struct builder *builder, u32 job)
{
	const struct slot_history *history = &builder->histories[job];
	const struct inputs *inputs = &builder->inputs[job];
	const struct jobs *jobs = builder->jobs;
	bool is_plain =
		inputs->any || job_step(jobs, job)->kind == STEP_COMPILE || is_chore(jobs, job);
	u32 on = history->last_ended;

	if (!on || (explains_itself(builder, job) && (inputs->any || compiles(jobs, job))))
		return;
	if (collects(jobs, job))
		add(builder, job, on, AFTER_ASSUMED, LIKELY,
		    inputs->any ? BARRIER_OF_UNSEEN : BARRIER_OF_ALL);
	if (history->held_until == on && inputs->latest >= job_process(jobs, on)->end)
		return;
	add(builder, job, on, AFTER_ASSUMED, POSSIBLE,
	    builder->dependencies->has_files && is_plain ? BARRIER_OF_GENERATORS : BARRIER_OF_ALL);
}

static int compare_dependencies(const void *left, const void *right)
{
	const struct dependency *a = left, *b = right;

	return COMPARE(a->job, b->job)		 ?:
		       COMPARE(a->time, b->time) ?:
		       COMPARE(b->kind, a->kind) ?:
						   COMPARE(b->certainty, a->certainty);
}

static struct dependency reason_to_start(const struct builder *builder, u32 job)
{
	const struct slot_history *history = &builder->histories[job];
	const struct jobs *jobs = builder->jobs;
	struct dependency after = { job, .kind = AFTER_NOTHING };
	u32 freed_by = history->freed_by;

	dependency_for_each(dependency, builder->dependencies, job)
		if (dependency->certainty <= LIKELY && dependency->barrier <= BARRIER_OF_ALL)
			after = *dependency;
	if (!freed_by || job_process(jobs, freed_by)->end <= after.time ||
	    job_process(jobs, freed_by)->end <
		    job_process(jobs, job_driver(jobs, job)->first_job)->start)
		return after;
	if (history->is_first && history->is_alone && freed_by != history->last_ended)
		return (struct dependency){ job, history->last_ended,
					    job_process(jobs, history->last_ended)->end,
					    .kind = AFTER_UNKNOWN };
	return (struct dependency){ job, freed_by, job_process(jobs, freed_by)->end,
				    .kind = AFTER_SLOT };
}

void dependencies_init(struct dependencies *dependencies, const struct jobs *jobs,
		       const struct interner *names)
{
	auto_free struct inputs *inputs = xcalloc_array(jobs->all.count, sizeof(*inputs));
	auto_free struct slot_history *histories = slot_histories_create(jobs);
	struct builder builder = { dependencies, jobs, histories, inputs };

	*dependencies = (struct dependencies){
		.of_job = xcalloc_array(jobs->all.count, sizeof(struct job_facts)),
		.has_files = recording_says(jobs->rec, "files", "observed") ||
			     (recording_says(jobs->rec, "files", "inferred") &&
			      !recording_says(jobs->rec, "arguments", "no")),
	};
	vec_reserve(&dependencies->all, 1);
	data_flow_find(dependencies, jobs, names);
	sort_jobs(&builder);
	join_recipes(&builder);
	for (u32 job = 1; job < jobs->all.count; job++) {
		add_held_back(&builder, job);
		add_assumed(&builder, job);
	}
	vec_sort(&dependencies->all, compare_dependencies);
	for (size_t i = dependencies->all.count; i--;) {
		struct job_facts *facts = &dependencies->of_job[dependencies->all.at[i].job];

		facts->first = i;
		facts->count++;
	}
	for (u32 job = 1; job < jobs->all.count; job++)
		dependencies->of_job[job].after = reason_to_start(&builder, job);
}

void dependencies_deinit(struct dependencies *dependencies)
{
	vec_deinit(&dependencies->all);
	free(dependencies->of_job);
}
