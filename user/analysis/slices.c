// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/slices.h"

/* Weights seen and time handed out so far. Rounding the running sums keeps the total exact. */
struct progress {
	struct weight seen;
	struct weight given;
};

struct slicer {
	const struct recording *rec;
	struct progress *progress;
	slice_visitor *visit;
	void *context;
};

static u64 share(u64 total, u64 seen, u64 all, u64 *given)
{
	u64 before = *given;

	*given = seen >= all ? total : scale(total, seen, all);
	return *given - before;
}

static void slice_sample(const struct sample *sample, void *context)
{
	struct slicer *slicer = context;
	const struct account *account = &slicer->rec->accounts.at[sample->account];
	struct progress *progress = &slicer->progress[sample->account];
	struct slice slice = {
		.account = account,
		.time = sample->time,
		.stack = sample->stack,
		.parallelism = sample->parallelism,
		.cpu = sample->cpu,
	};

	weight_add(&progress->seen, sample->weight);
	slice.weight.wall_ns =
		share(account->total.wall_ns, progress->seen.wall_ns,
		      account->sampled.wall_ns + account->lost.wall_ns, &progress->given.wall_ns);
	slice.weight.cpu_ns =
		share(account->total.cpu_ns, progress->seen.cpu_ns,
		      account->sampled.cpu_ns + account->lost.cpu_ns, &progress->given.cpu_ns);
	slicer->visit(&slice, slicer->context);
}

static struct slice rest_of(const struct account *account, struct weight given)
{
	struct slice slice = {
		.kind = account->lost.cpu_ns ? SLICE_LOST : SLICE_UNSAMPLED,
		.account = account,
		.weight = { account->total.wall_ns - given.wall_ns,
			    account->total.cpu_ns - given.cpu_ns },
		.time = account->label.opened,
		.parallelism = 1,
		.cpu = account->label.cpu,
	};

	if (slice.weight.wall_ns)
		slice.parallelism = MAX(
			(slice.weight.cpu_ns + slice.weight.wall_ns / 2) / slice.weight.wall_ns, 1);
	return slice;
}

u64 slice_alone_ns(const struct slice *slice)
{
	const struct account *account = slice->account;
	struct weight total = account->total, all = account->sampled, given = {};
	struct slice rest;

	if (slice->kind != SLICE_WHOLE)
		return slice->parallelism == 1 ? slice->weight.wall_ns : 0;
	weight_add(&all, account->lost);
	if (account->nr_samples) {
		share(total.wall_ns, account->sampled.wall_ns, all.wall_ns, &given.wall_ns);
		share(total.cpu_ns, account->sampled.cpu_ns, all.cpu_ns, &given.cpu_ns);
	}
	rest = rest_of(account, given);
	return scale(total.wall_ns, account->sampled_alone_ns, all.wall_ns) + slice_alone_ns(&rest);
}

void slices_for_each(const struct recording *rec, slice_visitor *visit, void *context)
{
	auto_free struct progress *progress = xcalloc_array(rec->accounts.count, sizeof(*progress));
	struct slicer slicer = { rec, progress, visit, context };

	recording_for_each_sample(rec, slice_sample, &slicer);
	for (size_t i = 0; i < rec->accounts.count; i++) {
		struct slice rest = rest_of(&rec->accounts.at[i], progress[i].given);

		if (rest.weight.wall_ns || rest.weight.cpu_ns)
			visit(&rest, context);
	}
}

void slices_for_each_whole(const struct recording *rec, slice_visitor *visit, void *context)
{
	vec_for_each(account, &rec->accounts)
		if (account->labelled &&
		    (account->total.wall_ns || account->total.cpu_ns || account->nr_samples))
			visit(&(struct slice){ .kind = SLICE_WHOLE,
					       .account = account,
					       .weight = account->total },
			      context);
}

void slices_for_each_blocked(const struct recording *rec, slice_visitor *visit, void *context)
{
	vec_for_each(wait, &rec->waits) {
		const struct account *account = &rec->accounts.at[wait->account];

		if (account->labelled && wait->left && wait->ready > wait->left)
			visit(&(struct slice){ .kind = SLICE_BLOCKED,
					       .account = account,
					       .weight.wall_ns = wait->ready - wait->left,
					       .time = wait->ready,
					       .stack = wait->stack },
			      context);
	}
}

static bool ends_at_its_time(const struct slice *slice)
{
	return slice->kind == SLICE_SAMPLED || slice->kind == SLICE_BLOCKED;
}

void slice_span(const struct slice *slice, u64 *start, u64 *end)
{
	u64 length = MAX(MAX(slice->weight.cpu_ns, slice->weight.wall_ns), 1);

	*start = ends_at_its_time(slice) ? slice->time - MIN(length, slice->time) : slice->time;
	*end = *start + length;
}

bool slice_cut(const struct slice *slice, u64 from, u64 to, struct slice *part)
{
	struct weight whole = slice->weight;
	u64 start, end, before, upto;

	slice_span(slice, &start, &end);
	before = overlap(start, end, 0, from);
	upto = overlap(start, end, 0, to);
	*part = *slice;
	part->continues |= before > 0;
	part->time = start + (ends_at_its_time(slice) ? upto : before);
	part->weight.wall_ns =
		scale(whole.wall_ns, upto, end - start) - scale(whole.wall_ns, before, end - start);
	part->weight.cpu_ns =
		scale(whole.cpu_ns, upto, end - start) - scale(whole.cpu_ns, before, end - start);
	return upto > before;
}

void slice_for_each_part(const struct slice *slice, u64 origin, u64 width, u64 from, u64 to,
			 slice_visitor *visit, void *context)
{
	u64 start, end, first, last, latest = MAX(to, from + 1) - 1;
	struct slice part;

	slice_span(slice, &start, &end);
	first = (MIN(MAX(start, from), latest) - origin) / width;
	last = (MIN(MAX(end, from), latest) - origin) / width;
	for (u64 quantum = first; quantum <= last; quantum++) {
		if (!slice_cut(slice, quantum == first ? 0 : origin + quantum * width,
			       quantum == last ? ~0ULL : origin + (quantum + 1) * width, &part))
			continue;
		part.quantum = quantum;
		visit(&part, context);
	}
}
