// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/table.h"

/* A function may hold smaller ones, such as the entry points of an assembly routine. */
#define MAX_NESTED 8

void function_table_add(struct function_table *table, struct function function, const char *name,
			size_t name_length)
{
	function.name = table->names.count;
	bytes_append(&table->names, name, name_length);
	*vec_push(&table->names) = 0;
	*vec_push(&table->functions) = function;
}

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return COMPARE(a->start, b->start)	 ?:
		       COMPARE(a->rank, b->rank) ?:
						   COMPARE(a->name, b->name);
}

void function_table_sort(struct function_table *table)
{
	size_t kept = 0;

	vec_sort(&table->functions, compare_functions);
	vec_for_each(function, &table->functions)
		if (!kept || table->functions.at[kept - 1].start != function->start)
			table->functions.at[kept++] = *function;
	table->functions.count = kept;
}

static size_t count_up_to(const struct function_table *table, u64 address)
{
	return vec_count_leading(function, &table->functions, function->start <= address);
}

void function_table_insert(struct function_table *table, struct function function, const char *name)
{
	size_t place = count_up_to(table, function.start), after = table->functions.count - place;
	struct function *at;

	function_table_add(table, function, name, strlen(name));
	at = table->functions.at + place;
	function = at[after];
	memmove(at + 1, at, after * sizeof(*at));
	*at = function;
}

const struct function *function_table_find(const struct function_table *table, u64 address)
{
	size_t low = count_up_to(table, address);

	for (int tried = 0; low && tried < MAX_NESTED; tried++) {
		const struct function *function = &table->functions.at[--low];

		if (address - function->start < function->size)
			return function;
	}
	return NULL;
}

void function_table_deinit(struct function_table *table)
{
	vec_deinit(&table->functions);
	vec_deinit(&table->names);
}
