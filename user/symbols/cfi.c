// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "symbols/cfi.h"
#include "symbols/elf.h"

#define USUAL_ENCODING (DW_EH_PE_pcrel | DW_EH_PE_sdata4)

/* Compilers all write a function's address in the same way, and any other is passed over. */
static bool has_usual_encoding(const Dwarf_CIE *cie)
{
	struct cursor data = cursor_over(cie->augmentation_data, cie->augmentation_data_size);
	u8 encoding = 0;

	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (strchr("LPR", *letter))
			cursor_copy(&data, &encoding, 1);
		if (*letter == 'R')
			return encoding == USUAL_ENCODING;
		if (*letter == 'P')
			cursor_take(&data, encoding & 4 || !(encoding & 7) ? 8 : 4);
	}
	return false;
}

static void list_functions(struct cfi *cfi)
{
	Elf_Data *data = cfi->entries.data;
	struct map usual = {};
	Dwarf_CFI_Entry entry;

	if (cfi->listed)
		return;
	cfi->listed = true;
	for (Dwarf_Off at = 0, next; !dwarf_next_cfi(cfi->ident, data, true, at, &next, &entry);
	     at = next) {
		struct function function = {};
		struct cursor body;

		if (dwarf_cfi_cie_p(&entry)) {
			map_set(&usual, at, has_usual_encoding(&entry.cie));
			continue;
		}
		body = cursor_over(entry.fde.start, entry.fde.end - entry.fde.start);
		function.start = cfi->entries.address +
				 (entry.fde.start - (const u8 *)data->d_buf) +
				 (int)cursor_u32(&body);
		function.size = cursor_u32(&body);
		if (map_get(&usual, entry.fde.CIE_pointer))
			*vec_push(&cfi->functions.functions) = function;
	}
	function_table_sort(&cfi->functions);
	map_deinit(&usual);
}

/* An index in the form that every linker writes. Its numbers are distances from its own start. */
struct index {
	u8 version;
	u8 pointer_encoding;
	u8 count_encoding;
	u8 pair_encoding;
	int pointer;
	u32 count;
	struct {
		int function;
		int entry;
	} __attribute__((packed)) at[];
} __attribute__((packed));

static const struct index *usual_index(const Elf_Data *data)
{
	const struct index *index = data && data->d_size >= sizeof(*index) ? data->d_buf : NULL;

	if (!index || index->version != 1 || index->pointer_encoding != USUAL_ENCODING ||
	    index->count_encoding != DW_EH_PE_udata4 ||
	    index->pair_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
	    index->count > (data->d_size - sizeof(*index)) / sizeof(*index->at))
		return NULL;
	return index;
}

/* How many of its functions start at or below @address. The halving has no branch to guess. */
static size_t count_up_to(const struct index *index, u64 base, u64 address)
{
	size_t low = 0, count = index->count;

	if (!count)
		return 0;
	for (size_t half; (half = count / 2); count -= half)
		low = base + index->at[low + half].function <= address ? low + half : low;
	return low + (base + index->at[low].function <= address);
}

/* An entry starts with its length and its parent. If its function matches, so does its encoding. */
static const struct function *search_index(struct cfi *cfi, const struct index *index, u64 address)
{
	struct cursor body = cursor_over(cfi->entries.data->d_buf, cfi->entries.data->d_size);
	struct function *found = &cfi->found;
	u64 base = cfi->index.address, field;
	size_t count;

	/* A new address is looked up for its step, and then for its name. */
	if (cfi->found_at && cfi->found_at == address + 1)
		return found;
	cfi->found_at = 0;
	count = count_up_to(index, base, address);
	if (!count)
		return NULL;
	cfi->found_entry = base + index->at[count - 1].entry - cfi->entries.address;
	field = base + index->at[count - 1].entry + 2 * sizeof(u32);
	cursor_take(&body, field - cfi->entries.address);
	found->start = field + (int)cursor_u32(&body);
	found->size = cursor_u32(&body);
	if (found->start != base + index->at[count - 1].function ||
	    address - found->start >= found->size)
		return NULL;
	cfi->found_at = address + 1;
	return found;
}

const struct function *cfi_function(struct cfi *cfi, u64 address)
{
	const struct index *index = usual_index(cfi->index.data);

	if (!cfi->entries.data)
		return NULL;
	if (index)
		return search_index(cfi, index, address);
	list_functions(cfi);
	return function_table_find(&cfi->functions, address);
}

static struct cursor read_parent(const struct cfi *cfi, u64 offset)
{
	Dwarf_CFI_Entry entry;
	const Dwarf_CIE *cie = &entry.cie;
	Dwarf_Off next;

	if (offset >= cfi->entries.data->d_size ||
	    dwarf_next_cfi(cfi->ident, cfi->entries.data, true, offset, &next, &entry) ||
	    !dwarf_cfi_cie_p(&entry) || *cie->augmentation != 'z' ||
	    strchr(cie->augmentation, 'S') || !has_usual_encoding(cie) ||
	    cie->code_alignment_factor != 1 || cie->data_alignment_factor != -(int)sizeof(u64) ||
	    cie->return_address_register != ARCH_REG_PC ||
	    cie->initial_instructions > cie->initial_instructions_end)
		return (struct cursor){ .failed = true };
	return cursor_over(cie->initial_instructions,
			   cie->initial_instructions_end - cie->initial_instructions);
}

