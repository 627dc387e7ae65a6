// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph/demand.h"

/* Beside running jobs, any more of a driver's time before a start is spent waiting for something. */
#define LONGEST_LAUNCH NS_PER_MS
/* Over less than this, samples are too few to show a width. */
#define SHORTEST_WIDE (10 * NS_PER_MS)
/* Threads that kept this much of the CPUs busy may be a pool that is sized by their number. */
#define SATURATED 0.75
/*
 * Go's compiler gives its back end a thread for each CPU, up to four, so on one CPU it shows none.
 * It was measured to keep 1.5 of two CPUs busy on a large package, which makes 2 of four.
 */
#define GO_WIDTH 1.5F
#define GO_WIDEST 2.0F

/* What a sampled phase has beside its CPU time. */
struct load {
	double active; /* the time that its threads ran or were ready to */
	double pooled; /* the CPU time of those that each take a slot */
};

/* The CPU time of some of a process's threads. */
struct threads {
	u64 sum;
	u64 most;
};

struct builder {
	struct phases *phases;
	const struct jobs *jobs;
	struct load *loads;	/* by phase */
	struct threads *all;	/* by process, as is the next */
	struct threads *pooled; /* rustc starts a thread for each unit of code, as slots allow */
	u64 *unsampled_ns;
	bool *is_pooled; /* by account */
	bool any_pooled;
};

static u64 own_length(const struct phase *phase)
{
	u64 length = phase->end - phase->resumed;

	return phase->in_company ? MIN(length, LONGEST_LAUNCH) : length;
}

static void add_thread(struct threads *threads, u64 cpu_ns)
{
	*threads = (struct threads){ threads->sum + cpu_ns, MAX(threads->most, cpu_ns) };
}

/* Returns whether any samples are needed. */
static bool take_accounts(struct builder *builder)
{
	const struct jobs *jobs = builder->jobs;
	bool any = false;

	vec_for_each(account, &jobs->rec->accounts) {
		u32 process = jobs_process_of(jobs, account);
		const char *comm = recording_string(jobs->rec, account->label.comm);

		if (!process)
			continue;
		if (!builder->phases->of_process[process].is_sampled || !account->sampled.cpu_ns) {
			builder->unsampled_ns[process] += account->total.cpu_ns;
			continue;
		}
		any = true;
		add_thread(&builder->all[process], account->total.cpu_ns);
		if (jobs->steps->all.at[jobs->processes.at[process].step].kind != STEP_CRATE ||
		    (strncmp(comm, "opt ", 4) != 0 && strncmp(comm, "lto ", 4) != 0))
			continue;
		add_thread(&builder->pooled[process], account->total.cpu_ns);
		builder->any_pooled = builder->is_pooled[account - jobs->rec->accounts.at] = true;
	}
	return any;
}

static void take_sample(const struct sample *sample, void *context)
{
	struct builder *builder = context;
	const struct account *account = &builder->jobs->rec->accounts.at[sample->account];
	u32 process = jobs_process_of(builder->jobs, account), index;
	u64 cpu_ns;

	if (!builder->phases->of_process[process].is_sampled || !account->sampled.cpu_ns)
		return;
	cpu_ns = scale(account->total.cpu_ns, sample->weight.cpu_ns, account->sampled.cpu_ns);
	index = phases_find(builder->phases, process, sample->time);
	builder->phases->all.at[index].cpu_ns += cpu_ns;
	builder->loads[index].active +=
		(double)cpu_ns *
		(1 + ratio(account->waits ? account->waits->delay_ns : 0, account->total.cpu_ns));
	builder->loads[index].pooled += builder->is_pooled[sample->account] ? (double)cpu_ns : 0;
}

/* The time without samples goes where the process was not waiting for a child. */
static void spread_rest(struct builder *builder, u32 index, struct phase *first, struct phase *last)
{
	const struct process *process = &builder->jobs->processes.at[index];
	u64 rest = builder->unsampled_ns[index], room = 0;

	for (const struct phase *phase = first; phase <= last; phase++)
		room += own_length(phase);
	for (struct phase *phase = first; phase <= last; phase++) {
		u64 part = phase == last ? rest : scale(rest, own_length(phase), room);

		rest -= part;
		room -= own_length(phase);
		phase->cpu_ns += part;
		builder->loads[phase - builder->phases->all.at].active +=
			(double)part * (1 + ratio(process->delay_ns, process->cpu_ns));
	}
}

