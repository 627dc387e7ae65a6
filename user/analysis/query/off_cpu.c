// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/waits.h>

#include "analysis/model/gap_owners.h"
#include "analysis/query/off_cpu.h"
#include "analysis/query/span_windows.h"

struct gap_reader {
	struct selection *selection;
	u64 *unexplained;	       /* by place: the idle time that has not been given yet */
	u64 (*told)[WPLAT_NR_REASONS]; /* by account: what its wait records have given */
	weighted_sample_visitor *visit;
	void *context;
	enum gap_rule rule;
	struct gap_owners owners; /* unless gaps go to their enders */
};

static struct weighted_sample of_wait(struct selection *selection, const struct account *account,
				      enum source source, enum wplat_reason reason, u32 waker)
{
	struct weighted_sample sample = selection_sample(selection, account, source);

	sample.labels.cause = cause_of(selection->rec, reason, waker);
	if (reason == WPLAT_REASON_TASK && waker)
		sample.labels.waker = names_string(&selection->names, waker);
	return sample;
}

static struct weighted_sample of_sleep(struct selection *selection, const struct wait *wait,
				       enum source source)
{
	struct weighted_sample sample =
		of_wait(selection, &selection->rec->accounts.at[wait->account], source,
			wait->reason, wait->waker);

	sample.labels.syscall = wait->syscall;
	sample.labels.object = wait->object;
	sample.stack = wait->stack;
	sample.wait = wait;
	return sample;
}

/* In a file that is cut short, the waits can be ahead of the idle time. */
static void give_gap(struct gap_reader *reader, struct weighted_sample sample, u64 ns, u64 count)
{
	u64 *unexplained = &reader->unexplained[sample.labels.place];

	sample.weight.wall_ns = MIN(ns, *unexplained);
	sample.count = count;
	sample.longest_ns = count ? sample.weight.wall_ns : 0;
	*unexplained -= sample.weight.wall_ns;
	if (sample.weight.wall_ns)
		reader->visit(&sample, reader->context);
}

/* The wait whose thread gets the part of @wait's gap that had this reason, or NULL. */
static const struct wait *charged_wait(const struct gap_reader *reader, const struct wait *wait,
				       enum wplat_reason reason)
{
	const struct wait *all = reader->selection->rec->waits.at;
	u32 owner = reader->rule == GAP_TO_ENDER ? wait - all : reader->owners.of_wait[wait - all];

	if (reason == WPLAT_REASON_RUNNABLE || owner == NO_GAP_OWNER)
		return reader->rule == GAP_TO_OWNER ? NULL : wait;
	return stalls_owner(selection_stalls(reader->selection), &all[owner]);
}

static void give_placed_gap(struct gap_reader *reader, struct weighted_sample sample, u64 ns,
			    u64 end)
{
	const struct selection *selection = reader->selection;

	sample.time = end;
	ns = MIN(ns, end);
	if (selection_cuts(selection, sample.labels.place) || recording_is_cut(selection->rec)) {
		ns = overlap(end - ns, end, selection->from, selection->to);
		sample.time = MIN(end, selection->to);
	}
	give_gap(reader, sample, ns, 1);
}

/* The part of a recorded gap that ends at @end, and that had this reason. */
static void give_gap_part(struct gap_reader *reader, const struct wait *wait,
			  enum wplat_reason reason, u64 ns, u64 end)
{
	struct selection *selection = reader->selection;
	const struct account *accounts = selection->rec->accounts.at;
	u64 *told = &reader->told[wait->account][reason];
	struct weighted_sample sample;
	const struct wait *charged;

	ns = MIN(ns, accounts[wait->account].waits->gap_ns[reason] - *told);
	*told += ns;
	charged = ns ? charged_wait(reader, wait, reason) : NULL;
	if (!charged)
		return;
	sample = reason == WPLAT_REASON_RUNNABLE ?
			 of_wait(selection, &accounts[wait->account], SOURCE_IDLE, reason, 0) :
			 of_sleep(selection, charged, SOURCE_IDLE);
	sample.wait = charged;
	give_placed_gap(reader, sample, ns, end);
}

static void give_last_gap(struct gap_reader *reader, u32 place)
{
	struct selection *selection = reader->selection;
	const struct wait *wait = selection_stalls(selection)->at_ends[selection->scopes.at[place]];
	const struct scope *scope = selection_scope(selection, place);

	if (wait && reader->rule != GAP_TO_OWNER)
		give_placed_gap(reader, of_sleep(selection, wait, SOURCE_IDLE), scope->open_gap_ns,
				scope_end(scope));
}

