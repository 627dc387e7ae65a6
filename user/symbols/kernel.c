// SPDX-License-Identifier: GPL-2.0-only
#include <zlib.h>

#include "symbols/kernel.h"
#include "util/cursor.h"
#include "util/file.h"

/* kallsyms gives no sizes. The last function of a module is taken to end within this. */
#define MAX_LAST_FUNCTION 4096

/* A line is "ADDRESS TYPE NAME", with a tab and "[MODULE]" after it for a module. */
static void add_line(struct kernel_symbols *kernel, char *line, u64 *text_address)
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
	if (!strcmp(name, "_text\n"))
		*text_address = function.start;
	function.rank = strspn(name, "_") * 2 + (line[1] != 'T');
	if (name[length] == '\t')
		function.owner = interner_add(&kernel->owners, name + length + 1,
					      strcspn(name + length + 1, "\n"), NULL);
	function_table_add(&kernel->table, function, name, length);
}

static bool is_running(const char *build_id)
{
	size_t size = 0;
	auto_free char *notes = file_read(&size, "/sys/kernel/notes");

	for (struct cursor in = cursor_over(notes, size); in.left;) {
		struct cursor name, value;
		char hex[BUILD_ID_HEX_SIZE];
		Elf64_Nhdr note;

		cursor_copy(&in, &note, sizeof(note));
		name = cursor_take(&in, roundup(note.n_namesz, 4));
		value = cursor_take(&in, roundup(note.n_descsz, 4));
		if (!in.failed && note.n_type == NT_GNU_BUILD_ID &&
		    !strcmp(cursor_text(&name), "GNU")) {
			build_id_format(value.at, note.n_descsz, hex);
			return !strcmp(hex, build_id);
		}
	}
	return false;
}

/* perf keeps a copy of the list for each kernel that it has recorded. */
static FILE *open_list(const struct kernel_source *past)
{
	auto_free char *copy = NULL;

	if (past && past->list_path && past->text_address)
		return fopen(past->list_path, "re");
	if (!past || (past->text_address &&
		      (*past->build_id ? is_running(past->build_id) : past->same_release)))
		return fopen("/proc/kallsyms", "re");
	copy = xformat("%s/.debug/[kernel.kallsyms]/%s/kallsyms", getenv("HOME") ?: "",
		       past->build_id);
	return past->text_address ? fopen(copy, "re") : NULL;
}

/* The list is from another boot. The kernel moves as a whole, but modules each go their own way. */
static void relocate(struct function_table *table, u64 distance)
{
	size_t kept = 0;

	vec_for_each(function, &table->functions) {
		function->start += distance;
		if (!function->owner)
			table->functions.at[kept++] = *function;
	}
	table->functions.count = kept;
}

static void read_list(struct kernel_symbols *kernel, const struct kernel_source *past)
{
	auto_fclose FILE *file = open_list(past);
	auto_free char *line = NULL;
	size_t capacity = 0, count;
	u64 text_address = 0;

	while (file && getline(&line, &capacity, file) > 0)
		add_line(kernel, line, &text_address);
	/* Without a build id, only lying at the same address shows that it is the same kernel. */
	if (past && past->text_address != text_address && !*past->build_id && !past->list_path)
		kernel->table.functions.count = 0;
	if (past && past->text_address != text_address)
		relocate(&kernel->table, past->text_address - text_address);
	function_table_sort(&kernel->table);
	count = kernel->table.functions.count;
	for (size_t i = 0; i < count; i++) {
		struct function *function = &kernel->table.functions.at[i];
		u64 gap = i + 1 < count ? function[1].start - function->start : ~0ULL;
		bool last = gap > 1 << 20 || function[1].owner != function->owner;

		function->size = last ? MIN(gap, MAX_LAST_FUNCTION) : gap;
	}
}

const struct kernel_range *kernel_range_at(const struct kernel_source *past, u64 address)
{
	size_t count = past ? vec_count_leading(range, &past->ranges, range->start <= address) : 0;

	return count && address < past->ranges.at[count - 1].end ? &past->ranges.at[count - 1] :
								   NULL;
}

/* A line is "NAME SIZE USES USERS STATE ADDRESS", and only the name and address stay the same. */
static u64 sum_of_modules(void)
{
	auto_free char *list = file_read(NULL, "/proc/modules");
	u64 sum = 0;

	for (char *rest = list, *line; (line = strsep(&rest, "\n"));)
		sum = crc32(sum, (const u8 *)line, strcspn(line, " ")) +
		      strtoull(strstr(line, " 0x") ?: "", NULL, 16);
	return sum;
}

void kernel_symbols_init(struct kernel_symbols *kernel, const struct kernel_source *past)
{
	*kernel = (struct kernel_symbols){ .live = !past, .modules = past ? 0 : sum_of_modules() };
	interner_add_text(&kernel->owners, "[kernel]");
	read_list(kernel, past);
}

void kernel_symbols_refresh(struct kernel_symbols *kernel)
{
	u64 modules = kernel->live ? sum_of_modules() : 0;

	if (modules == kernel->modules)
		return;
	kernel->modules = modules;
	function_table_deinit(&kernel->table);
	read_list(kernel, NULL);
}

void kernel_symbols_deinit(struct kernel_symbols *kernel)
{
	function_table_deinit(&kernel->table);
	interner_deinit(&kernel->owners);
}
