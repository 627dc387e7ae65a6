// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every instruction is four bytes, and the few that matter are known by their bits. Capstone 4
 * would refuse those of the later extensions, such as atomics and pointer authentication.
 */
#ifdef __aarch64__

#include <ctype.h>

#include "capture/probes/instructions.h"

#define SP 31
#define NOP 0xd503201f
#define SWITCH_LENGTH 4
#define IS(word, mask, bits) (((word) & (mask)) == (bits))
#define IS_ADRP(word) IS(word, 0x9f000000, 0x90000000)
#define IS_ADR(word) IS(word, 0x9f000000, 0x10000000)
#define IS_ADD_IMMEDIATE(word) IS(word, 0xffc00000, 0x91000000)
#define IS_ADD_REGISTER(word) IS(word, 0xff000000, 0x8b000000)
#define IS_LITERAL_LOAD(word) IS(word, 0x3b000000, 0x18000000)
#define IS_EXCLUSIVE(word) IS(word, 0x3f800000, 0x08000000)
#define IS_SYSTEM(word) IS(word, 0xfe000000, 0xd4000000)
#define IS_BTI(word) IS(word, 0xffffff3f, 0xd503241f)
#define IS_SIGNING(word) IS(word, 0xffffffbf, 0xd503233f) /* paciasp, pacibsp */
#define IS_AUTHENTICATED_BRANCH(word) IS(word, 0xfe1ff800, 0xd61f0800)

/* The signed field of @bits bits from bit @lowest. */
static s64 field(u32 word, unsigned int lowest, unsigned int bits)
{
	return (int)(word << (32 - lowest - bits)) >> (32 - bits);
}

static void read_flow(struct instruction *out, u32 word)
{
	if (IS(word, 0x7c000000, 0x14000000)) { /* b, bl */
		out->flow = word >> 31 ? FLOW_CALL : FLOW_JUMP;
		out->target = out->address + field(word, 0, 26) * 4;
	} else if (IS(word, 0xff000000, 0x54000000) || IS(word, 0x7e000000, 0x34000000)) {
		out->flow = FLOW_BRANCH; /* b.cond, cbz, cbnz */
		out->target = out->address + field(word, 5, 19) * 4;
	} else if (IS(word, 0x7e000000, 0x36000000)) { /* tbz, tbnz */
		out->flow = FLOW_BRANCH;
		out->target = out->address + field(word, 5, 14) * 4;
	} else if (IS(word, 0xfe9f0000, 0xd61f0000)) { /* br, blr, ret, and their signed forms */
		out->flow = word >> 22 & 1 ? FLOW_RETURN :
			    word >> 21 & 1 ? FLOW_CALL :
					     FLOW_INDIRECT;
	} else if (IS(word, 0xffe0001f, 0xd4200000) || !(word >> 16)) { /* brk, udf */
		out->flow = FLOW_TRAP;
	}
}

struct error *instructions_check_decoder(void)
{
	return NULL;
}

size_t instructions_decode(instruction_vec *out, const u8 *code, size_t size, u64 address)
{
	size_t added_at[32] = {}, done = 0; /* for each register: where a sum was put in it */
	u64 pages[32] = {};		    /* for each register: 1 + the page that was put in it */

	for (u32 word; done + sizeof(word) <= size; done += sizeof(word)) {
		struct instruction next = { .address = address + done, .size = sizeof(word) };
		u32 result, source;
		s64 distance;

		memcpy(&word, code + done, sizeof(word));
		result = word & 31;
		source = word >> 5 & 31;
		distance = field(word, 5, 19) * 4;
		read_flow(&next, word);
		if (next.flow == FLOW_INDIRECT && added_at[source] &&
		    done - added_at[source] <= SWITCH_LENGTH * sizeof(word))
			next.flow = FLOW_SWITCH;
		else if (IS_ADD_REGISTER(word))
			added_at[result] = done;
		else if (IS_ADRP(word))
			pages[result] = 1 + (next.address & ~0xfffULL) +
					(distance + (word >> 29 & 3)) * 0x1000;
		else if (IS_ADD_IMMEDIATE(word) && pages[source])
			next.reference = pages[source] - 1 + (word >> 10 & 0xfff);
		else if (IS_ADR(word) || IS_LITERAL_LOAD(word))
			next.reference =
				next.address + distance + (IS_ADR(word) ? word >> 29 & 3 : 0);
		next.landing_pad = IS_BTI(word) || IS_SIGNING(word);
		next.probeable = next.flow != FLOW_TRAP && !IS_EXCLUSIVE(word) &&
				 !IS_AUTHENTICATED_BRANCH(word) &&
				 (!IS_SYSTEM(word) || word == NOP);
		/* Nothing may come between an exclusive load and its store, so that ends a search too. */
		next.moves_stack =
			!IS_SYSTEM(word) && (result == SP || source == SP || IS_EXCLUSIVE(word));
		*vec_push(out) = next;
	}
	return done;
}

int register_by_name(const char *name)
{
	unsigned long number;
	char *end;

	if (!strcmp(name, "sp"))
		return SP;
	if ((*name != 'x' && *name != 'w') || !isdigit((u8)name[1]))
		return -1;
	number = strtoul(name + 1, &end, 10);
	return !*end && number < SP ? (int)number : -1;
}

int argument_register(int argument, bool go)
{
	return argument < (go ? 16 : 8) ? argument : -1;
}

#endif
