// SPDX-License-Identifier: GPL-2.0-only
#include "join/accounts.h"
#include "join/join.h"
#include "join/processes.h"

/* An unread segment's start is known only roughly. */
#define MARGIN (100 * NS_PER_MS)

struct join {
	struct folder *folder;
	struct segment *const *first; /* of those to be read, and one past the last */
	struct segment *const *end;
	struct joiner joiner;
	struct joined_scopes scopes;
	struct joined_processes processes;
	struct joined_accounts accounts;
	u64 losses[NR_LOSS_CAUSES];
	struct join_summary *summary;
};

/* A wait or a span is in the segment where it ends, so the one after the stretch is read too. */
static void choose_segments(struct join *join, u64 from, u64 to)
{
	const struct folder *folder = join->folder;
	struct segment *const *all = folder->usable.at;
	size_t first = 0, end, count = folder->usable.count;

	while (first + 1 < count &&
	       folder_start_of(folder, all[first + 1]) +
			       (all[first + 1]->piece == all[first]->piece ? MARGIN : 0) <=
		       from)
		first++;
	for (end = first + 1; end < count && folder_start_of(folder, all[end]) < to;)
		end++;
	end += end < count && all[end]->piece == all[end - 1]->piece;
	join->first = all + first;
	join->end = all + end;
}

static void take_span(const struct span *span, void *context)
{
	struct joiner *joiner = context;
	u64 end = joiner_time(joiner, span->began + span->length_ns);
	struct span copy = *span;

	copy.began = end - MIN(span->length_ns, end);
	copy.scope = joiner->scopes.at[span->scope];
	copy.kind = joiner->copier.span_kinds[span->kind];
	writer_span(joiner->writer, &copy);
}

static void take_span_count(const struct span_count *count, void *context)
{
	struct joiner *joiner = context;
	struct span_count copy = *count;

	copy.from = joiner_time(joiner, count->from);
	copy.until = joiner_time(joiner, count->until);
	copy.scope = joiner->scopes.at[count->scope];
	copy.kind = joiner->copier.span_kinds[count->kind];
	writer_span_count(joiner->writer, &copy);
}

static void take_details(struct joiner *joiner, struct recording *rec)
{
	vec_for_each(share, &rec->delay_shares) {
		share->resumed = joiner_time(joiner, share->resumed);
		share->behind = copier_string(&joiner->copier, share->behind);
		writer_delay_share(joiner->writer, share);
	}
	vec_for_each(use, &rec->file_uses) {
		use->time = joiner_time(joiner, use->time);
		use->path = copier_string(&joiner->copier, use->path);
	}
	writer_file_uses(joiner->writer, rec->file_uses.at, rec->file_uses.count);
	recording_for_each_span(rec, take_span, joiner);
	recording_for_each_span_count(rec, take_span_count, joiner);
}

static void turn_to_piece(struct join *join, const struct piece *piece)
{
	struct joiner *joiner = &join->joiner;

	if (joiner->piece == piece)
		return;
	joined_accounts_end_piece(&join->accounts, joiner, &join->scopes);
	joiner->piece = piece;
	joiner->copier.boot = piece->boot;
	joined_scopes_begin_piece(&join->scopes, piece);
	joined_processes_begin_piece(&join->processes, piece);
}

static bool is_near_end_of_piece(const struct join *join, struct segment *const *each)
{
	return join->end - each <= 2 || each[2]->piece != each[0]->piece;
}

static struct error *take_segment(struct join *join, struct segment *const *each,
				  struct recording *rec)
{
	bool is_one_run = !(*join->first)->number && (*join->first)->piece == join->end[-1]->piece;
	struct joiner *joiner = &join->joiner;
	struct error *error;

	turn_to_piece(join, &join->folder->pieces.at[(*each)->piece]);
	joiner->rec = rec;
	error = copier_turn_to(&joiner->copier, rec);
	if (error)
		return error;
	join->summary->foreign_type = join->summary->foreign_type ?: copier_foreign_type(rec);
	joined_infos_take(&join->summary->infos, rec, joiner->writer, is_one_run);
	joined_scopes_take(&join->scopes, joiner);
	joined_processes_take(&join->processes, joiner);
	vec_for_each(account, &rec->accounts)
		joined_processes_see(&join->processes, joiner, account->label.pid);
	joined_accounts_take(&join->accounts, joiner, &join->scopes,
			     is_near_end_of_piece(join, each));
	take_details(joiner, rec);
	for (int cause = 0; cause < NR_LOSS_CAUSES; cause++)
		join->losses[cause] += rec->losses[cause];
	return NULL;
}

static struct error *finish(struct join *join)
{
	const struct recording *outline = &join->folder->outline;
	struct writer *writer = join->joiner.writer;

	joined_accounts_end_piece(&join->accounts, &join->joiner, &join->scopes);
	joined_processes_finish(&join->processes, &join->joiner);
	joined_infos_write(&join->summary->infos, writer);
	writer_dates(writer, outline->began, recording_start_date(outline));
	vec_for_each(at, &outline->breaks)
		writer_break(writer, at);
	for (int cause = 0; cause < NR_LOSS_CAUSES; cause++)
		if (join->losses[cause])
			writer_loss(writer, cause, join->losses[cause]);
	return writer_commit(writer, true);
}

struct error *join_segments(struct folder *folder, u64 from, u64 to, int fd,
			    struct join_summary *summary)
{
	struct writer *writer = writer_create(fd);
	struct join join = { folder, .joiner = { writer, .copier.writer = writer },
			     .summary = summary };
	struct error *error = NULL;

	choose_segments(&join, from, to);
	/* A stale plan still reads the rest, so that one more is enough. */
	for (struct segment *const *each = join.first; !error && each < join.end; each++) {
		struct loaded_segment loaded;

		if (folder_load(folder, *each, COPIER_READS, &loaded) && !folder->is_stale)
			error = take_segment(&join, each, &loaded.rec);
		loaded_segment_deinit(&loaded);
	}
	if (!error && !folder->is_stale)
		error = finish(&join);
	joined_accounts_deinit(&join.accounts);
	joined_processes_deinit(&join.processes);
	joined_scopes_deinit(&join.scopes);
	vec_deinit(&join.joiner.scopes);
	copier_deinit(&join.joiner.copier);
	writer_destroy(writer);
	return error;
}

void join_summary_deinit(struct join_summary *summary)
{
	joined_infos_deinit(&summary->infos);
	*summary = (struct join_summary){};
}
