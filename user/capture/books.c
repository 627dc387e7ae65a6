// SPDX-License-Identifier: GPL-2.0-only
#include "capture/books.h"

static void free_scope(struct book_scope *scope)
{
	free(scope->ledger.levels);
	free(scope);
}

void books_deinit(struct books *books)
{
	vec_for_each(account, &books->accounts)
		free(*account);
	vec_for_each(scope, &books->scopes)
		free_scope(*scope);
	vec_deinit(&books->accounts);
	vec_deinit(&books->scopes);
}

/* One thread keeps these books, so there are no write sections and a step of 0 is a reading. */
struct book_scope *books_add_scope(struct books *books, u64 key, u64 born)
{
	struct book_scope *scope = xnew(struct book_scope);

	wplat_ledger_init(&scope->ledger, xcalloc_array(books->max_running + 1, sizeof(u64)),
			  books->max_running);
	if (books->began)
		wplat_ledger_start(&scope->ledger, MAX(born, books->began));
	scope->id = books->next_scope++;
	scope->key = key;
	scope->references = 1;
	*vec_push(&books->scopes) = scope;
	return scope;
}

void book_scope_end(struct book_scope *scope, u64 time)
{
	wplat_ledger_advance(&scope->ledger, time);
	scope->ended = true;
	scope->references--;
}

struct book_account *books_open(struct books *books, struct book_scope *scope,
				const struct wplat_record_account *label)
{
	struct book_account *account = xnew(struct book_account);

	account->record = *label;
	account->record.header.size = sizeof(account->record);
	account->record.header.type = WPLAT_RECORD_ACCOUNT;
	account->record.header.flags = WPLAT_TOTALS_FIRST;
	account->record.account = ++books->last_account;
	account->record.scope = scope->id;
	account->scope = scope;
	scope->references++;
	*vec_push(&books->accounts) = account;
	return account;
}

void books_start(struct books *books, u64 time)
{
	books->began = time;
	vec_for_each(scope, &books->scopes)
		wplat_ledger_start(&(*scope)->ledger, time);
}

bool book_account_seat(struct book_account *account, u64 time, bool seated)
{
	struct wplat_ledger *ledger = &account->scope->ledger;
	struct wplat_reading reading;

	if (seated && ledger->running == ledger->max_running)
		return false;
	wplat_ledger_step(ledger, time, (int)seated - (int)account->seated, &reading);
	if (account->seated)
		wplat_tab_settle(&account->tab, ledger, &reading);
	else
		wplat_tab_open(&account->tab, &reading);
	account->seated = seated;
	account->gap = reading.gap;
	return true;
}

static void settle(struct book_account *account, u64 time)
{
	struct wplat_reading reading;

	if (!account->seated)
		return;
	wplat_ledger_step(&account->scope->ledger, time, 0, &reading);
	wplat_tab_settle(&account->tab, &account->scope->ledger, &reading);
}

struct wplat_stamp book_account_stamp(struct book_account *account, u64 time)
{
	struct wplat_stamp stamp = {
		.account = account->record.account,
		.parallelism = MAX(account->scope->ledger.running, 1),
	};

	settle(account, time);
	wplat_times_take(&account->tab.carry, &stamp.wall_ns, &stamp.cpu_ns);
	return stamp;
}

static void cut_scope(struct book_scope *scope, u64 time, byte_vec *batch)
{
	struct wplat_ledger *ledger = &scope->ledger;
	struct wplat_record_scope *record;

	if (!scope->ended || ledger->running)
		wplat_ledger_advance(ledger, time);
	record = batch_add(batch, WPLAT_RECORD_SCOPE, wplat_ledger_until(ledger),
			   sizeof(*record) + (ledger->peak + 1) * sizeof(u64));
	record->header.flags = scope->reported ? 0 : WPLAT_TOTALS_FIRST;
	record->began = ledger->began;
	record->key = scope->key;
	record->open_gap_ns = wplat_ledger_gap(ledger);
	record->scope = scope->id;
	record->nr_levels = wplat_ledger_cut(ledger, (u64 *)(record + 1));
	scope->reported = true;
}

static u64 in_nanoseconds(const struct books *books, u64 periods)
{
	return (u64)MIN((double)periods * books->ns_per_period, 1e18);
}

static void collect(struct books *books, struct book_account *account, u64 time, byte_vec *batch)
{
	struct wplat_record_account *record = &account->record;

	settle(account, time);
	wplat_times_take(&account->tab.owed[wplat_ledger_closed(&account->scope->ledger)],
			 &record->wall_ns, &record->cpu_ns);
	if (books->ns_per_period > 0) {
		record->cpu_ns = in_nanoseconds(books, account->periods.cpu);
		record->wall_ns =
			books->wall_unknown ?
				0 :
				in_nanoseconds(books, account->periods.wall) >> WPLAT_WALL_SHIFT;
		account->periods = (struct wplat_times){};
	}
	if (!record->cpu_ns)
		return;
	bytes_append(batch, record, sizeof(*record));
	record->header.flags = 0;
}

void books_checkpoint(struct books *books, u64 time, bool final, byte_vec *batch)
{
	struct wplat_record *end;
	size_t kept = 0;

	vec_for_each(scope, &books->scopes)
		cut_scope(*scope, time, batch);
	vec_for_each(account, &books->accounts) {
		collect(books, *account, time, batch);
		if (!(*account)->closed) {
			books->accounts.at[kept++] = *account;
			continue;
		}
		(*account)->scope->references--;
		free(*account);
	}
	books->accounts.count = kept;
	kept = 0;
	vec_for_each(scope, &books->scopes) {
		if ((*scope)->references)
			books->scopes.at[kept++] = *scope;
		else
			free_scope(*scope);
	}
	books->scopes.count = kept;
	end = batch_add(batch, WPLAT_RECORD_CHECKPOINT, time,
			sizeof(struct wplat_record_checkpoint));
	end->flags = final ? WPLAT_CHECKPOINT_FINAL : 0;
}
