// SPDX-License-Identifier: GPL-2.0-only
#ifdef __x86_64__

#include "capture/probes/instructions.h"
#include "symbols/x86_decoder.h"
#include "util/cursor.h"

/* A switch loads an offset from its table and adds it, among this many instructions. */
#define SWITCH_LENGTH 8
#define EVEX 0x62
#define VEX3 0xc4
#define VEX2 0xc5
#define VZEROUPPER 0x77

struct decoder {
	struct x86_decoder x86;
	size_t since_table_load;
	x86_reg sum; /* the register that an addition has set since then */
};

static u8 next_byte(struct cursor *code)
{
	u8 byte;

	cursor_copy(code, &byte, 1);
	return byte;
}

/* Takes a ModRM byte with what follows. Returns the distance from the instruction's end, or 0. */
static int take_operand(struct cursor *code)
{
	u8 modrm = next_byte(code), mode = modrm >> 6, base = modrm & 7;

	if (mode == 0 && base == 5)
		return (int)cursor_u32(code);
	if (mode != 3 && base == 4)
		base = next_byte(code) & 7;
	cursor_take(code, mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
	return 0;
}

/*
 * Capstone 4 lacks much of AVX-512, but the length of a vector instruction follows from its form.
 * None gets a probe: some kernels take their opcodes for those of jumps.
 */
static bool decode_vector(struct instruction *out, struct cursor code)
{
	static const u8 with_immediate[] = { 0x70, 0x71, 0x72, 0x73, 0xc2, 0xc4, 0xc5, 0xc6 };
	const u8 *start = code.at;
	u8 prefix = next_byte(&code), first = next_byte(&code), opcode;
	u8 map = prefix == VEX2 ? 1 : first & (prefix == EVEX ? 7 : 31);
	int distance = 0;

	cursor_take(&code, prefix == EVEX ? 2 : prefix == VEX3);
	opcode = next_byte(&code);
	if (map != 1 || opcode != VZEROUPPER)
		distance = take_operand(&code);
	if (map == 3 || (map == 1 && memchr(with_immediate, opcode, sizeof(with_immediate))))
		next_byte(&code);
	out->size = code.at - start;
	out->reference = distance ? out->address + out->size + distance : 0;
	return !code.failed && map && map != 4 && map <= 6;
}

static bool has_prefix(const cs_insn *insn, const char *wanted)
{
	static const u8 prefixes[] = { 0xf0, 0xf2, 0xf3, 0x2e, 0x36, 0x3e,
				       0x26, 0x64, 0x65, 0x66, 0x67 };

	for (size_t i = 0; i < insn->size && memchr(prefixes, insn->bytes[i], sizeof(prefixes));
	     i++)
		if (strchr(wanted, insn->bytes[i]))
			return true;
	return false;
}

static enum flow flow_of(const struct decoder *decoder)
{
	const cs_insn *insn = decoder->x86.insn;
	const cs_x86_op *operand = insn->detail->x86.operands;

	if (insn->id == X86_INS_RET)
		return FLOW_RETURN;
	if (insn->id == X86_INS_CALL)
		return FLOW_CALL;
	if (insn->id == X86_INS_JMP && operand->type == X86_OP_IMM)
		return FLOW_JUMP;
	/* The prefix is NOTRACK, which compilers put only on a switch. */
	if (insn->id == X86_INS_JMP)
		return has_prefix(insn, "\x3e") || (operand->type == X86_OP_REG &&
						    operand->reg == decoder->sum) ?
			       FLOW_SWITCH :
			       FLOW_INDIRECT;
	if (x86_is_in_group(insn, X86_GRP_BRANCH_RELATIVE) ||
	    (x86_is_in_group(insn, X86_GRP_JUMP) && operand->type == X86_OP_IMM))
		return FLOW_BRANCH;
	if (insn->id == X86_INS_UD2 || insn->id == X86_INS_INT3 || insn->id == X86_INS_HLT)
		return FLOW_TRAP;
	return FLOW_NEXT;
}

/* Uprobes refuse LOCK and four of the segment prefixes, and a branch with a 16-bit operand. */
static bool is_probeable(const struct decoder *decoder, enum flow flow)
{
	const cs_insn *insn = decoder->x86.insn;

	return flow != FLOW_TRAP && !has_prefix(insn, "\xf0\x2e\x36\x3e\x26") &&
	       !(flow != FLOW_NEXT && has_prefix(insn, "\x66")) &&
	       !x86_is_in_group(insn, X86_GRP_INT) && !x86_is_in_group(insn, X86_GRP_PRIVILEGE) &&
	       insn->id != X86_INS_PUSHFQ && insn->id != X86_INS_POPFQ;
}

static bool moves_stack(const struct decoder *decoder)
{
	struct x86_access access;

	if (!x86_find_access(&decoder->x86, &access))
		return true;
	for (u8 i = 0; i < access.nr_written; i++)
		if (access.written[i] == X86_REG_RSP || access.written[i] == X86_REG_ESP)
			return true;
	return false;
}

static void watch_for_switch(struct decoder *decoder)
{
	const cs_insn *insn = decoder->x86.insn;
	const cs_x86_op *operands = insn->detail->x86.operands;

	if (insn->id == X86_INS_MOVSXD && operands[1].type == X86_OP_MEM &&
	    operands[1].mem.scale == 4)
		decoder->since_table_load = 0;
	else if (++decoder->since_table_load > SWITCH_LENGTH || insn->id == X86_INS_JMP)
		decoder->sum = X86_REG_INVALID;
	else if ((insn->id == X86_INS_ADD || insn->id == X86_INS_LEA) && !decoder->sum &&
		 operands[0].type == X86_OP_REG)
		decoder->sum = operands[0].reg;
}

static void read_addresses(const cs_insn *insn, struct instruction *out)
{
	const cs_x86 *detail = &insn->detail->x86;

	for (u8 i = 0; i < detail->op_count; i++) {
		const cs_x86_op *operand = &detail->operands[i];

		if (operand->type == X86_OP_IMM && out->flow != FLOW_NEXT &&
		    out->flow != FLOW_RETURN)
			out->target = operand->imm;
		else if (operand->type == X86_OP_IMM)
			out->constant = operand->imm;
		else if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP)
			out->reference = out->address + out->size + operand->mem.disp;
		else if (operand->type == X86_OP_MEM && !operand->mem.base && !operand->mem.segment)
			out->reference = operand->mem.disp;
	}
}

