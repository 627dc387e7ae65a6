// SPDX-License-Identifier: GPL-2.0-only
/*
 * An account's total in the cut is what a report gives it in the stretch. Its samples keep their
 * stored weights, which are only proportions, so that just those at the edges are rounded anew.
 */
#include "analysis/query/balance.h"
#include "analysis/query/on_cpu.h"
#include "cut/cutter.h"
#include "store/event_choice.h"

struct kept_sample {
	u64 number;
	struct weight weight; /* as it is stored */
};

struct kept_time {
	struct weight total;
	struct weight lost;
};

struct time_cutter {
	struct cutter *cutter;
	struct kept_time *times; /* by account */
	u64_vec *levels;	 /* by place: wall time by the parallelism of its samples */
	VEC(struct kept_sample) samples;
	size_t next; /* of those */
	u64 number;  /* of the latest sample of the event that is shown */
};

/*
 * Doubling a weight loses nothing. Small ones, such as counts, are doubled until they are as fine
 * as times, so that there can be a part of one.
 */
static u32 shift_of(const struct account *account)
{
	u64 sum = account->sampled.cpu_ns + account->lost.cpu_ns;

	return sum && account->total.cpu_ns / sum > 1 ?
		       63 - __builtin_clzll(account->total.cpu_ns / sum) :
		       0;
}

static struct weight as_stored(const struct account *account, struct weight part)
{
	struct weight sum = account->sampled;
	u32 shift = shift_of(account);

	weight_add(&sum, account->lost);
	return (struct weight){ scale(part.wall_ns, sum.wall_ns << shift, account->total.wall_ns),
				scale(part.cpu_ns, sum.cpu_ns << shift, account->total.cpu_ns) };
}

static void keep_sample(struct time_cutter *times, const struct weighted_sample *part)
{
	size_t count = times->samples.count;

	if (!count || times->samples.at[count - 1].number != part->number)
		*vec_push(&times->samples) = (struct kept_sample){ .number = part->number };
	weight_add(&times->samples.at[times->samples.count - 1].weight,
		   as_stored(part->labels.account, part->weight));
}

static void take_part(struct weighted_sample *part, void *context)
{
	struct time_cutter *times = context;
	const struct account *account = part->labels.account;
	struct kept_time *kept = &times->times[account - times->cutter->rec->accounts.at];
	size_t peak =
		selection_scope(times->cutter->selection, part->labels.place)->levels.count - 1;
	u32 level = MAX(MIN(part->labels.parallelism, peak), 1);

	if (part->labels.bucket != 1 || part->labels.reach ||
	    !cutter_takes_account(times->cutter, account) ||
	    !(part->weight.wall_ns || part->weight.cpu_ns || part->count))
		return;
	weight_add(&kept->total, part->weight);
	*vec_slot(&times->levels[part->labels.place], level) += part->weight.wall_ns;
	if (part->number)
		keep_sample(times, part);
	else if (part->stand_in == NAME_LOST)
		weight_add(&kept->lost, as_stored(account, part->weight));
}

/* Whether the reader gives the event's samples the shares of their accounts' totals. */
static bool shares_time(const struct recording *rec, u32 event)
{
	return !recording_declares_events(rec) ||
	       (rec->weights == WEIGHTS_LEDGER && recording_event(rec, event)->is_shown &&
		recording_event_is_timed(rec, recording_event(rec, event)));
}

static void copy_sample(const struct sample *sample, u32 event, const u64 *counts, u32 nr_counts,
			void *context)
{
	static const u64 no_counts[FORMAT_MAX_GROUP];
	struct time_cutter *times = context;
	struct cutter *cutter = times->cutter;
	const struct account *account = &cutter->rec->accounts.at[sample->account];
	u64 taken = sample->time - !!sample->time;
	bool inside = taken >= cutter->selection->from && taken < cutter->selection->to;
	struct sample copy = *sample;

	if (shares_time(cutter->rec, event)) {
		times->number++;
		if (times->next == times->samples.count ||
		    times->samples.at[times->next].number != times->number)
			return;
		copy.weight = times->samples.at[times->next++].weight;
	} else if (inside && cutter_takes_account(cutter, account)) {
		copy.weight.wall_ns <<= shift_of(account);
		copy.weight.cpu_ns <<= shift_of(account);
	} else {
		return;
	}
	copy.account = cutter_keep_account(cutter, account);
	copier_write_sample(&cutter->copier, copy, event, counts && !inside ? no_counts : counts,
			    nr_counts);
}

