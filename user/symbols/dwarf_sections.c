// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <endian.h>
#include <fcntl.h>
#include <zlib.h>
#include <zstd.h>

#include "symbols/dwarf_sections.h"
#include "symbols/elf.h"

/* They may all have to be in memory, so a file with more has no lines. */
#define MAX_SECTION_BYTES (512ULL << 20)
#define MAX_TOTAL_BYTES (2 * MAX_SECTION_BYTES)
#define PACKED_BY_ZLIB 1
#define PACKED_BY_ZSTD 2

static const char names[NR_DEBUG_SECTIONS][24] = {
	".debug_info",	   ".debug_types",	 ".debug_abbrev", ".debug_str",
	".debug_line_str", ".debug_str_offsets", ".debug_addr",	  ".debug_line",
	".debug_ranges",   ".debug_rnglists",	 ".debug_frame",  ".debug_cu_index",
};

struct stored {
	Elf_Scn *section;
	u64 size; /* once unpacked */
	u32 method;
	u32 header_size;
};

/* GNU's older way has names that start with .zdebug, and a header of "ZLIB" and the size. */
static struct stored describe(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, bool gnu)
{
	struct stored stored = { .section = section, .size = header->sh_size };
	GElf_Chdr packed;
	Elf_Data *data;

	if (stored.size > MAX_SECTION_BYTES)
		return stored;
	if (header->sh_flags & SHF_COMPRESSED) {
		if (!gelf_getchdr(section, &packed))
			return (struct stored){};
		return (struct stored){ section, packed.ch_size, packed.ch_type,
					gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT) };
	}
	data = gnu ? elf_rawdata(section, NULL) : NULL;
	if (data) {
		struct cursor bytes = cursor_over(data->d_buf, data->d_size);

		cursor_u32(&bytes);
		return (struct stored){ section, be64toh(cursor_u64(&bytes)), PACKED_BY_ZLIB, 12 };
	}
	return stored;
}

static bool is_named(const char *name, const char *stem, const char *ending)
{
	size_t length = strcspn(name, ".");

	return !strncmp(name, stem, length) && !stem[length] && !strcmp(name + length, ending);
}

/* Of sections with one name, the last: gcc writes each type unit in its own, before the code's. */
static void find_sections(Elf *elf, bool split, struct stored found[NR_DEBUG_SECTIONS])
{
	size_t strings;

	if (elf_getshdrstrndx(elf, &strings))
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS ?
					   elf_strptr(elf, strings, header.sh_name) :
					   NULL;
		bool gnu = name && !strncmp(name, ".zdebug_", 8);

		if (!gnu && (!name || strncmp(name, ".debug_", 7) != 0))
			continue;
		name += 1 + gnu;
		for (int i = 0; i < NR_DEBUG_SECTIONS; i++)
			if (is_named(name, names[i] + 1,
				     split && i != DEBUG_CU_INDEX ? ".dwo" : ""))
				found[i] = describe(elf, section, &header, gnu);
	}
}

static bool unpack(const struct stored *stored, struct cursor packed, void *to)
{
	uLongf size = stored->size;

	if (stored->method == PACKED_BY_ZSTD)
		return ZSTD_decompress(to, size, packed.at, packed.left) == size;
	return stored->method == PACKED_BY_ZLIB &&
	       uncompress(to, &size, packed.at, packed.left) == Z_OK && size == stored->size;
}

static struct cursor load(const struct stored *stored, void **unpacked)
{
	Elf_Data *data = stored->size ? elf_rawdata(stored->section, NULL) : NULL;
	struct cursor bytes = data ? cursor_over(data->d_buf, data->d_size) : (struct cursor){};

	if (!data || !stored->header_size)
		return bytes;
	cursor_take(&bytes, stored->header_size);
	*unpacked = malloc(stored->size);
	if (*unpacked && unpack(stored, bytes, *unpacked))
		return cursor_over(*unpacked, stored->size);
	return (struct cursor){};
}

/* libdw would read a last string that has no end. */
static void end_at_nul(struct cursor *strings)
{
	const u8 *last = strings->left ? memrchr(strings->at, 0, strings->left) : NULL;

	strings->left = last ? last + 1 - strings->at : 0;
}

/* libdw 0.188 lets an index name the place just past the strings, so a NUL has to be there. */
static void pad_indexed_strings(struct dwarf_sections *sections)
{
	struct cursor *strings = &sections->of[DEBUG_STR], index = sections->of[DEBUG_STR_OFFSETS];
	u32 past = strings->left;
	u8 *padded;

	if (!past || !index.left || !memmem(index.at, index.left, &past, sizeof(past)))
		return;
	padded = memcpy(xcalloc_array(past + 1, 1), strings->at, past);
	free(sections->unpacked[DEBUG_STR]);
	sections->unpacked[DEBUG_STR] = padded;
	strings->at = padded;
}

