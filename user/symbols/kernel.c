// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/kernel.h"
#include "util/file.h"

/* kallsyms gives no sizes. The last function of a module is taken to end within this. */
#define MAX_LAST_FUNCTION 4096

/* A line is "ADDRESS TYPE NAME", with a tab and "[MODULE]" after it for a module. */
static void add_line(struct kernel_symbols *kernel, char *line)
{
	struct function function = { .start = strtoull(line, &line, 16) };
	size_t length;
	char *name;

	if (!function.start || strnlen(line, 4) < 4 || !strchr("tTwW", line[1]))
		return;
	name = line + 3;
	if (!strncmp(name, "__pfx_", 6))
		return;
	length = strcspn(name, "\t\n");
	function.rank = strspn(name, "_") * 2 + (line[1] != 'T');
	if (name[length] == '\t')
		function.owner = interner_add(&kernel->owners, name + length + 1,
					      strcspn(name + length + 1, "\n"), NULL);
	function_table_add(&kernel->table, function, name, length);
}

void kernel_symbols_init(struct kernel_symbols *kernel, const char *kallsyms_path)
{
	auto_fclose FILE *file = kallsyms_path ? fopen(kallsyms_path, "re") : NULL;
	auto_free char *line = NULL;
	size_t capacity = 0, count;

	*kernel = (struct kernel_symbols){};
	interner_add_text(&kernel->owners, "[kernel]");
	while (file && getline(&line, &capacity, file) > 0)
		add_line(kernel, line);
	function_table_sort(&kernel->table);
	count = kernel->table.functions.count;
	for (size_t i = 0; i < count; i++) {
		struct function *function = &kernel->table.functions.at[i];
		u64 gap = i + 1 < count ? function[1].start - function->start : ~0ULL;
		bool last = gap > 1 << 20 || function[1].owner != function->owner;

		function->size = last ? MIN(gap, MAX_LAST_FUNCTION) : gap;
	}
}

void kernel_symbols_deinit(struct kernel_symbols *kernel)
{
	function_table_deinit(&kernel->table);
	interner_deinit(&kernel->owners);
}
