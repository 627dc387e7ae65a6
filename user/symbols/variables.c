// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/variables.h"

#define MAX_FILES 128

void variables_deinit(struct variables *variables)
{
	map_for_each(slot, &variables->by_file) {
		function_table_deinit(map_slot_pointer(slot));
		free(map_slot_pointer(slot));
	}
	map_deinit(&variables->by_file);
}

static struct function_table *read_table(Dwfl_Module *module)
{
	struct function_table *table = xnew(struct function_table);
	int count = dwfl_module_getsymtab(module);

	for (int i = 1; i < count; i++) {
		GElf_Addr address;
		GElf_Word section;
		GElf_Sym symbol;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);

		if (name && *name && symbol.st_size && section != SHN_UNDEF &&
		    GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
			function_table_add(table,
					   (struct function){ address, MIN(symbol.st_size, ~0U),
							      .rank = strspn(name, "_") },
					   name, strcspn(name, "@"));
	}
	function_table_sort(table);
	return table;
}

static const struct function_table *table_of(struct variables *variables,
					     const struct mapped_file *file)
{
	if (!map_get(&variables->by_file, file->serial)) {
		if (variables->by_file.count == MAX_FILES)
			variables_deinit(variables);
		map_set_pointer(&variables->by_file, file->serial,
				read_table(file->binary->module));
	}
	return map_get_pointer(&variables->by_file, file->serial);
}

/* What the loader added to the binary's addresses. */
static u64 load_bias(const struct binary *binary, const struct mapping *mapping)
{
	u64 end = mapping_offset(mapping, mapping->end);

	vec_for_each(segment, &binary->segments)
		if (overlap(segment->offset, segment->offset + segment->size, mapping->offset, end))
			return mapping->start - mapping->offset + segment->offset -
			       segment->address;
	return 0;
}

/* A space has only the mappings of code. A binary's data follows its code. */
bool variables_find(struct variables *variables, u32 pid, const struct space *space, u64 address,
		    struct variable *found)
{
	size_t below =
		space ? vec_count_leading(mapping, &space->mappings, mapping->start <= address) : 0;
	const struct mapping *code = below ? &space->mappings.at[below - 1] : NULL;
	const struct binary *binary = code ? mapping_binary(code, pid) : NULL;
	const struct function_table *table;
	const struct function *entry;
	u64 bias;

	if (!binary)
		return false;
	bias = load_bias(binary, code);
	table = table_of(variables, code->file);
	entry = function_table_find(table, address - bias);
	if (entry)
		*found = (struct variable){ function_name(table, entry), entry->start + bias,
					    entry->size };
	return entry;
}

u64 variable_address(u32 pid, const struct mapping *code, const char *name)
{
	const struct binary *binary = mapping_binary(code, pid);
	int count = binary ? dwfl_module_getsymtab(binary->module) : 0;

	/* Global symbols come last. */
	while (--count > 0) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *found = dwfl_module_getsym_info(binary->module, count, &symbol,
							    &address, NULL, NULL, NULL);

		if (found && symbol.st_shndx != SHN_UNDEF && !strcmp(found, name))
			return address + load_bias(binary, code);
	}
	return 0;
}
