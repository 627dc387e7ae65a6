// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/x86_decoder.h"
#include "util/library.h"

#define SONAME(major) "libcapstone.so." #major
#define SONAME_OF(major) SONAME(major)
#define CAPSTONE(name) LIBRARY_FUNCTION(decoder->library, name)

struct error *x86_decoder_init(struct x86_decoder *decoder)
{
	struct error *error;

	*decoder = (struct x86_decoder){};
	error = library_load(SONAME_OF(CS_API_MAJOR), &decoder->library);
	if (error)
		return error;
	if (CAPSTONE(cs_open)(CS_ARCH_X86, CS_MODE_64, &decoder->handle))
		return error_create("this Capstone cannot decode x86-64");
	CAPSTONE(cs_option)(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
	decoder->disasm_iter = CAPSTONE(cs_disasm_iter);
	decoder->regs_access = CAPSTONE(cs_regs_access);
	decoder->insn = CAPSTONE(cs_malloc)(decoder->handle);
	return NULL;
}

void x86_decoder_deinit(struct x86_decoder *decoder)
{
	if (decoder->insn)
		CAPSTONE(cs_free)(decoder->insn, 1);
	if (decoder->handle)
		CAPSTONE(cs_close)(&decoder->handle);
}

bool x86_decode(struct x86_decoder *decoder, const u8 *code, size_t size, u64 address)
{
	uint64_t at = address;

	return decoder->insn &&
	       decoder->disasm_iter(decoder->handle, &code, &size, &at, decoder->insn);
}

bool x86_find_access(const struct x86_decoder *decoder, struct x86_access *access)
{
	return !decoder->regs_access(decoder->handle, decoder->insn, access->read, &access->nr_read,
				     access->written, &access->nr_written);
}
