// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/python/liveness.h"
#include "symbols/x86_decoder.h"
#include "util/cursor.h"

#define MAX_STEPS 256 /* instructions that are followed from one address */
#define X86_AX 0
#define X86_BP 6
#define X86_SP 7
#define X86_CALLEE_SAVED (1U << 3 | 1U << X86_BP | 0xfU << 12)

/* What one instruction does. */
struct effect {
	u16 reads; /* a bit for each register */
	u16 writes;
	struct live_place slot; /* if ->in_memory */
	bool reads_slot;
	bool writes_slot;
	bool dispatches;
	short pushes; /* bytes */
	u64 next[2];  /* or 0 */
	u32 search;   /* the latest that came by */
};

/* One way on from the address, and what has been written over on it. */
struct path {
	u64 address;
	int pushed;
	u16 dead_regs;
	unsigned __int128 dead_slots; /* slots that are far apart share a bit */
};

struct liveness {
	struct python_loop loop;
	byte_vec code;
	struct x86_decoder decoder;
	struct error *error;
	struct map effect_of; /* by address: an index + 1, as is the next */
	struct map answer_of;
	VEC(struct effect) effects;
	VEC(struct live_places) answers;
	VEC(struct path) paths;
};

struct liveness *liveness_create(const struct python_loop *loop, byte_vec code)
{
	struct liveness *liveness = xnew(struct liveness);

	liveness->loop = *loop;
	liveness->code = code;
	if (!ARCH_REG_LINK)
		liveness->error = x86_decoder_init(&liveness->decoder);
	return liveness;
}

const struct error *liveness_error(const struct liveness *liveness)
{
	return liveness->error;
}

void liveness_destroy(struct liveness *liveness)
{
	if (!liveness)
		return;
	x86_decoder_deinit(&liveness->decoder);
	error_destroy(liveness->error);
	vec_deinit(&liveness->code);
	map_deinit(&liveness->effect_of);
	map_deinit(&liveness->answer_of);
	vec_deinit(&liveness->effects);
	vec_deinit(&liveness->answers);
	vec_deinit(&liveness->paths);
	free(liveness);
}

/* A write to any part of a register ends the pointer in it, but only a whole one is a pointer. */
static u16 bit_of(unsigned int reg, bool any_part)
{
#define NUMBERED(n)                                                             \
	{                                                                       \
		X86_REG_R##n, X86_REG_R##n##D, X86_REG_R##n##W, X86_REG_R##n##B \
	}
#define LETTERED(wide, low)                                                     \
	{                                                                       \
		X86_REG_R##wide, X86_REG_E##wide, X86_REG_##wide, X86_REG_##low \
	}
	static const u16 parts[][4] = {
		LETTERED(AX, AL),  LETTERED(DX, DL),  LETTERED(CX, CL),	 LETTERED(BX, BL),
		LETTERED(SI, SIL), LETTERED(DI, DIL), LETTERED(BP, BPL), LETTERED(SP, SPL),
		NUMBERED(8),	   NUMBERED(9),	      NUMBERED(10),	 NUMBERED(11),
		NUMBERED(12),	   NUMBERED(13),      NUMBERED(14),	 NUMBERED(15),
	};

	for (size_t number = 0; number < ARRAY_SIZE(parts); number++)
		for (int part = 0; part < (any_part ? 4 : 1); part++)
			if (parts[number][part] == reg)
				return 1U << number;
	return 0;
}

/* A store's operand comes first. Capstone does not always say that a vector move writes it. */
static void describe_slot(struct effect *effect, const cs_insn *instruction)
{
	const cs_x86 *x86 = &instruction->detail->x86;

	for (int i = 0; i < x86->op_count && instruction->id != X86_INS_LEA; i++) {
		const x86_op_mem *memory = &x86->operands[i].mem;
		bool stores = !i && strstr(instruction->mnemonic, "mov");

		if (x86->operands[i].type != X86_OP_MEM || memory->index ||
		    (memory->base != X86_REG_RSP && memory->base != X86_REG_RBP) ||
		    memory->disp != (short)memory->disp)
			continue;
		effect->slot = (struct live_place){ memory->base == X86_REG_RSP ? X86_SP : X86_BP,
						    true, (short)memory->disp };
		effect->writes_slot = stores;
		effect->reads_slot = !stores && x86->operands[i].size == sizeof(u64);
	}
}