bool cfi_find_program(struct cfi *cfi, u64 address, struct cfi_program *program)
{
	const struct index *index = cfi->entries.data ? usual_index(cfi->index.data) : NULL;
	struct cursor body;
	u64 parent;

	if (!index || !search_index(cfi, index, address))
		return false;
	body = cursor_over(cfi->entries.data->d_buf, cfi->entries.data->d_size);
	cursor_take(&body, cfi->found_entry);
	body = cursor_take(&body, cursor_u32(&body));
	parent = (u32)(cfi->found_entry + sizeof(u32) - cursor_u32(&body));
	if (cfi->parent != parent + 1)
		cfi->parent_program = read_parent(cfi, parent);
	cfi->parent = parent + 1;
	/* The function's start and size, and then the augmentation. */
	cursor_take(&body, 2 * sizeof(u32));
	cursor_take(&body, cursor_varint(&body));
	*program = (struct cfi_program){ cfi->found.start, cfi->parent_program, body };
	return !body.failed && !cfi->parent_program.failed;
}

bool cfi_function_after(struct cfi *cfi, u64 start, struct function *next)
{
	const struct index *index = cfi->entries.data ? usual_index(cfi->index.data) : NULL;
	u64 base = cfi->index.address, field;
	size_t count = index ? count_up_to(index, base, start) : 0;
	const struct function *found;
	struct cursor body;

	if (!count)
		return false;
	body = cursor_over(cfi->entries.data->d_buf, cfi->entries.data->d_size);
	cursor_take(&body, base + index->at[count - 1].entry - cfi->entries.address);
	cursor_take(&body, cursor_u32(&body));
	cursor_u64(&body);
	field = cfi->entries.address + cfi->entries.data->d_size - body.left;
	found = search_index(cfi, index, field + (int)cursor_u32(&body));
	if (found)
		*next = *found;
	return found && !body.failed;
}

u64 cfi_next_function(struct cfi *cfi, u64 address)
{
	const struct index *index = usual_index(cfi->index.data);
	u64 base = cfi->index.address;
	size_t next;

	if (!cfi->entries.data)
		return ~0ULL;
	if (!index) {
		list_functions(cfi);
		return function_table_next(&cfi->functions, address);
	}
	next = count_up_to(index, base, address);
	return next < index->count ? base + index->at[next].function : ~0ULL;
}

static struct section_bytes read_section(Elf *elf, const char *name)
{
	GElf_Shdr header = {};
	Elf_Data *data = elf_rawdata(elf_find_section(elf, name, &header), NULL);

	return (struct section_bytes){ data, header.sh_addr };
}

/* Without section headers, a segment holds the index, and that says where the entries start. */
static void read_segments(struct cfi *cfi, Elf *elf)
{
	const struct index *index;
	GElf_Phdr header;
	u64 address;

	if (!elf_find_segment(elf, PT_GNU_EH_FRAME, &header))
		return;
	cfi->index = (struct section_bytes){ elf_segment_data(elf, &header, ELF_T_BYTE),
					     header.p_vaddr };
	index = usual_index(cfi->index.data);
	address = index ? header.p_vaddr + offsetof(struct index, pointer) + index->pointer : 0;
	for (int i = 0; index && !cfi->entries.data && gelf_getphdr(elf, i, &header); i++) {
		u64 skipped = address - header.p_vaddr;

		if (header.p_type != PT_LOAD || skipped >= header.p_filesz)
			continue;
		header.p_offset += skipped;
		header.p_filesz -= skipped;
		cfi->entries = (struct section_bytes){ elf_segment_data(elf, &header, ELF_T_BYTE),
						       address };
	}
}

/*
 * libdw finds the index of the rules only in a section before theirs, and gold puts it after. It
 * would then read and keep every rule, so the two headers change places in our copy.
 */
static void put_index_first(Elf *elf)
{
	GElf_Shdr rules_header, index_header;
	Elf_Scn *rules = elf_find_section(elf, ".eh_frame", &rules_header);
	Elf_Scn *index = elf_find_section(elf, ".eh_frame_hdr", &index_header);

	if (rules && index && elf_ndxscn(rules) < elf_ndxscn(index)) {
		gelf_update_shdr(rules, &index_header);
		gelf_update_shdr(index, &rules_header);
	}
}

void cfi_init(struct cfi *cfi, Elf *elf, Dwarf *dwarf)
{
	put_index_first(elf);
	*cfi = (struct cfi){ .tables = { dwarf_getcfi_elf(elf), dwarf_getcfi(dwarf) },
			     .ident = (const u8 *)elf_getident(elf, NULL) };
	cfi->entries = read_section(elf, ".eh_frame");
	cfi->index = read_section(elf, ".eh_frame_hdr");
	if (!cfi->entries.data)
		read_segments(cfi, elf);
}

