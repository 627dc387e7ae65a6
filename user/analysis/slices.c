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

	*given = seen >= all ? total : (u64)((unsigned __int128)total * seen / all);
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

static void slice_rest(struct slicer *slicer, const struct account *account, struct weight given)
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
	if (slice.weight.wall_ns || slice.weight.cpu_ns)
		slicer->visit(&slice, slicer->context);
}

void slices_for_each(const struct recording *rec, slice_visitor *visit, void *context)
{
	auto_free struct progress *progress = xcalloc_array(rec->accounts.count, sizeof(*progress));
	struct slicer slicer = { rec, progress, visit, context };

	recording_for_each_sample(rec, slice_sample, &slicer);
	for (size_t i = 0; i < rec->accounts.count; i++)
		slice_rest(&slicer, &rec->accounts.at[i], progress[i].given);
}