void dwarf_sections_init(struct dwarf_sections *sections, Elf *elf, bool split)
{
	struct stored found[NR_DEBUG_SECTIONS] = {};
	bool too_large = false;
	u64 total = 0;

	*sections = (struct dwarf_sections){};
	if (!gelf_getehdr(elf, &sections->header))
		return;
	find_sections(elf, split, found);
	for (int i = 0; i < NR_DEBUG_SECTIONS; i++) {
		total += found[i].size;
		too_large |= found[i].size > MAX_SECTION_BYTES || total > MAX_TOTAL_BYTES;
	}
	for (int i = 0; i < NR_DEBUG_SECTIONS && !too_large; i++)
		sections->of[i] = load(&found[i], &sections->unpacked[i]);
	end_at_nul(&sections->of[DEBUG_STR]);
	end_at_nul(&sections->of[DEBUG_LINE_STR]);
	pad_indexed_strings(sections);
}

void dwarf_sections_deinit(struct dwarf_sections *sections)
{
	for (int i = 0; i < NR_DEBUG_SECTIONS; i++)
		free(sections->unpacked[i]);
}

bool dwarf_sections_have_info(Elf *elf)
{
	GElf_Shdr unused;

	return elf_find_section(elf, ".debug_info", &unused) ||
	       elf_find_section(elf, ".zdebug_info", &unused);
}

static bool add_section(Elf *elf, u32 type, size_t name, struct cursor bytes)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	if (!data)
		return false;
	data->d_buf = (void *)bytes.at;
	data->d_size = bytes.left;
	return gelf_update_shdr(
		section, &(GElf_Shdr){ .sh_name = name, .sh_type = type, .sh_size = bytes.left });
}

static bool fill_view(Elf *elf, const struct dwarf_sections *sections)
{
	GElf_Ehdr header = { .e_machine = sections->header.e_machine, .e_shstrndx = 1 };

	memcpy(header.e_ident, sections->header.e_ident, sizeof(header.e_ident));
	if (!gelf_newehdr(elf, header.e_ident[EI_CLASS]) || !gelf_update_ehdr(elf, &header) ||
	    !add_section(elf, SHT_STRTAB, sizeof(*names) - 1, cursor_over(names, sizeof(names))))
		return false;
	for (int i = 0; i < DEBUG_CU_INDEX; i++) {
		struct cursor bytes = sections->of[i];

		/* What dwz shares may be strings alone, which libdw would not take for DWARF. */
		if (i == DEBUG_LINE && !bytes.left && sections->of[DEBUG_STR].left)
			bytes = cursor_over("", 1);
		if (bytes.left && !add_section(elf, SHT_PROGBITS, i * sizeof(*names), bytes))
			return false;
	}
	return true;
}

/* An ELF file that is put together in memory, and never written. */
Dwarf *dwarf_view_create(const struct dwarf_sections *sections)
{
	auto_close int nowhere = -1;
	Dwarf *dwarf = NULL;
	Elf *elf;

	if (!sections->of[DEBUG_INFO].left && !sections->of[DEBUG_STR].left &&
	    !sections->of[DEBUG_FRAME].left)
		return NULL;
	nowhere = open("/", O_PATH | O_CLOEXEC);
	elf = elf_begin(nowhere, ELF_C_WRITE, NULL);
	if (elf && !elf_cntl(elf, ELF_C_FDDONE) && fill_view(elf, sections))
		dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	if (!dwarf)
		elf_end(elf);
	return dwarf;
}

void dwarf_view_destroy(Dwarf *dwarf)
{
	Elf *elf = dwarf_getelf(dwarf);

	dwarf_end(dwarf);
	elf_end(elf);
}

const char *dwarf_text(Dwarf_Attribute *attribute)
{
	Elf *elf;

	if (!dwarf_hasform(attribute, DW_FORM_string))
		return dwarf_formstring(attribute);
	elf = dwarf_getelf(dwarf_cu_getdwarf(attribute->cu));
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Data *data = elf_getdata(section, NULL);
		size_t offset = (size_t)attribute->valp - (size_t)data->d_buf;

		if (offset < data->d_size && memchr(attribute->valp, 0, data->d_size - offset))
			return dwarf_formstring(attribute);
	}
	return NULL;
}