/* Returns the time that it was neither running nor ready, which sampling can make negative. */
static double find_width(const struct builder *builder, struct phase *phase)
{
	const struct load *load = &builder->loads[phase - builder->phases->all.at];
	u32 nr_threads = builder->jobs->processes.at[phase->process].nr_threads;
	u64 length = phase->end - phase_start(builder->jobs, phase);

	if (length >= SHORTEST_WIDE)
		phase->width = (float)MIN(MAX(load->active / (double)length, 1), nr_threads);
	return own_length(phase) ? (double)own_length(phase) - load->active / phase->width : 0;
}

static void find_blocked(struct builder *builder, struct phase *first, struct phase *last)
{
	double net = 0, gross = 0;

	for (struct phase *phase = first; phase <= last; phase++) {
		double spare = find_width(builder, phase);

		net += spare;
		gross += MAX(spare, 0);
		phase->blocked_ns = (u64)MAX(spare, 0);
	}
	for (struct phase *phase = first; phase <= last; phase++)
		phase->blocked_ns = net > 0 ? (u64)((double)phase->blocked_ns * net / gross) : 0;
}

static bool hides_go_threads(const struct jobs *jobs, const struct process *process)
{
	const struct program *program = &jobs->steps->programs.all.at[process->program];

	return jobs->cpus <= 1 && jobs->steps->all.at[process->step].kind == STEP_PACKAGE &&
	       !strcmp(recording_string(jobs->rec, program->comm), "compile");
}

static void widen(const struct builder *builder, struct phase *phase)
{
	const struct jobs *jobs = builder->jobs;
	const struct process *process = &jobs->processes.at[phase->process];
	const struct load *load = &builder->loads[phase - builder->phases->all.at];
	const struct threads *all = &builder->all[phase->process];
	const struct threads *pooled = &builder->pooled[phase->process];
	enum step_kind kind = jobs->steps->all.at[process->step].kind;

	if (load->pooled > 0) {
		double part = MIN(load->pooled / (double)phase->cpu_ns, 1);

		phase->width = (float)MAX(phase->width,
					  1 / (1 - part + part * ratio(pooled->most, pooled->sum)));
	}
	phase->widest = (float)MAX(phase->width, ratio(all->sum, all->most));
	if (hides_go_threads(jobs, process)) {
		phase->width = MAX(phase->width, GO_WIDTH);
		phase->widest = MAX(phase->widest, GO_WIDEST);
	}
	if (all->sum > all->most && phase->width >= SATURATED * jobs->cpus && kind != STEP_CRATE &&
	    kind != STEP_PACKAGE)
		phase->widest = FORMAT_MAX_LEVELS;
}

/* A parent that was hard at work when a child ended was not waiting for it. */
static void defer_joins(struct builder *builder, u32 index)
{
	struct phases *phases = builder->phases;

	process_for_each_child(child, builder->jobs, index) {
		u32 *join = &phases->of_process[child].joined_by;
		const struct phase *before = &phases->all.at[*join - 1];
		u64 length = before->end - phase_start(builder->jobs, before);

		if (length >= SHORTEST_WIDE &&
		    builder->loads[*join - 1].active > (double)length / 2)
			*join = phases->of_process[index].last;
	}
}

bool demand_find(struct phases *phases, const struct jobs *jobs)
{
	size_t count = jobs->processes.count;
	auto_free struct load *loads = xcalloc_array(phases->all.count, sizeof(*loads));
	auto_free struct threads *threads = xcalloc_array(2 * count, sizeof(*threads));
	auto_free u64 *unsampled_ns = xcalloc_array(count, sizeof(u64));
	auto_free bool *is_pooled = xcalloc_array(jobs->rec->accounts.count, sizeof(bool));
	struct builder builder = { phases,	    jobs,	  loads,     threads,
				   threads + count, unsampled_ns, is_pooled, false };

	if (take_accounts(&builder))
		recording_for_each_sample(jobs->rec, take_sample, &builder);
	for (u32 index = 0; index < count; index++) {
		struct phase *first = &phases->all.at[phases->of_process[index].first];
		struct phase *last = &phases->all.at[phases->of_process[index].last];

		spread_rest(&builder, index, first, last);
		find_blocked(&builder, first, last);
		for (struct phase *phase = first; phase <= last; phase++)
			widen(&builder, phase);
		if (phases->of_process[index].is_sampled && !jobs->processes.at[index].driver)
			defer_joins(&builder, index);
	}
	return builder.any_pooled;
}
