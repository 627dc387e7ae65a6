// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/query.h"
#include "cut/cut.h"
#include "cut/cutter.h"
#include "join/infos.h"
#include "store/event_choice.h"

struct error *cut_check(const struct selection *selection)
{
	const struct recording *rec = selection->rec;
	bool has_time = false;

	if (copier_foreign_type(rec))
		return error_remedy(
			error_create("the recording has records of type %u, which a cut would lose",
				     copier_foreign_type(rec)),
			"send all of it, or cut it with a newer wplat");
	if (recording_stored_weights(rec) == WEIGHTS_LEDGER && rec->weights != WEIGHTS_LEDGER)
		return error_remedy(
			error_create(
				"the recording's only clock is a member of a group, so its time cannot be cut"),
			"send all of it");
	for (u32 place = 0; place < selection->scopes.count; place++)
		has_time |= selection->stretches[place].elapsed_ns;
	return has_time ?
		       NULL :
		       error_remedy(error_create("no selected scope has any time in the stretch"),
				    "see when each ran with: wplat report -s time");
}

static void write_infos(struct cutter *cutter)
{
	const struct selection *selection = cutter->selection;
	const struct recording *rec = cutter->rec;

	vec_for_each(info, &rec->infos) {
		const char *key = recording_string(rec, info->key);

		if (info_key_holds_for_parts(key))
			writer_info(cutter->writer, key, recording_string(rec, info->value));
	}
	if (selection->balances || recording_is_cut(rec)) {
		auto_free char *bounds = xformat("%llu %llu", selection->from, selection->to);

		writer_info(cutter->writer, "cut", bounds);
	}
}

static void write_clock(struct cutter *cutter)
{
	const struct recording *rec = cutter->rec;
	struct time_break edge = { .time = ~0ULL, .cause = BREAK_START };
	u64 ended = 0;

	for (u32 place = 0; place < cutter->selection->scopes.count; place++) {
		const struct stretch *stretch = &cutter->selection->stretches[place];

		if (!cutter_has_place(cutter, place))
			continue;
		edge.time = MIN(edge.time, stretch->start);
		ended = MAX(ended, stretch->start + stretch->elapsed_ns);
	}
	writer_dates(cutter->writer, edge.time, recording_date_at(rec, edge.time));
	if (!rec->breaks.count)
		return;
	vec_for_each(at, &rec->breaks)
		if (at->time < edge.time || at->cause == BREAK_START)
			edge.clock_zero = at->clock_zero;
	writer_break(cutter->writer, &edge);
	vec_for_each(at, &rec->breaks) {
		if (at->cause <= BREAK_END || at->time < edge.time || at->time > ended)
			continue;
		writer_break(cutter->writer, at);
		edge.clock_zero = at->clock_zero;
	}
	writer_break(cutter->writer, &(struct time_break){ ended, edge.clock_zero, 0, BREAK_END });
}

static void write_scopes(struct cutter *cutter)
{
	const struct selection *selection = cutter->selection;

	for (u32 place = 0; place < selection->scopes.count; place++)
		if (cutter_has_place(cutter, place))
			writer_scope(cutter->writer, place,
				     recording_string(cutter->rec,
						      selection_scope(selection, place)->name));
	vec_for_each(idle, &cutter->rec->idle_periods) {
		struct idle_period part = { MAX(idle->start, selection->from),
					    MIN(idle->end, selection->to),
					    selection->place[idle->scope] - 1 };

		if (selection->place[idle->scope] && cutter_has_place(cutter, part.scope) &&
		    part.start < part.end)
			writer_idle_period(cutter->writer, &part);
	}
}

/* Where a stretch's idle time does not cover their short gaps, the earlier accounts get theirs. */
static void keep_whole_accounts(struct cutter *cutter)
{
	vec_for_each(account, &cutter->rec->accounts)
		if (account->waits && cutter_takes_account(cutter, account) &&
		    selection_holds_account(cutter->selection, account))
			cutter_keep_account(cutter, account);
}

struct error *cut_write(struct selection *selection, int fd)
{
	const struct recording *rec = selection->rec;
	auto_free bool *accounts = xcalloc_array(rec->accounts.count, sizeof(bool));
	struct writer *writer = writer_create(fd);
	struct cutter cutter = { selection, rec, writer, { .writer = writer }, accounts };
	struct error *error;

	query_settle(selection);
	write_infos(&cutter);
	write_clock(&cutter);
	error = copier_turn_to(&cutter.copier, rec);
	if (!error) {
		write_scopes(&cutter);
		keep_whole_accounts(&cutter);
		cut_times_write(&cutter);
		cut_waits_write(&cutter);
		cut_spans_write(&cutter);
		cut_tasks_write(&cutter);
		/* Nothing says when they happened. */
		for (int cause = 0; cause < NR_LOSS_CAUSES; cause++)
			if (rec->losses[cause])
				writer_loss(writer, cause, rec->losses[cause]);
		error = writer_commit(writer, true);
	}
	copier_deinit(&cutter.copier);
	writer_destroy(writer);
	return error;
}