/* Where the reason is unknown, most of a parent's short gaps follow the exits of its children. */
static bool gets_short_gaps(const struct gap_reader *reader, const struct account *account,
			    enum wplat_reason reason)
{
	struct names *names = &reader->selection->names;

	if (reader->rule != GAP_TO_OWNER)
		return true;
	if (reason != WPLAT_REASON_UNKNOWN)
		return reason != WPLAT_REASON_RUNNABLE;
	return !reader->owners.has_children[names_steps(names)
						    ->programs.all.at[names_program(names, account)]
						    .process];
}

/* Short gaps are only added up, so they have no stack, and no place in a stretch. */
static void give_short_gaps(struct gap_reader *reader, const struct account *account)
{
	struct selection *selection = reader->selection;
	const u64 *told = reader->told[account - selection->rec->accounts.at];

	for (u32 reason = 0; reason < WPLAT_NR_REASONS; reason++)
		if (account->waits->gap_ns[reason] > told[reason] &&
		    gets_short_gaps(reader, account, reason))
			give_gap(reader,
				 of_wait(selection, account, SOURCE_IDLE, reason, account->waker),
				 account->waits->gap_ns[reason] - told[reason], 0);
}

static bool has_waits_within(struct selection *selection, const struct account *account)
{
	return selection_has_account(selection, account) && account->waits &&
	       selection_holds_account(selection, account);
}

void off_cpu_for_each_gap(struct selection *selection, enum gap_rule rule,
			  weighted_sample_visitor *visit, void *context)
{
	const struct recording *rec = selection->rec;
	auto_free u64 *unexplained = xcalloc_array(selection->scopes.count, sizeof(u64));
	auto_free void *told = xcalloc_array(rec->accounts.count, sizeof(u64[WPLAT_NR_REASONS]));
	struct gap_reader reader = { selection, unexplained, told, visit, context, .rule = rule };

	if (rule != GAP_TO_ENDER)
		gap_owners_init(&reader.owners, rec, &names_steps(&selection->names)->programs);
	for (u32 place = 0; place < selection->scopes.count; place++)
		unexplained[place] = selection->stretches[place].idle_ns;
	vec_for_each(wait, &rec->waits) {
		const struct account *account = &rec->accounts.at[wait->account];
		u64 runnable = MIN(wait->gap_ns, wait->resumed - wait->ready);

		if (!wait->gap_ns || !selection_has_account(selection, account) || !account->waits)
			continue;
		give_gap_part(&reader, wait, wait->reason, wait->gap_ns - runnable,
			      wait->resumed - runnable);
		give_gap_part(&reader, wait, WPLAT_REASON_RUNNABLE, runnable, wait->resumed);
	}
	vec_for_each(account, &rec->accounts)
		if (has_waits_within(selection, account))
			give_short_gaps(&reader, account);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		give_last_gap(&reader, place);
		give_gap(&reader, selection_idle_sample(selection, place), unexplained[place], 0);
	}
	gap_owners_deinit(&reader.owners);
}

void off_cpu_cut(struct selection *selection, struct weighted_sample sample, u64 start, u64 end,
		 weighted_sample_visitor *visit, void *context)
{
	const range_vec *wanted = &selection->filter->parallelism;
	u32 scope = selection->scopes.at[sample.labels.place];

	start = MAX(start, selection->from);
	end = MIN(end, selection->to);
	sample.count = 1;
	for (; start < end; start = sample.time) {
		sample.time = end;
		if (selection->filter->spans.given) {
			u64 until = span_windows_next(selection_spans(selection), &sample.labels,
						      &start);

			sample.time = MIN(until, end);
			if (start >= end)
				return;
		}
		if (wanted->count) {
			sample.labels.parallelism = running_count_at(selection_running(selection),
								     scope, start, &sample.time);
			if (!ranges_contain(wanted, sample.labels.parallelism))
				continue;
		}
		sample.weight.wall_ns = sample.longest_ns = sample.time - start;
		visit(&sample, context);
		sample.count = 0;
	}
}

