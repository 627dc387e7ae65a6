// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/syscalls.h"
#include "capture/perf/kernel_sites.h"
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

static u32 mark_of(const char *function)
{
	static const struct {
		const char *prefix;
		enum kernel_mark mark;
	} marks[] = {
		{ "io_schedule", MARK_IOWAIT },
		{ "__hrtimer_run_queues", MARK_TIMER },
		{ "hrtimer_wakeup", MARK_TIMER },
		{ "call_timer_fn", MARK_TIMER },
		{ "process_backlog", MARK_LOOPBACK },
		{ "__local_bh_enable_ip", MARK_INLINE_SOFTIRQ },
		{ "asm_common_interrupt", MARK_INTERRUPT_ENTRY },
		{ "asm_sysvec_", MARK_INTERRUPT_ENTRY },
		{ "el1h_64_irq", MARK_INTERRUPT_ENTRY },
	};

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (*function == *marks[i].prefix &&
		    !strncmp(function, marks[i].prefix, strlen(marks[i].prefix)))
			return marks[i].mark;
	return 0;
}

static void add_site(struct function_table *table, const struct function *function, u32 meaning)
{
	*vec_push(&table->functions) =
		(struct function){ function->start, function->size, .owner = meaning };
}

bool kernel_sites_read(struct kernel_sites *sites, const struct kernel_source *past)
{
	struct kernel_symbols kernel;
	int number;

	kernel_symbols_init(&kernel, past);
	vec_for_each(function, &kernel.table.functions) {
		const char *name = function_name(&kernel.table, function);
		u32 mark = mark_of(name);

		if (mark)
			add_site(&sites->marks, function, mark);
		else if (!function->owner && call_of(name, &number))
			add_site(&sites->calls, function, number);
	}
	kernel_symbols_deinit(&kernel);
	return sites->calls.functions.count;
}

/* A chain gives the kernel's half first, innermost first. NULL at the end of that. */
static const struct function *next_site(const struct function_table *table, struct cursor *chain)
{
	for (u64 address; chain->left && (address = cursor_u64(chain)) != (u64)PERF_CONTEXT_USER;) {
		const struct function *site = function_table_find(table, address - 1);

		if (site)
			return site;
	}
	return NULL;
}

int kernel_sites_call(const struct kernel_sites *sites, const struct perf_record *sample)
{
	struct cursor chain = sample->callchain;
	int outermost = WPLAT_SYSCALL_NONE;

	for (const struct function *site; (site = next_site(&sites->calls, &chain));)
		outermost = (int)site->owner;
	return outermost;
}

u32 kernel_sites_marks(const struct kernel_sites *sites, const struct perf_record *sample)
{
	struct cursor chain = sample->callchain;
	u32 marks = 0;

	for (const struct function *site;
	     !(marks & MARK_INTERRUPT_ENTRY) && (site = next_site(&sites->marks, &chain));)
		marks |= site->owner;
	return marks;
}

void kernel_sites_deinit(struct kernel_sites *sites)
{
	function_table_deinit(&sites->calls);
	function_table_deinit(&sites->marks);
}
