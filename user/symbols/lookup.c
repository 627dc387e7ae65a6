// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/lookup.h"

static void list_symbols(struct binary *binary, named_function_vec *functions)
{
	int count = dwfl_module_getsymtab(binary->module);

	for (int i = 1; i < count; i++) {
		struct go_function unused;
		GElf_Addr address;
		GElf_Word section;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(binary->module, i, &symbol, &address,
							   &section, NULL, NULL);
		const struct function *known;
		int type;

		if (!name || !*name || section == SHN_UNDEF)
			continue;
		type = GELF_ST_TYPE(symbol.st_info);
		known = function_table_find(&binary->functions, address);
		if (!known || known->start != address ||
		    (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
			continue;
		*vec_push(functions) =
			(struct named_function){ name,
						 address,
						 symbol.st_size ?: known->size,
						 type == STT_GNU_IFUNC,
						 go_table_find(&binary->go, address, &unused),
						 GELF_ST_BIND(symbol.st_info) == STB_LOCAL };
	}
}

/* Reading every unit is slow, so it is done only where there is no full symbol table. */
static void list_from_dwarf(struct binary *binary, named_function_vec *functions)
{
	u64_vec starts = {};

	lines_list_functions(&binary->lines, &starts);
	vec_for_each(start, &starts) {
		struct function part;
		const char *name = lines_function(&binary->lines, *start, &part);

		if (name && !function_table_find(&binary->functions, *start) &&
		    !go_table_find(&binary->go, *start, &(struct go_function){}))
			*vec_push(functions) = (struct named_function){ .name = name,
									.start = part.start,
									.size = part.size };
	}
	vec_deinit(&starts);
}

void binary_list_functions(struct binary *binary, named_function_vec *functions)
{
	struct go_function found;

	list_symbols(binary, functions);
	if (binary->stripped)
		list_from_dwarf(binary, functions);
	for (size_t i = 0; i < binary->go.count; i++)
		if (go_table_function(&binary->go, i, &found) &&
		    !function_table_find(&binary->functions, found.start))
			*vec_push(functions) = (struct named_function){ found.name, found.start,
									found.size, .go = true };
}