/* A call is not taken to spoil other registers: gcc uses those that it knows a callee to spare. */
static void describe_flow(struct effect *effect, const cs_insn *instruction)
{
	const cs_x86_op *first = instruction->detail->x86.operands;
	unsigned int id = instruction->id;

	effect->next[0] = instruction->address + instruction->size;
	if (id == X86_INS_JMP || id == X86_INS_RET || id == X86_INS_UD2 || id == X86_INS_INT3)
		effect->next[0] = 0;
	if (x86_is_in_group(instruction, CS_GRP_JUMP) && first->type == X86_OP_IMM)
		effect->next[1] = first->imm;
	effect->dispatches = id == X86_INS_JMP && first->type != X86_OP_IMM;
	if (id == X86_INS_CALL)
		effect->writes |= 1U << X86_AX;
	if (id == X86_INS_PUSH || id == X86_INS_POP)
		effect->pushes = id == X86_INS_PUSH ? 8 : -8;
	if ((id == X86_INS_SUB || id == X86_INS_ADD) && first->type == X86_OP_REG &&
	    first->reg == X86_REG_RSP && first[1].type == X86_OP_IMM)
		effect->pushes = (short)(id == X86_INS_SUB ? first[1].imm : -first[1].imm);
	/* The prologue saves these for the caller. */
	if (id == X86_INS_PUSH)
		effect->reads &= ~X86_CALLEE_SAVED;
}

static struct cursor code_at(const struct liveness *liveness, u64 address)
{
	struct cursor code = cursor_over(liveness->code.at, liveness->code.count);

	for (u32 i = 0; i < liveness->loop.count; i++) {
		struct cursor part = cursor_take(&code, liveness->loop.parts[i].size);

		cursor_take(&part, address - liveness->loop.parts[i].start);
		if (part.left)
			return part;
	}
	return cursor_over(NULL, 0);
}

static struct effect decode(struct liveness *liveness, u64 address)
{
	struct cursor code = code_at(liveness, address);
	const cs_insn *instruction = liveness->decoder.insn;
	struct effect effect = {};
	struct x86_access access;

	if (!code.left || !x86_decode(&liveness->decoder, code.at, code.left, address) ||
	    !x86_find_access(&liveness->decoder, &access))
		return effect;
	while (access.nr_read && instruction->id != X86_INS_NOP)
		effect.reads |= bit_of(access.read[--access.nr_read], false);
	while (access.nr_written)
		effect.writes |= bit_of(access.written[--access.nr_written], true);
	effect.reads &= ~(1U << X86_SP);
	effect.writes &= ~(1U << X86_SP);
	describe_slot(&effect, instruction);
	describe_flow(&effect, instruction);
	return effect;
}

static struct effect *effect_at(struct liveness *liveness, u64 address)
{
	u64 index = map_get(&liveness->effect_of, address);

	if (!index) {
		*vec_push(&liveness->effects) = decode(liveness, address);
		index = liveness->effects.count;
		map_set(&liveness->effect_of, address, index);
	}
	return &liveness->effects.at[index - 1];
}

static void add_place(struct live_places *places, struct live_place place)
{
	for (int i = 0; i < places->count; i++)
		if (!memcmp(&places->at[i], &place, sizeof(place)))
			return;
	if (places->count < MAX_LIVE_PLACES)
		places->at[places->count++] = place;
}

static void follow(struct path *path, const struct effect *effect, struct live_places *places)
{
	struct live_place slot = effect->slot;
	unsigned __int128 bit;

	for (u8 reg = 0; reg < 16; reg++)
		if (effect->reads & ~path->dead_regs & 1U << reg)
			add_place(places, (struct live_place){ .reg = reg });
	if (slot.reg == X86_SP)
		slot.offset = (short)(slot.offset - path->pushed);
	bit = (unsigned __int128)1 << (slot.offset / 8 & 127);
	if (effect->reads_slot && !(path->dead_slots & bit) && !(path->dead_regs & 1U << slot.reg))
		add_place(places, slot);
	if (effect->writes_slot)
		path->dead_slots |= bit;
	path->dead_regs |= effect->writes;
	path->pushed += effect->pushes;
	places->dispatches |= effect->dispatches;
}

/* Breadth first, so that what is used soonest comes first. */
static struct live_places search(struct liveness *liveness, u64 address)
{
	u32 serial = liveness->answers.count + 1;
	struct live_places places = {};

	liveness->paths.count = 0;
	*vec_push(&liveness->paths) = (struct path){ .address = address };
	for (size_t i = 0; i < MIN(liveness->paths.count, MAX_STEPS); i++) {
		struct path path = liveness->paths.at[i];
		struct effect *effect = effect_at(liveness, path.address);

		if (effect->search == serial)
			continue;
		effect->search = serial;
		follow(&path, effect, &places);
		for (size_t way = 0; way < ARRAY_SIZE(effect->next); way++) {
			path.address = effect->next[way];
			if (path.address)
				*vec_push(&liveness->paths) = path;
		}
	}
	return places;
}

const struct live_places *liveness_at(struct liveness *liveness, u64 address)
{
	u64 index = map_get(&liveness->answer_of, address);

	if (!index) {
		struct live_places places = search(liveness, address);

		*vec_push(&liveness->answers) = places;
		index = liveness->answers.count;
		map_set(&liveness->answer_of, address, index);
	}
	return &liveness->answers.at[index - 1];
}
