// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/data_source.h"
#include "analysis/query/hardware_keys.h"
#include "analysis/query/keys.h"
#include "util/demangle.h"

/* These define a key's function as one expression of its entry. */
#define OF_ENTRY(function, value)                                             \
	u32 function(struct names *names, const struct sample_labels *labels) \
	{                                                                     \
		const struct hardware_entry *entry = labels->hardware;        \
                                                                              \
		return entry ? (value) : 0;                                   \
	}
#define TEXT_OF_ENTRY(function, text) OF_ENTRY(function, interner_add_text(&names->texts, text))

static u32 take_text(struct names *names, char *text)
{
	u32 name = interner_add_text(&names->texts, text);

	free(text);
	return name;
}

static u32 value_at(struct names *names, enum key key, u32 stack)
{
	return key_value(names, key, &(struct weighted_sample){ .stack = stack });
}

/* A kernel without names is one frame, and so is all code outside the mappings. */
static u32 name_address(struct names *names, u32 stack, u64 address)
{
	const struct recording *rec = names->rec;
	const struct frame *frame =
		&rec->frames.at[rec->stacks.at[stack_without_inlined(rec, stack)].frame];
	const struct symbol *symbol = &rec->symbols.at[frame->symbol];
	u32 function = names_symbol(names, frame->symbol);

	if (!symbol->address)
		return take_text(names, xformat("0x%llx", address));
	if (!symbol->name && !frame->offset)
		return function;
	return take_text(names, xformat("%s+0x%x", names_text(names, function), frame->offset));
}

static u32 name_variable(struct names *names, const struct hardware_entry *entry)
{
	auto_free char *name = NULL;

	if (!entry->variable)
		return take_text(names, xformat("0x%llx", entry->address));
	name = demangle(recording_string(names->rec, entry->variable));
	return take_text(names, xformat("%s+0x%llx", name, entry->variable_offset));
}

static u32 name_cache_line(struct names *names, const struct hardware_entry *entry)
{
	u64 start = entry->position - entry->position % CACHE_LINE_BYTES;

	if (!entry->address)
		return NAME_UNKNOWN;
	return take_text(names, xformat("0x%llx%s%s", start, entry->owner ? " in " : "",
					recording_string(names->rec, entry->owner)));
}

static const char *yes_or_no(bool yes)
{
	return yes ? "Y" : "N";
}

OF_ENTRY(hardware_code_function, value_at(names, KEY_SYM, entry->code))
OF_ENTRY(hardware_code_dso, value_at(names, KEY_DSO, entry->code))
OF_ENTRY(hardware_code_line, value_at(names, KEY_SRCLINE, entry->code))
OF_ENTRY(hardware_code_address, name_address(names, entry->code, entry->code_address))
OF_ENTRY(hardware_cycles, entry->cycles)

OF_ENTRY(branch_target_function, value_at(names, KEY_SYM, entry->target))
OF_ENTRY(branch_target_dso, value_at(names, KEY_DSO, entry->target))
OF_ENTRY(branch_target_line, value_at(names, KEY_SRCLINE, entry->target))
OF_ENTRY(branch_target_address, name_address(names, entry->target, entry->address))
TEXT_OF_ENTRY(branch_mispredicted, entry->bits &(BRANCH_MISPREDICTED | BRANCH_PREDICTED) ?
					   yes_or_no(entry->bits &BRANCH_MISPREDICTED) :
					   "N/A")
TEXT_OF_ENTRY(branch_in_transaction, yes_or_no(entry->bits &BRANCH_IN_TRANSACTION))
TEXT_OF_ENTRY(branch_aborted, yes_or_no(entry->bits &BRANCH_ABORTED))

TEXT_OF_ENTRY(access_operation, data_source_operation(entry->bits).text)
TEXT_OF_ENTRY(access_level, data_source_level(entry->bits).text)
TEXT_OF_ENTRY(access_snoop, data_source_snoop(entry->bits).text)
TEXT_OF_ENTRY(access_tlb, data_source_tlb(entry->bits).text)
TEXT_OF_ENTRY(access_lock, data_source_lock(entry->bits).text)
TEXT_OF_ENTRY(access_block, data_source_block(entry->bits).text)
OF_ENTRY(access_variable, entry->address ? name_variable(names, entry) : NAME_UNKNOWN)
OF_ENTRY(access_object, entry->object ? names_string(names, entry->object) : NAME_UNKNOWN)
OF_ENTRY(access_cache_line, name_cache_line(names, entry))
OF_ENTRY(access_offset, entry->address % CACHE_LINE_BYTES)
OF_ENTRY(access_role, data_source_role(entry->bits))
OF_ENTRY(access_writes, data_source_writes(entry->bits))
