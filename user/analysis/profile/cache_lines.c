// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/data_source.h"
#include "analysis/profile/cache_lines.h"

/* The table's columns. Its rows are sorted by those before the thread. */
enum column {
	COLUMN_LINE,
	COLUMN_OFFSET,
	COLUMN_INSTRUCTION,
	COLUMN_TID,
	COLUMN_CPU,
	COLUMN_ROLE,
	COLUMN_WRITES,
	NR_COLUMNS
};

struct access {
	u32 values[NR_COLUMNS];
	u32 row;
};

typedef VEC(struct access) access_vec;

static int compare_accesses(const void *left, const void *right)
{
	const struct access *a = left, *b = right;

	for (int column = 0; column < COLUMN_TID; column++)
		if (a->values[column] != b->values[column])
			return COMPARE(a->values[column], b->values[column]);
	return COMPARE(a->row, b->row);
}

/* The end of those that are like the first, up to and including @column. */
static const struct access *end_of_run(const struct access *first, const struct access *end,
				       enum column column)
{
	const struct access *at = first;

	while (at < end && !memcmp(at->values, first->values, (column + 1) * sizeof(u32)))
		at++;
	return at;
}

static void count(struct contention *contention, enum access_role role, struct costs costs)
{
	contention->stores += role == ACCESS_STORE ? costs.nr_samples : 0;
	contention->loads += role >= ACCESS_LOAD ? costs.nr_samples : 0;
	if (role < ACCESS_LOCAL_HITM)
		return;
	contention->hitms += costs.nr_samples;
	contention->remote_hitms += role == ACCESS_REMOTE_HITM ? costs.nr_samples : 0;
	contention->hitm_weight += costs.events;
	contention->hitm_serial += costs.of[METRIC_SERIAL];
}

static int compare_numbers(const void *left, const void *right)
{
	return COMPARE(*(const u32 *)left, *(const u32 *)right);
}

static u32_vec distinct(const struct access *at, const struct access *end, enum column column)
{
	u32_vec values = {};
	size_t kept = 0;

	for (; at < end; at++)
		*vec_push(&values) = at->values[column];
	vec_sort(&values, compare_numbers);
	vec_for_each(value, &values)
		if (!kept || *value != values.at[kept - 1])
			values.at[kept++] = *value;
	values.count = kept;
	return values;
}

static struct contention sum_up(const struct table *table, const struct access *first,
				const struct access *end, const struct contention *all)
{
	struct contention sum = { .tids = distinct(first, end, COLUMN_TID) };

	if (table->names->rec->hardware->flags & HARDWARE_HAS_CPUS)
		sum.cpus = distinct(first, end, COLUMN_CPU);
	for (const struct access *at = first; at < end; at++)
		count(&sum, at->values[COLUMN_ROLE], table_costs(table, at->row));
	sum.latency = 100 * ratio(sum.hitm_serial, all->hitm_serial);
	sum.overhead = 100 * ratio(sum.hitms, all->hitms);
	return sum;
}

static bool any_writes(const struct access *at, const struct access *end)
{
	while (at < end && !at->values[COLUMN_WRITES])
		at++;
	return at < end;
}

static bool has_several_threads(const struct access *first, const struct access *end)
{
	const struct access *at = first;

	while (at < end && at->values[COLUMN_TID] == first->values[COLUMN_TID])
		at++;
	return at < end;
}

/* Threads that only read one offset suffer falsely from the writes to another. */
static enum sharing sharing_of(const struct access *first, const struct access *end)
{
	bool any_shared = false;

	for (const struct access *at = first, *next; at < end; at = next) {
		next = end_of_run(at, end, COLUMN_OFFSET);
		if (!has_several_threads(at, next))
			continue;
		if (any_writes(at, next))
			return SHARING_TRUE;
		any_shared = true;
	}
	if (!has_several_threads(first, end) || (any_shared && !any_writes(first, end)))
		return SHARING_UNKNOWN;
	return SHARING_FALSE;
}

static u32 value_of(const struct table *table, const struct access *access, enum key key)
{
	return key_infos[key].of_labels(table->names, table_labels(table, access->row));
}

