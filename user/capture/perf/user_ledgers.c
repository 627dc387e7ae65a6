// SPDX-License-Identifier: GPL-2.0-only
#include "capture/perf/user_ledgers.h"

static void free_scope(struct user_scope *scope)
{
	free(scope->ledger.levels);
	free(scope->during_loss);
	free(scope);
}

static void free_account(struct user_account *account)
{
	vec_deinit(&account->carries);
	free(account);
}

void user_ledgers_deinit(struct user_ledgers *ledgers)
{
	vec_for_each(account, &ledgers->accounts)
		free_account(*account);
	vec_for_each(scope, &ledgers->scopes)
		free_scope(*scope);
	vec_deinit(&ledgers->accounts);
	vec_deinit(&ledgers->scopes);
}

/* One thread keeps these ledgers, so there are no write sections and a change of 0 is a reading. */
struct user_scope *user_ledgers_add_scope(struct user_ledgers *ledgers, u64 key, u64 born)
{
	struct user_scope *scope = xnew(struct user_scope);

	wplat_ledger_init(&scope->ledger, xcalloc_array(ledgers->max_running + 1, sizeof(u64)),
			  ledgers->max_running);
	if (ledgers->began)
		wplat_ledger_start(&scope->ledger, MAX(born, ledgers->began));
	scope->during_loss = xcalloc_array(ledgers->max_running + 1, sizeof(u64));
	scope->id = ledgers->next_scope++;
	scope->key = key;
	scope->references = 1;
	*vec_push(&ledgers->scopes) = scope;
	return scope;
}

void user_scope_end(struct user_scope *scope, u64 time)
{
	wplat_ledger_advance(&scope->ledger, time);
	scope->ended = true;
	scope->references--;
}

struct user_account *user_ledgers_open_account(struct user_ledgers *ledgers,
					       struct user_scope *scope,
					       const struct wplat_record_account *label)
{
	struct user_account *account = xnew(struct user_account);

	account->record = *label;
	account->record.header.size = sizeof(account->record);
	account->record.header.type = WPLAT_RECORD_ACCOUNT;
	account->record.header.flags = WPLAT_TOTALS_FIRST;
	account->record.account = ++ledgers->last_account;
	account->record.scope = scope->id;
	account->scope = scope;
	scope->references++;
	*vec_push(&ledgers->accounts) = account;
	return account;
}

void user_ledgers_start(struct user_ledgers *ledgers, u64 time)
{
	ledgers->began = time;
	vec_for_each(scope, &ledgers->scopes)
		wplat_ledger_start(&(*scope)->ledger, time);
}

static void advance(struct user_scope *scope, u64 time)
{
	if (!scope->ended || scope->ledger.running)
		wplat_ledger_advance(&scope->ledger, time);
}

/* ->during_loss gains what the levels gain between the two calls. No idle gap spans either. */
static void mark_scope_loss(struct user_scope *scope, u64 time, bool begins)
{
	struct wplat_ledger *ledger = &scope->ledger;

	advance(scope, time);
	for (u32 k = 0; k <= ledger->peak; k++)
		scope->during_loss[k] += begins ? -ledger->levels[k] : ledger->levels[k];
	ledger->emptied = ledger->total.cpu;
}

void user_ledgers_mark_loss(struct user_ledgers *ledgers, u64 time, bool begins)
{
	ledgers->nr_lossy_cpus += begins ? 1 : -1;
	ledgers->peak_lossy_cpus = MAX(ledgers->peak_lossy_cpus, ledgers->nr_lossy_cpus);
	if (ledgers->nr_lossy_cpus == begins)
		vec_for_each(scope, &ledgers->scopes)
			mark_scope_loss(*scope, time, begins);
}

bool user_account_set_running(struct user_account *account, u64 time, bool running)
{
	struct wplat_ledger *ledger = &account->scope->ledger;
	struct wplat_reading reading;

	if (running && ledger->running == ledger->max_running)
		return false;
	wplat_ledger_transition(ledger, time, (int)running - (int)account->running, &reading);
	if (account->running)
		wplat_accumulator_settle(&account->acc, ledger, &reading);
	else
		wplat_accumulator_open(&account->acc, &reading);
	account->running = running;
	account->gap = reading.gap;
	return true;
}

static void settle(struct user_account *account, u64 time)
{
	struct wplat_reading reading;

	if (!account->running)
		return;
	wplat_ledger_transition(&account->scope->ledger, time, 0, &reading);
	wplat_accumulator_settle(&account->acc, &account->scope->ledger, &reading);
}

struct wplat_stamp user_account_stamp(struct user_account *account, u64 time)
{
	struct wplat_stamp stamp = {
		.account = account->record.account,
		.parallelism = MAX(account->scope->ledger.running, 1),
	};

	settle(account, time);
	wplat_times_take(&account->acc.carry, &stamp.wall_ns, &stamp.cpu_ns);
	return stamp;
}

