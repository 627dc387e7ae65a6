// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/kernel_names.h"

static bool ask(struct kernel_names *names, u64 address, struct kernel_function *found)
{
	const struct function *known = function_table_find(&names->answers, address);
	char *rest;

	if (known) {
		found->name = function_name(&names->answers, known);
		found->start = known->start;
		return true;
	}
	free(names->answer);
	names->answer = module_name_address(&names->link, address);
	rest = names->answer ? strchr(names->answer, '+') : NULL;
	if (!rest)
		return names->answer;
	*rest++ = 0;
	found->name = names->answer;
	found->start -= strtoull(rest, &rest, 16);
	if (strchr(rest, '['))
		found->owner = strchr(rest, '[');
	else if (*rest)
		function_table_insert(&names->answers,
				      (struct function){ .start = found->start,
							 .size = strtoul(rest + 1, NULL, 16) },
				      found->name);
	return true;
}

static bool look_up(struct kernel_symbols *list, u64 address, struct kernel_function *found)
{
	const struct function *function = function_table_find(&list->table, address);

	if (!list->table.functions.count)
		return false;
	/* An address outside the kernel proper may be in a module that is new. */
	if (!function || function->owner) {
		kernel_symbols_refresh(list);
		function = function_table_find(&list->table, address);
	}
	if (function)
		*found = (struct kernel_function){ function_name(&list->table, function),
						   interner_get(&list->owners, function->owner),
						   function->start };
	return true;
}

/* The list is the last resort: the kernel spends half a billion instructions on making it. */
bool kernel_names_find(struct kernel_names *names, u64 address, struct kernel_function *found)
{
	*found = (struct kernel_function){ .owner = "[kernel]", .start = address };
	if (names->way == KERNEL_UNTRIED && !names->past) {
		struct error *error = module_link_init(&names->link);

		names->way = error ? KERNEL_UNTRIED : KERNEL_ASKED;
		error_destroy(error);
	}
	if (names->way == KERNEL_ASKED && ask(names, address, found))
		return true;
	if (names->way != KERNEL_LISTED)
		kernel_symbols_init(&names->list, names->past);
	names->way = KERNEL_LISTED;
	return look_up(&names->list, address, found);
}

void kernel_names_deinit(struct kernel_names *names)
{
	module_link_deinit(&names->link);
	kernel_symbols_deinit(&names->list);
	function_table_deinit(&names->answers);
	free(names->answer);
}
