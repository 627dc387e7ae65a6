// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/on_cpu.h"
#include "store/event_choice.h"

/* Weights seen and time handed out so far. Rounding the running sums keeps the total exact. */
struct progress {
	struct weight seen;
	struct weight given;
};

struct reader {
	const struct selection *selection;
	struct progress *progress;
	struct weighted_sample sample;
	weighted_sample_visitor *visit;
	void *context;
};

static inline u64 share(u64 total, u64 seen, u64 all, u64 *given)
{
	u64 before = *given, product;

	if (seen >= all)
		*given = total;
	else if (__builtin_mul_overflow(total, seen, &product))
		*given = scale(total, seen, all);
	else
		*given = product / all;
	return *given - before;
}

static inline struct weight share_out(const struct account *account, struct progress *progress,
				      struct weight weight)
{
	weight_add(&progress->seen, weight);
	return (struct weight){
		share(account->total.wall_ns, progress->seen.wall_ns,
		      account->sampled.wall_ns + account->lost.wall_ns, &progress->given.wall_ns),
		share(account->total.cpu_ns, progress->seen.cpu_ns,
		      account->sampled.cpu_ns + account->lost.cpu_ns, &progress->given.cpu_ns),
	};
}

static struct weight rest_of(const struct account *account, const struct progress *progress)
{
	return (struct weight){ account->total.wall_ns - progress->given.wall_ns,
				account->total.cpu_ns - progress->given.cpu_ns };
}

u32 on_cpu_average_parallelism(struct weight weight)
{
	return weight.wall_ns ? MAX((weight.cpu_ns + weight.wall_ns / 2) / weight.wall_ns, 1) : 1;
}

u64 on_cpu_alone_ns(const struct weighted_sample *sample)
{
	const struct account *account = sample->labels.account;
	struct progress progress = {};
	struct weight rest;

	if (!sample->whole_account)
		return sample->labels.parallelism == 1 ? sample->weight.wall_ns : 0;
	if (account->nr_samples || account->sampled.wall_ns)
		share_out(account, &progress, account->sampled);
	rest = rest_of(account, &progress);
	return scale(account->total.wall_ns, account->sampled_alone_ns,
		     account->sampled.wall_ns + account->lost.wall_ns) +
	       (on_cpu_average_parallelism(rest) == 1 ? rest.wall_ns : 0);
}

static void read_sample(const struct sample *stored, void *context)
{
	struct reader *reader = context;
	const struct selection *selection = reader->selection;
	const struct account *account = &selection->rec->accounts.at[stored->account];
	struct weighted_sample *sample = &reader->sample;

	sample->number++;
	if (!selection->place[account->label.scope])
		return;
	sample->count = recording_counts_sample(selection->rec, stored->time);
	sample->labels.account = account;
	sample->labels.place = selection->place[account->label.scope] - 1;
	sample->labels.parallelism = stored->parallelism;
	sample->labels.cpu = stored->cpu;
	sample->labels.syscall = stored->syscall;
	if (selection->rec->hardware)
		sample->labels.hardware = &selection->rec->hardware->entries.at[stored->hardware];
	sample->stack = stored->stack;
	sample->time = stored->time;
	sample->weight = share_out(account, &reader->progress[stored->account], stored->weight);
	reader->visit(sample, reader->context);
}

static void read_with_counters(const struct sample *stored, const u64 *counters, void *context)
{
	((struct reader *)context)->sample.counters = counters;
	read_sample(stored, context);
}

static struct weighted_sample of_account(const struct selection *selection,
					 const struct account *account, struct weight weight)
{
	struct weighted_sample sample = selection_sample(selection, account, SOURCE_ON_CPU);

	sample.labels.parallelism = on_cpu_average_parallelism(weight);
	sample.labels.syscall = SYSCALL_UNSAMPLED;
	sample.stand_in = account->lost.cpu_ns ? NAME_LOST : NAME_UNSAMPLED;
	sample.weight = weight;
	return sample;
}

void on_cpu_for_each_sample(const struct selection *selection, weighted_sample_visitor *visit,
			    void *context)
{
	const struct recording *rec = selection->rec;
	auto_free struct progress *progress = xcalloc_array(rec->accounts.count, sizeof(*progress));
	struct reader reader = { selection, progress,
				 selection_sample(selection, NULL, SOURCE_ON_CPU), visit, context };

	if (recording_nr_counters(rec))
		recording_for_each_with_counters(rec, read_with_counters, &reader);
	else
		recording_for_each_sample(rec, read_sample, &reader);
	vec_for_each(account, &rec->accounts) {
		struct weight rest = rest_of(account, &progress[account - rec->accounts.at]);
		struct weighted_sample sample;

		if (!selection_has_account(selection, account) || !(rest.wall_ns || rest.cpu_ns))
			continue;
		sample = of_account(selection, account, rest);
		visit(&sample, context);
	}
}

void on_cpu_for_each_account(const struct selection *selection, weighted_sample_visitor *visit,
			     void *context)
{
	const struct account_counts *counts = recording_account_counts(selection->rec);

	vec_for_each(account, &selection->rec->accounts) {
		struct weighted_sample sample;

		if (!selection_has_account(selection, account) ||
		    !(account->total.wall_ns || account->total.cpu_ns || account->nr_samples))
			continue;
		sample = of_account(selection, account, account->total);
		sample.count = account->nr_samples;
		sample.whole_account = true;
		if (counts) {
			const struct account_counts *own =
				&counts[account - selection->rec->accounts.at];

			sample.count = own->nr_samples;
			sample.events = own->events;
			sample.counters = own->counters;
		}
		visit(&sample, context);
	}
}
