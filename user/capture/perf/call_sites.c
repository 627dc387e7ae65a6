// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/syscalls.h"
#include "capture/perf/call_sites.h"
#include "symbols/kernel.h"

/*
 * An entry point that ends in a jump is not on the stack, so the functions that do the work count
 * too. Returns false for any other function.
 */
static bool call_of(const char *function, int *number)
{
	static const char *const entries[] = { "__x64_sys_", "__arm64_sys_" };
	static const char *const workers[] = { "__do_sys_", "__se_sys_", "ksys_", "__sys_", "do_" };

	*number = WPLAT_SYSCALL_FAULT;
	if (!strcmp(function, "exc_page_fault") || !strcmp(function, "do_mem_abort"))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(entries) + ARRAY_SIZE(workers); i++) {
		bool is_entry = i < ARRAY_SIZE(entries);
		const char *prefix = is_entry ? entries[i] : workers[i - ARRAY_SIZE(entries)];
		auto_free char *name = NULL;

		if (strncmp(function, prefix, strlen(prefix)) != 0)
			continue;
		function += strlen(prefix);
		name = xstrndup_text(function, strcspn(function, "."));
		*number = syscall_number(name);
		/* stat() and its kin are "newstat" and so on. */
		if (*number < 0 && !strncmp(name, "new", strlen("new")))
			*number = syscall_number(name + strlen("new"));
		return is_entry || *number >= 0;
	}
	return false;
}

void call_sites_read(struct function_table *sites)
{
	struct kernel_symbols kernel;
	int number;

	kernel_symbols_init(&kernel, NULL);
	vec_for_each(function, &kernel.table.functions)
		if (!function->owner && call_of(function_name(&kernel.table, function), &number))
			*vec_push(&sites->functions) =
				(struct function){ function->start, function->size,
						   .owner = number };
	kernel_symbols_deinit(&kernel);
}

/* The outermost counts. A chain gives the kernel's half first. */
int call_sites_find(const struct function_table *sites, const struct perf_record *sample)
{
	struct cursor chain = sample->callchain;
	int number = WPLAT_SYSCALL_NONE;

	for (u64 address; chain.left && (address = cursor_u64(&chain)) != (u64)PERF_CONTEXT_USER;) {
		const struct function *site = function_table_find(sites, address - 1);

		if (site)
			number = (int)site->owner;
	}
	return number;
}
