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

const struct function *function_table_find(const struct function_table *table, u64 address)
{
	size_t low = 0, high = table->functions.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (table->functions.at[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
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
