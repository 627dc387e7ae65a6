// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/expression.h"
#include "symbols/unwind.h"

/* The dynamic linker's entry code has no unwind rules, and is no longer than this. */
#define ENTRY_CODE_BYTES 128

enum step {
	STEP_TAKEN,
	STEP_OUTERMOST,
	STEP_OTHER_STACK, /* the frame pointer is good, and points outside the copy */
	STEP_FAILED
};

struct walk {
	u32 pid;
	const struct space *space;
	struct unwind_helper *helper;
	struct machine machine;
	bool exact; /* the program counter is not a return address */
};

static inline bool evaluate(const struct machine *machine, const struct cfi *cfi,
			    const struct expression *expression, bool is_location, u64 *result)
{
	u64 value;

	if (expression->base == BASE_NONE)
		return expression_evaluate(machine, cfi->operations.at + expression->first,
					   expression->count, is_location, result);
	value = expression->base == BASE_FRAME ? machine->frame_address :
						 machine->regs[expression->base];
	*result = value + expression->offset;
	return !is_location || machine_read(machine, *result, result);
}

/* Nearly every rule only pops registers, and then one test shows that they are all in the copy. */
static bool pop_registers(struct machine *machine, const struct unwind_rule *rule)
{
	u64 frame, end;

	if (!rule->pushed_bytes)
		return false;
	frame = machine->regs[rule->frame_address.base] + rule->frame_address.offset;
	end = frame - machine->stack_start;
	if (end > machine->stack_size || end < rule->pushed_bytes)
		return false;
	for (size_t i = 0, count = rule->nr_changed; i < count; i++)
		memcpy(&machine->regs[rule->changed[i].number],
		       machine->stack + end + rule->changed[i].location.offset, sizeof(u64));
	machine->regs[ARCH_REG_SP] = frame;
	return true;
}

static bool evaluate_registers(struct machine *machine, const struct cfi *cfi,
			       const struct unwind_rule *rule)
{
	u64 *regs = machine->regs, values[ARCH_NR_REGS];

	if (!evaluate(machine, cfi, &rule->frame_address, false, &machine->frame_address))
		return false;
	for (u8 i = 0; i < rule->nr_changed; i++) {
		u8 number = rule->changed[i].number;

		if (evaluate(machine, cfi, &rule->changed[i].location, true, &values[i]))
			continue;
		if (number == rule->return_register)
			return false;
		/* In an epilogue its slot is below the stack pointer, and it is already restored. */
		values[i] = number == ARCH_REG_SP ? machine->frame_address : regs[number];
	}
	regs[ARCH_REG_SP] = machine->frame_address;
	for (u8 i = 0; i < rule->nr_changed; i++)
		regs[rule->changed[i].number] = values[i];
	return true;
}

static enum step follow_rule(struct walk *walk, const struct cfi *cfi,
			     const struct unwind_rule *rule)
{
	u64 *regs = walk->machine.regs, sp = regs[ARCH_REG_SP];

	if (rule->outermost)
		return STEP_OUTERMOST;
	if (!pop_registers(&walk->machine, rule) && !evaluate_registers(&walk->machine, cfi, rule))
		return STEP_FAILED;
	regs[ARCH_REG_PC] = arch_return_address(regs[rule->return_register]);
	if (regs[ARCH_REG_SP] <= sp && !walk->exact && !rule->signal)
		return STEP_FAILED;
	walk->exact = rule->signal;
	/* Go's threads and makecontext() end in a zero instead of a rule. */
	return regs[ARCH_REG_PC] ? STEP_TAKEN : STEP_OUTERMOST;
}

/* Takes @saved as the return address, if it points into code. */
static bool return_to(struct walk *walk, u64 saved, u64 caller_sp)
{
	u64 address = arch_return_address(saved);

	if (!space_find(walk->space, address - 1))
		return false;
	walk->machine.regs[ARCH_REG_PC] = address;
	walk->machine.regs[ARCH_REG_SP] = caller_sp;
	walk->exact = false;
	return true;
}

static bool return_through(struct walk *walk, u64 slot)
{
	u64 saved;

	return machine_read(&walk->machine, slot, &saved) &&
	       return_to(walk, saved, slot + sizeof(u64));
}

/*
 * arm64's signal trampoline has no rules. Its frame is known by the frame record above it, where
 * the kernel repeats two of the registers that it saved.
 */