/* Without a measurement, whatever looks idle may not have been, so it counts as one thread. */
static u64 missing_cpu_ns(const struct user_ledgers *ledgers, const struct user_scope *scope)
{
	u64 loss_ns = 0;

	if (!ledgers->measured_cpu_ns)
		return scope->during_loss[0];
	for (u32 k = 0; k <= scope->ledger.peak; k++)
		loss_ns += scope->during_loss[k];
	return MIN(MAX(ledgers->measured_cpu_ns, scope->cpu_ns) - scope->cpu_ns,
		   loss_ns * ledgers->peak_lossy_cpus);
}

/*
 * Adds CPU time to the levels that passed during a loss, lowest first. Only what replaces idle time
 * is wall time.
 */
static struct weight raise_levels(struct user_scope *scope, u64 cpu_ns)
{
	struct wplat_ledger *ledger = &scope->ledger;
	struct weight added = { .wall_ns = MIN(scope->during_loss[0], cpu_ns) };

	for (u32 k = 0; k <= ledger->peak && k < ledger->max_running; k++) {
		u64 moved = MIN(scope->during_loss[k], cpu_ns - added.cpu_ns);

		ledger->levels[k] -= moved;
		ledger->levels[k + 1] += moved;
		scope->during_loss[k + 1] += moved;
		added.cpu_ns += moved;
		if (moved)
			ledger->peak = MAX(ledger->peak, k + 1);
	}
	memset(scope->during_loss, 0, (ledger->peak + 1) * sizeof(u64));
	return added;
}

static void end_scope_epoch(struct user_ledgers *ledgers, struct user_scope *scope, u64 time,
			    byte_vec *batch)
{
	struct wplat_ledger *ledger = &scope->ledger;
	struct wplat_record_account *unaccounted;
	struct wplat_record_scope *record;
	struct weight lost;

	if (ledgers->nr_lossy_cpus)
		mark_scope_loss(scope, time, false);
	advance(scope, time);
	for (u32 k = 1; k <= ledger->peak; k++)
		scope->cpu_ns += k * ledger->levels[k];
	lost = raise_levels(scope, missing_cpu_ns(ledgers, scope));
	scope->cpu_ns += lost.cpu_ns;
	record = batch_add(batch, WPLAT_RECORD_SCOPE, wplat_ledger_until(ledger),
			   sizeof(*record) + (ledger->peak + 1) * sizeof(u64));
	record->header.flags = scope->reported ? 0 : WPLAT_TOTALS_FIRST;
	record->began = ledger->began;
	record->key = scope->key;
	record->open_gap_ns = wplat_ledger_gap(ledger);
	record->scope = scope->id;
	record->nr_levels = wplat_ledger_end_epoch(ledger, (u64 *)(record + 1));
	scope->reported = true;
	if (!lost.cpu_ns)
		return;
	unaccounted = batch_add(batch, WPLAT_RECORD_ACCOUNT, time, sizeof(*unaccounted));
	unaccounted->scope = scope->id;
	unaccounted->wall_ns = lost.wall_ns;
	unaccounted->cpu_ns = lost.cpu_ns;
}

static void collect(struct user_ledgers *ledgers, struct user_account *account, u64 time,
		    byte_vec *batch)
{
	struct wplat_record_account *record = &account->record;

	settle(account, time);
	wplat_times_take(&account->acc.pending[wplat_ledger_closed(&account->scope->ledger)],
			 &record->wall_ns, &record->cpu_ns);
	if (!record->cpu_ns && !account->sampled)
		return;
	account->sampled = false;
	bytes_append(batch, record, sizeof(*record));
	record->header.flags = 0;
}

void user_ledgers_checkpoint(struct user_ledgers *ledgers, u64 time, bool final, byte_vec *batch)
{
	struct wplat_record *end;
	size_t kept = 0;

	vec_for_each(scope, &ledgers->scopes)
		end_scope_epoch(ledgers, *scope, time, batch);
	ledgers->peak_lossy_cpus = ledgers->nr_lossy_cpus;
	vec_for_each(account, &ledgers->accounts) {
		collect(ledgers, *account, time, batch);
		if (!(*account)->closed) {
			ledgers->accounts.at[kept++] = *account;
			continue;
		}
		(*account)->scope->references--;
		free_account(*account);
	}
	ledgers->accounts.count = kept;
	kept = 0;
	vec_for_each(scope, &ledgers->scopes) {
		if ((*scope)->references)
			ledgers->scopes.at[kept++] = *scope;
		else
			free_scope(*scope);
	}
	ledgers->scopes.count = kept;
	end = batch_add(batch, WPLAT_RECORD_CHECKPOINT, time,
			sizeof(struct wplat_record_checkpoint));
	end->flags = final ? WPLAT_CHECKPOINT_FINAL : 0;
}
