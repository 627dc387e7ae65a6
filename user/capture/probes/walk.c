// SPDX-License-Identifier: GPL-2.0-only
#include "capture/probes/walk.h"

#define RETURN_ADDRESS_BYTES (ARCH_REG_LINK ? 0 : 8)

struct part *part_create(struct code_file *file, u64 address)
{
	const struct function *function = binary_extent(file->binary, address);
	auto_free u8 *code = NULL;
	struct part *part;

	if (!function || function->size > MAX_FUNCTION_BYTES ||
	    !code_file_offset(file, function->start, function->size, PF_X))
		return NULL;
	part = xnew(struct part);
	*part = (struct part){ .start = function->start, .end = function->start + function->size };
	code = xcalloc_array(function->size, 1);
	if (!code_file_read(file, part->start, code, function->size) ||
	    instructions_decode(&part->instructions, code, function->size, part->start) !=
		    function->size) {
		part_destroy(part);
		return NULL;
	}
	vec_for_each(instruction, &part->instructions)
		if (file->fixed && code_file_offset(file, instruction->constant, 1, PF_X))
			instruction->reference = instruction->constant;
	return part;
}

void part_destroy(struct part *part)
{
	if (part)
		vec_deinit(&part->instructions);
	free(part);
}

struct instruction *part_find(const struct part *part, u64 address)
{
	size_t index = vec_count_leading(item, &part->instructions, item->address < address);

	return index < part->instructions.count && part->instructions.at[index].address == address ?
		       &part->instructions.at[index] :
		       NULL;
}

static bool is_in_section(const struct code_file *file, const char *name, u64 address)
{
	GElf_Shdr header;

	return elf_find_section(file->elf, name, &header) &&
	       address - header.sh_addr < header.sh_size;
}

static bool is_stub(const struct code_file *file, u64 address)
{
	return function_table_find(&file->binary->stubs, address) ||
	       is_in_section(file, ".plt", address) || is_in_section(file, ".plt.sec", address) ||
	       is_in_section(file, ".plt.got", address) || is_in_section(file, ".iplt", address);
}

static struct part *known_part(const struct walk *walk, u64 address)
{
	vec_for_each(part, &walk->parts)
		if (address >= (*part)->start && address < (*part)->end)
			return *part;
	return NULL;
}

static struct part *part_at(struct walk *walk, u64 address)
{
	struct part *part = known_part(walk, address);

	if (part || walk->parts.count == MAX_PARTS || walk->bytes > MAX_FUNCTION_BYTES ||
	    is_stub(walk->file, address))
		return part;
	part = part_create(walk->file, address);
	if (part) {
		*vec_push(&walk->parts) = part;
		walk->bytes += part->end - part->start;
	}
	return part;
}

static void fail(struct walk *walk, const char *what, u64 address)
{
	if (!walk->error)
		walk->error = error_create("%s, at 0x%llx", what, address);
}

const struct instruction *walk_enter(struct walk *walk, u64 address, size_t *count)
{
	struct part *part = part_at(walk, address);
	struct instruction *first = part ? part_find(part, address) : NULL;

	if (!first) {
		fail(walk,
		     binary_extent(walk->file->binary, address) ?
			     "wplat cannot decode all of its code" :
			     "neither a symbol nor an unwind table gives its length",
		     address);
		return NULL;
	}
	part->own |= part->start == address;
	*vec_push(&walk->pending) = address;
	*count = part->instructions.at + part->instructions.count - first;
	return first;
}

/* Whether the unwind tables say that the function has something of its own on the stack. */
static bool has_frame(const struct walk *walk, u64 address)
{
	const struct unwind_rule *rule = cfi_rule(&walk->file->binary->cfi, address);

	return rule && (rule->frame_address.base != ARCH_REG_SP ||
			rule->frame_address.offset != RETURN_ADDRESS_BYTES);
}

/* A switch in code with fixed addresses has them in its table. Go has no indirect tail calls. */
static bool stays_inside(const struct walk *walk, const struct instruction *jump)
{
	const struct part *part;
	u64 first;

	if (walk->go || has_frame(walk, jump->address))
		return true;
	if (!jump->reference || !code_file_read(walk->file, jump->reference, &first, sizeof(first)))
		return false;
	part = known_part(walk, first);
	return part && first != part->start;
}

static void add_exit(struct walk *walk, const struct part *part, const struct instruction *exit)
{
	*vec_push(&walk->exits) = (struct exit){ *exit, part->own };
}

static void follow_jump(struct walk *walk, const struct part *from, const struct instruction *jump)
{
	const struct part *to = part_at(walk, jump->target);

	/* The C library skips a LOCK prefix in this way while a process has one thread. */
	if (to && !part_find(to, jump->target) &&
	    !(jump->flow == FLOW_BRANCH && jump->target == jump->address + jump->size + 1))
		fail(walk, "it jumps into the middle of an instruction", jump->address);
	else if (to)
		*vec_push(&walk->pending) = jump->target;
	/* Clang points a branch that is never taken at the end of the function. */
	else if (jump->target != from->end || is_stub(walk->file, jump->target))
		add_exit(walk, from, jump);
	map_set(&walk->jumped_to, jump->target, 1);
}