static bool return_from_signal(struct walk *walk)
{
	struct machine *machine = &walk->machine;
	u64 saved = machine->regs[ARCH_REG_SP] + ARCH_SIGNAL_REGS, fp = machine->regs[ARCH_REG_FP];
	u64 regs[ARCH_NR_REGS], record[2];

	if (fp < saved + sizeof(regs) || !machine_read(machine, fp, &record[0]) ||
	    !machine_read(machine, fp + sizeof(u64), &record[1]))
		return false;
	for (int i = 0; i < ARCH_NR_REGS; i++)
		if (!machine_read(machine, saved + i * sizeof(u64), &regs[i]))
			return false;
	if (record[0] != regs[ARCH_REG_FP] || record[1] != regs[ARCH_REG_LINK] ||
	    !space_find(walk->space, regs[ARCH_REG_PC]))
		return false;
	memcpy(machine->regs, regs, sizeof(regs));
	walk->exact = true;
	return true;
}

/*
 * Code with no rules is a stub that has pushed nothing, or generated code with a frame pointer, or
 * one of Python's trampolines, which moves the stack pointer by one word.
 */
static enum step guess(struct walk *walk, bool generated)
{
	u64 *regs = walk->machine.regs, sp = regs[ARCH_REG_SP], fp = regs[ARCH_REG_FP], caller_fp;

	if (ARCH_SIGNAL_REGS && return_from_signal(walk))
		return STEP_TAKEN;
	if (walk->exact && (ARCH_REG_LINK ? !generated && return_to(walk, regs[ARCH_REG_LINK], sp) :
					    return_through(walk, sp)))
		return STEP_TAKEN;
	if (fp >= sp && machine_read(&walk->machine, fp, &caller_fp) &&
	    return_through(walk, fp + sizeof(u64))) {
		regs[ARCH_REG_FP] = caller_fp;
		/* With a link register, gcc puts the frame record at the bottom of a frame. */
		if (ARCH_REG_LINK && caller_fp > fp)
			regs[ARCH_REG_SP] = caller_fp;
		return STEP_TAKEN;
	}
	return generated && return_through(walk, sp + sizeof(u64)) ? STEP_TAKEN : STEP_FAILED;
}

/* With a link register, the signal handler has pushed that register's value as well. */
static bool return_from_injected_call(struct walk *walk)
{
	walk->exact = true;
	if (!ARCH_REG_LINK)
		return true;
	walk->machine.regs[ARCH_REG_SP] += 2 * sizeof(u64);
	return machine_read(&walk->machine, walk->machine.regs[ARCH_REG_SP] - 2 * sizeof(u64),
			    &walk->machine.regs[ARCH_REG_LINK]);
}

/* Go saves no registers but the frame pointer, which is just below the return address. */
static enum step follow_go_frame(struct walk *walk, struct go_frame frame)
{
	struct machine *machine = &walk->machine;
	u64 *regs = machine->regs, sp = regs[ARCH_REG_SP], saved = regs[ARCH_REG_LINK];
	u64 slot = ARCH_REG_LINK ? sp : sp + frame.size;
	u64 caller_sp = ARCH_REG_LINK ? sp + frame.size : slot + sizeof(u64);

	if (frame.kind == GO_FRAME_OUTERMOST)
		return STEP_OUTERMOST;
	if (frame.kind == GO_FRAME_SWITCHING) {
		/* The frame pointer stays behind, on a stack that may or may not be in the copy. */
		if (ARCH_REG_LINK || !frame.size || !regs[ARCH_REG_FP])
			return STEP_FAILED;
		slot = regs[ARCH_REG_FP] + sizeof(u64);
		caller_sp = slot + sizeof(u64);
		if (regs[ARCH_REG_FP] < sp || !machine_read(machine, slot, &saved))
			return STEP_OTHER_STACK;
	}
	if (ARCH_REG_LINK && !frame.size ? !walk->exact : !machine_read(machine, slot, &saved))
		return STEP_FAILED;
	if (!return_to(walk, saved, caller_sp))
		return STEP_FAILED;
	if (frame.size && machine_read(machine, slot - sizeof(u64), &saved))
		regs[ARCH_REG_FP] = saved;
	if (frame.kind == GO_FRAME_INJECTED && !return_from_injected_call(walk))
		return STEP_FAILED;
	return STEP_TAKEN;
}

/* Entry code that has rules is only as long as they say, and other code follows it. */
static bool is_bare_entry_code(struct binary *binary, u64 address)
{
	return binary->entry && address - binary->entry < ENTRY_CODE_BYTES &&
	       !cfi_rule(&binary->cfi, binary->entry);
}

static inline enum step step(struct walk *walk, const struct mapping *mapping,
			     struct binary *binary, u64 address)
{
	const struct unwind_rule *rule;
	enum step result;