void cfi_deinit(struct cfi *cfi)
{
	dwarf_cfi_end(cfi->tables[0]);
	map_deinit(&cfi->rule_of);
	interner_deinit(&cfi->shapes);
	vec_deinit(&cfi->shape);
	vec_deinit(&cfi->rules);
	vec_deinit(&cfi->operations);
	function_table_deinit(&cfi->functions);
}

/* These are the forms that libdw gives to the usual rules. */
static void simplify(struct expression *expression, const Dwarf_Op *operations)
{
	const Dwarf_Op *last = &operations[expression->count - 1];
	s64 offset = (s64)(last->atom == DW_OP_bregx ? last->number2 : last->number);

	expression->base = BASE_NONE;
	expression->offset = (int)offset;
	if (expression->offset != offset)
		return;
	if (expression->count == 1 && last->atom == DW_OP_bregx && last->number < ARCH_NR_REGS)
		expression->base = last->number;
	if (expression->count == 2 && operations->atom == DW_OP_call_frame_cfa &&
	    last->atom == DW_OP_plus_uconst)
		expression->base = BASE_FRAME;
}

/* @shape gathers all that tells one rule from another. */
static struct expression keep(struct cfi *cfi, u64_vec *shape, u64 tag, const Dwarf_Op *operations,
			      size_t count)
{
	struct expression expression = { .first = cfi->operations.count, .count = count };
	u64 *words = vec_extend(shape, 1 + 3 * count);

	*words++ = tag << 32 | count;
	for (size_t i = 0; i < count; i++) {
		*vec_push(&cfi->operations) = operations[i];
		*words++ = operations[i].atom;
		*words++ = operations[i].number;
		*words++ = operations[i].number2;
	}
	simplify(&expression, operations);
	return expression;
}

/* A register with no rule is taken to be unchanged: the caller cannot rely on it otherwise. */
static bool translate(struct cfi *cfi, Dwarf_Frame *frame, struct unwind_rule *rule, u64_vec *shape)
{
	int return_register = dwarf_frame_info(frame, NULL, NULL, &rule->signal);
	Dwarf_Op room[3], *operations;
	size_t count;

	if (return_register < 0 || return_register >= ARCH_NR_REGS ||
	    dwarf_frame_cfa(frame, &operations, &count) || !count)
		return false;
	rule->return_register = return_register;
	rule->nr_changed = 0;
	rule->frame_address = keep(cfi, shape, ARCH_NR_REGS, operations, count);
	for (int number = 0; number < ARCH_NR_REGS; number++) {
		if (dwarf_frame_register(frame, number, room, &operations, &count))
			return false;
		if (number == return_register)
			rule->outermost = !count && operations;
		if (!count || (number == ARCH_REG_SP && !rule->signal && count == 2 &&
			       operations[1].atom == DW_OP_stack_value))
			continue;
		rule->changed[rule->nr_changed].number = number;
		rule->changed[rule->nr_changed++].location =
			keep(cfi, shape, number, operations, count);
	}
	*vec_push(shape) = return_register << 2 | rule->outermost << 1 | rule->signal;
	return true;
}

static u32 pushed_bytes(const struct unwind_rule *rule)
{
	u32 most = 0;

	for (u8 i = 0; i < rule->nr_changed; i++) {
		const struct expression *location = &rule->changed[i].location;

		if (location->base != BASE_FRAME || location->offset > -(int)sizeof(u64) ||
		    rule->changed[i].number == ARCH_REG_SP)
			return 0;
		most = MAX(most, -(u32)location->offset);
	}
	return rule->frame_address.base < ARCH_NR_REGS ? most : 0;
}

/* A large program has a hundred thousand addresses, and a few hundred rules among them. */
static u64 intern_rule(struct cfi *cfi, Dwarf_Frame *frame)
{
	struct unwind_rule *rule = vec_reserve(&cfi->rules, 1) + cfi->rules.count;
	size_t operations_before = cfi->operations.count;
	u64_vec *shape = &cfi->shape;
	u64 found = CFI_NO_RULE;
	bool added = false;

	shape->count = 0;
	if (translate(cfi, frame, rule, shape))
		found = interner_add(&cfi->shapes, shape->at, shape->count * sizeof(u64), &added) +
			2;
	if (added) {
		rule->pushed_bytes = pushed_bytes(rule);
		cfi->rules.count++;
	} else {
		cfi->operations.count = operations_before;
	}
	return found;
}

/* One row of a table covers most of a function, so its rule is also kept under its last address. */
u64 cfi_learn(struct cfi *cfi, u64 address)
{
	auto_free Dwarf_Frame *frame = NULL;
	u64 found = CFI_NO_RULE;
	Dwarf_Addr end;

	if (!dwarf_cfi_addrframe(cfi->tables[0], address, &frame) ||
	    !dwarf_cfi_addrframe(cfi->tables[1], address, &frame)) {
		dwarf_frame_info(frame, NULL, &end, NULL);
		found = map_get(&cfi->rule_of, end - 1);
		if (!found) {
			found = intern_rule(cfi, frame);
			map_set(&cfi->rule_of, end - 1, found);
		}
	}
	map_set(&cfi->rule_of, address, found);
	return found;
}