static struct cache_line line_of(const struct table *table, const struct access *first,
				 const struct access *end, const struct contention *all)
{
	struct cache_line line = { first->values[COLUMN_LINE],
				   value_of(table, first, KEY_DATA_OBJECT), sharing_of(first, end),
				   .contention = sum_up(table, first, end, all) };

	for (const struct access *at = first, *next; at < end; at = next) {
		next = end_of_run(at, end, COLUMN_INSTRUCTION);
		*vec_push(&line.uses) = (struct line_use){
			at->values[COLUMN_OFFSET],
			value_of(table, at, KEY_DATA_SYMBOL),
			at->values[COLUMN_INSTRUCTION],
			value_of(table, at, KEY_SYMBOL_FROM),
			value_of(table, at, KEY_SRCLINE_FROM),
			sum_up(table, at, next, all),
		};
	}
	return line;
}

static void contention_deinit(struct contention *contention)
{
	vec_deinit(&contention->cpus);
	vec_deinit(&contention->tids);
}

static void line_deinit(struct cache_line *line)
{
	vec_for_each(use, &line->uses)
		contention_deinit(&use->contention);
	vec_deinit(&line->uses);
	contention_deinit(&line->contention);
}

static int compare_lines(const void *left, const void *right)
{
	const struct cache_line *a = left, *b = right;

	return COMPARE(b->contention.hitm_serial, a->contention.hitm_serial) ?:
		       COMPARE(a->name, b->name);
}

/* Those to the lines that had a HITM, sorted. */
static access_vec find_accesses(const struct table *table, u32 place, struct contention *all)
{
	struct map contended = {};
	access_vec accesses = {};

	for (u32 row = 0; row < table->rows.count; row++) {
		u32 role = table_value(table, row, COLUMN_ROLE);
		u32 line = table_value(table, row, COLUMN_LINE);

		if (table_labels(table, row)->place != place || line == NAME_UNKNOWN)
			continue;
		count(all, role, table_costs(table, row));
		if (role >= ACCESS_LOCAL_HITM)
			map_set(&contended, line, 1);
	}
	for (u32 row = 0; row < table->rows.count; row++) {
		struct access access = { .row = row };

		for (int column = 0; column < NR_COLUMNS; column++)
			access.values[column] = table_value(table, row, column);
		if (table_labels(table, row)->place == place &&
		    map_get(&contended, access.values[COLUMN_LINE]))
			*vec_push(&accesses) = access;
	}
	map_deinit(&contended);
	vec_sort(&accesses, compare_accesses);
	return accesses;
}

static struct scope_lines lines_of_scope(const struct table *table, u32 place, double percent_limit)
{
	struct scope_lines scope = {};
	access_vec accesses = find_accesses(table, place, &scope.all);

	for (size_t done = 0; done < accesses.count; scope.nr_lines++) {
		const struct access *first = accesses.at + done;
		const struct access *end =
			end_of_run(first, accesses.at + accesses.count, COLUMN_LINE);
		struct cache_line line = line_of(table, first, end, &scope.all);

		if (line.contention.latency >= percent_limit)
			*vec_push(&scope.lines) = line;
		else
			line_deinit(&line);
		done += end - first;
	}
	vec_deinit(&accesses);
	vec_sort(&scope.lines, compare_lines);
	return scope;
}

void cache_lines_init(struct cache_lines *lines, struct selection *selection, double percent_limit)
{
	const struct query query = {
		.sources = SOURCE_ON_CPU,
		.keys = { { KEY_CACHE_LINE, KEY_LINE_OFFSET, KEY_INSTRUCTION, KEY_TID, KEY_CPU,
			    KEY_ACCESS_ROLE, KEY_ACCESS_WRITES },
			  NR_COLUMNS },
		.metrics = METRIC_BIT(METRIC_EVENTS) | METRIC_BIT(METRIC_SAMPLES) |
			   METRIC_BIT(METRIC_SERIAL),
	};
	struct table table;

	*lines = (struct cache_lines){ .selection = selection };
	table_init_from(&table, selection, &query);
	for (u32 place = 0; place < selection->scopes.count; place++)
		*vec_push(&lines->scopes) = lines_of_scope(&table, place, percent_limit);
	table_deinit(&table);
}

void cache_lines_deinit(struct cache_lines *lines)
{
	vec_for_each(scope, &lines->scopes) {
		vec_for_each(line, &scope->lines)
			line_deinit(line);
		vec_deinit(&scope->lines);
	}
	vec_deinit(&lines->scopes);
}