	if (!binary && walk->helper && mapping->file->kind == FILE_ANONYMOUS &&
	    walk->helper->step(walk->helper, &walk->machine, walk->exact)) {
		walk->exact = false;
		return STEP_TAKEN;
	}
	if (!binary)
		return guess(walk, mapping->file->kind == FILE_ANONYMOUS);
	address = binary_address(binary, mapping_offset(mapping, address));
	if (binary->go.count) {
		struct go_frame frame = go_table_frame(&binary->go, address);

		if (frame.kind)
			return follow_go_frame(walk, frame);
	}
	rule = cfi_rule(&binary->cfi, address);
	if (!rule)
		return is_bare_entry_code(binary, address) ? STEP_OUTERMOST : guess(walk, false);
	result = follow_rule(walk, &binary->cfi, rule);
	/* For a Go whose table is not read: no rule says that a signal handler fakes this call. */
	walk->exact |= address - binary->go_preemption.start < binary->go_preemption.size;
	return result;
}

/* Which of the @count addresses in @chain is the one that the walk's frame returns to, or 0. */
static size_t place_in_chain(const struct walk *walk, u64 fp, const u64 *chain, size_t count)
{
	for (size_t place = 1; place < count; place++) {
		u64 saved;

		if (fp == walk->machine.regs[ARCH_REG_FP])
			return place;
		if (!machine_read(&walk->machine, fp + sizeof(u64), &saved) ||
		    saved != chain[place] || !machine_read(&walk->machine, fp, &fp))
			break;
	}
	return 0;
}

/* Go's runtime has moved to its thread's stack, so the goroutine's is known only by @chain. */
static bool follow_chain(const struct walk *walk, const u64 *chain, size_t count, size_t room,
			 u64_vec *addresses)
{
	for (size_t i = 0; i < MIN(count, room); i++) {
		const struct mapping *mapping = space_find(walk->space, chain[i] - 1);
		struct binary *binary = mapping ? mapping_binary(mapping, walk->pid) : NULL;
		u64 own =
			binary ? binary_address(binary, mapping_offset(mapping, chain[i] - 1)) : 0;
		enum go_frame_kind kind =
			own ? go_table_frame(&binary->go, own).kind : GO_FRAME_NONE;

		if (!kind)
			break;
		*vec_push(addresses) = chain[i] - 1;
		if (kind != GO_FRAME_PLAIN)
			return kind == GO_FRAME_OUTERMOST;
	}
	return false;
}

/* With @addresses or with a @visitor. It is inlined, so that neither pays for the other. */
static inline __attribute__((always_inline)) bool unwind(u32 pid, const struct space *space,
							 const u64 *regs, size_t nr_chained,
							 const void *stack, size_t stack_size,
							 size_t limit, struct unwind_helper *helper,
							 u64_vec *addresses,
							 struct unwind_visitor *visitor)
{
	struct walk walk = {
		.pid = pid,
		.space = space,
		.helper = helper,
		.machine = { .stack_start = regs[ARCH_REG_SP],
			     .stack = stack,
			     .stack_size = stack_size },
		.exact = true,
	};
	const struct mapping *mapping = NULL;
	enum step result = STEP_TAKEN;
	const u64 *chain = regs - nr_chained;
	size_t depth, place;

	memcpy(walk.machine.regs, regs, sizeof(walk.machine.regs));
	for (depth = 0; result == STEP_TAKEN && depth < limit; depth++) {
		/* A return address is just past its call, which may be in the next function. */
		u64 address = walk.machine.regs[ARCH_REG_PC] - !walk.exact;

		mapping = space_find_near(space, address, mapping);
		if (addresses && (mapping || !depth))
			*vec_push(addresses) = address;
		if (!mapping || (visitor && !visitor->visit(visitor, mapping, address,
							    &walk.machine, walk.exact)))
			return false;
		result = step(&walk, mapping,
			      visitor ? visitor->binary_of(visitor, mapping) :
					mapping_binary(mapping, pid),
			      address);
	}
	if (result != STEP_OTHER_STACK || !addresses)
		return result == STEP_OUTERMOST;
	place = place_in_chain(&walk, regs[ARCH_REG_FP], chain, nr_chained);
	return place &&
	       follow_chain(&walk, chain + place, nr_chained - place, limit - depth, addresses);
}

bool unwind_stack(u32 pid, const struct space *space, const u64 *regs, size_t nr_chained,
		  const void *stack, size_t stack_size, size_t limit, struct unwind_helper *helper,
		  u64_vec *addresses)
{
	return unwind(pid, space, regs, nr_chained, stack, stack_size, limit, helper, addresses,
		      NULL);
}

bool unwind_visit(const struct space *space, const u64 *regs, const void *stack, size_t stack_size,
		  size_t limit, struct unwind_visitor *visitor)
{
	return unwind(0, space, regs, 0, stack, stack_size, limit, NULL, NULL, visitor);
}