/* Returns whether the next instruction may run after it. */
static bool visit(struct walk *walk, struct part *part, const struct instruction *instruction)
{
	switch (instruction->flow) {
	case FLOW_JUMP:
	case FLOW_BRANCH:
		follow_jump(walk, part, instruction);
		return instruction->flow == FLOW_BRANCH;
	case FLOW_RETURN:
		add_exit(walk, part, instruction);
		return false;
	case FLOW_INDIRECT:
		if (!stays_inside(walk, instruction))
			add_exit(walk, part, instruction);
		part->open = true;
		return false;
	case FLOW_SWITCH:
	case FLOW_CALL:
		part->open = true;
		return instruction->flow == FLOW_CALL;
	default:
		return instruction->flow == FLOW_NEXT;
	}
}

static void run_from(struct walk *walk, u64 address)
{
	struct part *part = known_part(walk, address);
	const struct instruction *end = part->instructions.at + part->instructions.count;

	for (struct instruction *at = part_find(part, address); at && at < end && !at->reached;
	     at++) {
		at->reached = true;
		if (!visit(walk, part, at))
			return;
		/* Assembly may run on into the next function. A compiler only ends so after a call. */
		if (at + 1 == end && !part->open && part_at(walk, part->end))
			*vec_push(&walk->pending) = part->end;
	}
}

/* Only an exception or a switch may lead to a cold part, so it is found by its name. */
static void add_cold_parts(struct walk *walk, const struct part *hot)
{
	vec_for_each(owner, &walk->file->symbols) {
		size_t length;

		if (owner->start != hot->start)
			continue;
		length = strlen(owner->name);
		vec_for_each(symbol, &walk->file->symbols) {
			struct part *cold;

			if (strncmp(symbol->name, owner->name, length) != 0 ||
			    strncmp(symbol->name + length, ".cold", strlen(".cold")) != 0)
				continue;
			cold = part_at(walk, symbol->start);
			if (cold) {
				cold->open = true;
				cold->own = hot->own;
			}
		}
	}
}

/*
 * Assembly may keep data among its instructions, where a probe would change it. So if the code
 * names an address of its own that no jump leads to, an exit there must follow an epilogue.
 */
static void check_for_data(struct walk *walk, const struct part *part)
{
	bool suspect = false;

	for (size_t i = 0; i < part->instructions.count; i++) {
		u64 address = part->instructions.at[i].reference;
		const struct instruction *there = part_find(part, address);

		/* A switch on arm64 counts from the address of one of its cases. */
		for (size_t next = i; next < MIN(i + 4, part->instructions.count); next++)
			if (part->instructions.at[next].flow == FLOW_SWITCH && there)
				address = 0;
		suspect |=
			address >= part->start && address < part->end && !(there && there->reached);
	}
	vec_for_each(instruction, &part->instructions)
		if (suspect && !walk->go && !instruction->reached &&
		    instruction->flow == FLOW_RETURN &&
		    (has_frame(walk, instruction->address) ||
		     !has_frame(walk, instruction->address - 1)))
			fail(walk, "it may have data among its instructions", instruction->address);
}

static void sweep(struct walk *walk, struct part *part)
{
	part->swept = true;
	check_for_data(walk, part);
	add_cold_parts(walk, part);
	vec_for_each(instruction, &part->instructions)
		if (!instruction->reached)
			*vec_push(&walk->pending) = instruction->address;
}

static struct part *next_to_sweep(const struct walk *walk)
{
	vec_for_each(part, &walk->parts)
		if ((*part)->open && !(*part)->swept)
			return *part;
	return NULL;
}

void walk_finish(struct walk *walk)
{
	while (!walk->error) {
		struct part *part;

		if (walk->pending.count) {
			run_from(walk, walk->pending.at[--walk->pending.count]);
			continue;
		}
		part = next_to_sweep(walk);
		if (!part)
			break;
		sweep(walk, part);
	}
	vec_for_each(exit, &walk->exits)
		if (exit->instruction.target && !is_stub(walk->file, exit->instruction.target) &&
		    (exit->instruction.flow == FLOW_BRANCH ||
		     has_frame(walk, exit->instruction.address)))
			fail(walk, "it jumps to code that wplat cannot decode",
			     exit->instruction.address);
}

void walk_deinit(struct walk *walk)
{
	vec_for_each(part, &walk->parts)
		part_destroy(*part);
	vec_deinit(&walk->parts);
	vec_deinit(&walk->pending);
	vec_deinit(&walk->exits);
	map_deinit(&walk->jumped_to);
	error_destroy(walk->error);
}