static bool decode(struct decoder *decoder, struct instruction *out, const u8 *code, size_t size)
{
	if (*code == EVEX || *code == VEX3 || *code == VEX2)
		return decode_vector(out, cursor_over(code, size));
	if (!x86_decode(&decoder->x86, code, size, out->address))
		return false;
	out->size = decoder->x86.insn->size;
	out->flow = flow_of(decoder);
	out->probeable = is_probeable(decoder, out->flow);
	out->landing_pad = decoder->x86.insn->id == X86_INS_ENDBR64;
	out->moves_stack = moves_stack(decoder);
	read_addresses(decoder->x86.insn, out);
	watch_for_switch(decoder);
	return true;
}

struct error *instructions_check_decoder(void)
{
	struct x86_decoder decoder;
	struct error *error = x86_decoder_init(&decoder);

	x86_decoder_deinit(&decoder);
	return error;
}

size_t instructions_decode(instruction_vec *out, const u8 *code, size_t size, u64 address)
{
	struct decoder decoder = { .since_table_load = SWITCH_LENGTH };
	size_t done = 0;

	error_destroy(x86_decoder_init(&decoder.x86));
	while (done < size) {
		struct instruction next = { .address = address + done };

		if (!decode(&decoder, &next, code + done, size - done))
			break;
		*vec_push(out) = next;
		done += next.size;
	}
	x86_decoder_deinit(&decoder.x86);
	return done;
}

/* In the order of their DWARF numbers, each at its four widths. */
static const char *const register_names[][4] = {
	{ "rax", "eax", "ax", "al" },	   { "rdx", "edx", "dx", "dl" },
	{ "rcx", "ecx", "cx", "cl" },	   { "rbx", "ebx", "bx", "bl" },
	{ "rsi", "esi", "si", "sil" },	   { "rdi", "edi", "di", "dil" },
	{ "rbp", "ebp", "bp", "bpl" },	   { "rsp", "esp", "sp", "spl" },
	{ "r8", "r8d", "r8w", "r8b" },	   { "r9", "r9d", "r9w", "r9b" },
	{ "r10", "r10d", "r10w", "r10b" }, { "r11", "r11d", "r11w", "r11b" },
	{ "r12", "r12d", "r12w", "r12b" }, { "r13", "r13d", "r13w", "r13b" },
	{ "r14", "r14d", "r14w", "r14b" }, { "r15", "r15d", "r15w", "r15b" },
};

int register_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(register_names); i++)
		for (size_t width = 0; width < ARRAY_SIZE(*register_names); width++)
			if (!strcmp(name, register_names[i][width]))
				return (int)i;
	return -1;
}

int argument_register(int argument, bool go)
{
	static const char *const of_c[] = { "rdi", "rsi", "rdx", "rcx", "r8", "r9" };
	static const char *const of_go[] = { "rax", "rbx", "rcx", "rdi", "rsi",
					     "r8",  "r9",  "r10", "r11" };

	if ((size_t)argument >= (go ? ARRAY_SIZE(of_go) : ARRAY_SIZE(of_c)))
		return -1;
	return register_by_name((go ? of_go : of_c)[argument]);
}

#endif