static void write_accounts(struct time_cutter *times)
{
	struct cutter *cutter = times->cutter;
	struct selection *selection = cutter->selection;

	for (u32 place = 0; selection->balances && place < selection->scopes.count; place++)
		balance_rewind(&selection->balances[place]);
	vec_for_each(account, &cutter->rec->accounts) {
		struct kept_time *kept = &times->times[account - cutter->rec->accounts.at];
		u32 place;

		if (!kept->total.wall_ns && !kept->total.cpu_ns)
			continue;
		place = selection->place[account->label.scope] - 1;
		if (selection->balances && selection_cuts(selection, place))
			balance_fit(&selection->balances[place].at[1], &kept->total);
		writer_account_time(cutter->writer, cutter_keep_account(cutter, account),
				    kept->total, kept->lost);
	}
}

static void write_unplaced(struct cutter *cutter, u32 place)
{
	const struct stretch *stretch = &cutter->selection->stretches[place];
	struct account_label label = { ACCOUNT_ID_UNPLACED(place), stretch->start, .scope = place };

	if (!stretch->unplaced.wall_ns && !stretch->unplaced.cpu_ns)
		return;
	label.comm = label.cgroup = writer_string(cutter->writer, "[unplaced]");
	writer_account(cutter->writer, &label);
	writer_account_time(cutter->writer, label.id, stretch->unplaced, (struct weight){});
}

/* Only samples say how many threads ran when, so the busy time is shared out as theirs is. */
static void estimate_levels(u64_vec *levels, const struct stretch *stretch)
{
	u32 average = MIN(on_cpu_average_parallelism(stretch->busy), FORMAT_MAX_LEVELS - 1);
	u64 sum = 0, seen = 0, given = 0;

	vec_for_each(level, levels)
		sum += *level;
	if (!sum)
		*vec_slot(levels, average) = sum = 1;
	vec_for_each(level, levels) {
		seen += *level;
		*level = scale(stretch->busy.wall_ns, seen, sum) - given;
		given += *level;
	}
	*vec_slot(levels, 0) = stretch->idle_ns;
}

static void write_scope_time(struct time_cutter *times, u32 place)
{
	struct cutter *cutter = times->cutter;
	const struct stretch *stretch = &cutter->selection->stretches[place];
	const struct scope *scope = selection_scope(cutter->selection, place);
	u64 end = stretch->start + stretch->elapsed_ns;
	const u64_vec *levels = &scope->levels;

	if (selection_cuts(cutter->selection, place)) {
		estimate_levels(&times->levels[place], stretch);
		levels = &times->levels[place];
	}
	writer_scope_time(cutter->writer, place, stretch->start, end, levels->at, levels->count);
	writer_open_gap(cutter->writer, place,
			overlap(scope_end(scope) - MIN(scope->open_gap_ns, scope->elapsed_ns),
				scope_end(scope), stretch->start, end));
	write_unplaced(cutter, place);
}

void cut_times_write(struct cutter *cutter)
{
	size_t nr_places = cutter->selection->scopes.count;
	auto_free struct kept_time *kept =
		xcalloc_array(cutter->rec->accounts.count, sizeof(*kept));
	auto_free u64_vec *levels = xcalloc_array(nr_places, sizeof(*levels));
	struct time_cutter times = { cutter, kept, .levels = levels };

	placement_for_each_part(cutter->selection, NULL, take_part, &times);
	write_accounts(&times);
	for (u32 place = 0; place < nr_places; place++) {
		if (cutter_has_place(cutter, place))
			write_scope_time(&times, place);
		vec_deinit(&levels[place]);
	}
	copier_for_each_sample(&cutter->copier, copy_sample, &times);
	vec_deinit(&times.samples);
}
