/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes x86-64 instructions, one at a time, with Capstone. */
#ifndef WPLAT_SYMBOLS_X86_DECODER_H
#define WPLAT_SYMBOLS_X86_DECODER_H

#include <capstone/capstone.h>

#include "util/error.h"

struct x86_decoder {
	cs_insn *insn; /* the latest, with its details; NULL if nothing can be decoded */
	void *library;
	csh handle;
	__typeof__(&cs_disasm_iter) disasm_iter;
	__typeof__(&cs_regs_access) regs_access;
};

/* The registers that an instruction uses, named or not. */
struct x86_access {
	cs_regs read;
	cs_regs written;
	u8 nr_read;
	u8 nr_written;
};

/* Follow it with x86_decoder_deinit(), whether or not it succeeds. */
struct error *x86_decoder_init(struct x86_decoder *decoder);
void x86_decoder_deinit(struct x86_decoder *decoder);
bool x86_decode(struct x86_decoder *decoder, const u8 *code, size_t size, u64 address);
/* Of the latest instruction. */
bool x86_find_access(const struct x86_decoder *decoder, struct x86_access *access);

static inline bool x86_is_in_group(const cs_insn *insn, u8 group)
{
	return memchr(insn->detail->groups, group, insn->detail->groups_count);
}

#endif