void off_cpu_for_each_sleep(struct selection *selection, weighted_sample_visitor *visit,
			    void *context)
{
	const struct recording *rec = selection->rec;
	struct map members = {};

	vec_for_each(account, &rec->accounts)
		if (account->labelled && account->label.tid)
			map_set(&members, (u64)account->label.scope << 32 | account->label.tid, 1);
	for (size_t number = 0; number < waits_count(rec); number++) {
		const struct wait *wait = wait_at(rec, number);
		const struct account *account = &rec->accounts.at[wait->account];
		struct weighted_sample sample;

		if (!selection_has_account(selection, account) || !sleep_length(rec, wait))
			continue;
		sample = of_sleep(selection, wait, SOURCE_BLOCKED);
		sample.labels.cpu = 0;
		if (map_get(&members, (u64)account->label.scope << 32 | wait->waker_tid))
			sample.labels.cause = CAUSE_INSIDE;
		off_cpu_cut(selection, sample, sleep_start(rec, wait), sleep_end(rec, wait), visit,
			    context);
	}
	map_deinit(&members);
}

static bool needs_single_delays(const struct selection *selection)
{
	bool cuts = selection->filter->parallelism.count || selection->filter->spans.given ||
		    recording_is_cut(selection->rec);

	for (u32 place = 0; place < selection->scopes.count; place++)
		cuts |= selection_cuts(selection, place);
	return cuts;
}

/* Without wake-ups, only the delays after a preemption or a fork are known. */
bool off_cpu_has_every_delay(const struct selection *selection)
{
	const struct recording *rec = selection->rec;

	if (recording_says(rec, "engine", "module") && !needs_single_delays(selection))
		return true;
	return recording_sees_wakeups(rec) && recording_has_every_wait(rec);
}

/* @waits has the account's delays that have not been given singly. */
static void give_delays_of(struct weighted_sample sample, const struct wplat_waits *waits,
			   bool by_length, weighted_sample_visitor *visit, void *context)
{
	sample.weight.wall_ns = waits->delay_ns;
	sample.longest_ns = MIN(waits->longest_delay_ns, waits->delay_ns);
	for (u32 k = 0; k < WPLAT_NR_DELAYS; k++) {
		sample.labels.delay = k;
		sample.count += waits->delays[k];
		if (k < WPLAT_NR_DELAYS - 1 && !(by_length && sample.count))
			continue;
		if (sample.count || sample.weight.wall_ns)
			visit(&sample, context);
		sample.count = sample.weight.wall_ns = 0;
	}
}

/* Takes each from its account's sums in @rests. */
static void give_single_delays(struct selection *selection, struct wplat_waits *rests,
			       weighted_sample_visitor *visit, void *context)
{
	const struct recording *rec = selection->rec;
	u32 stand_in = interner_add_text(&selection->names.texts, "[runnable]");

	vec_for_each(wait, &rec->waits) {
		const struct account *account = &rec->accounts.at[wait->account];
		struct wplat_waits *rest = &rests[wait->account];
		struct weighted_sample sample;

		if (!wait->ready || !selection_has_account(selection, account))
			continue;
		sample = selection_sample(selection, account, SOURCE_RUNNABLE);
		sample.labels.delay = wplat_delay_bucket(wait->resumed - wait->ready);
		sample.stand_in = stand_in;
		sample.wait = wait;
		rest->delay_ns -= MIN(wait->resumed - wait->ready, rest->delay_ns);
		rest->delays[sample.labels.delay] -= !!rest->delays[sample.labels.delay];
		off_cpu_cut(selection, sample, wait->ready, wait->resumed, visit, context);
	}
}

void off_cpu_for_each_delay(struct selection *selection, enum delay_detail detail,
			    weighted_sample_visitor *visit, void *context)
{
	const struct recording *rec = selection->rec;
	bool only_singly = selection->filter->spans.given ||
			   (needs_single_delays(selection) && recording_has_every_wait(rec));
	auto_free struct wplat_waits *rests = NULL;

	if (only_singly || detail == DELAYS_SINGLY) {
		rests = xcalloc_array(rec->accounts.count, sizeof(*rests));
		vec_for_each(account, &rec->accounts)
			if (account->waits)
				rests[account - rec->accounts.at] = *account->waits;
		give_single_delays(selection, rests, visit, context);
	}
	if (only_singly || selection->filter->parallelism.count)
		return;
	vec_for_each(account, &rec->accounts) {
		const struct wplat_waits *rest =
			rests ? &rests[account - rec->accounts.at] : account->waits;

		if (has_waits_within(selection, account) && rest->delay_ns)
			give_delays_of(selection_sample(selection, account, SOURCE_RUNNABLE), rest,
				       detail != DELAYS_BY_ACCOUNT, visit, context);
	}
}
