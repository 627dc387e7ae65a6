// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <sys/auxv.h>

#include "fixtures.h"

#include "symbols/binary.h"
#include "symbols/elf.h"
#include "util/path_walk.h"

/* Its own program, which it maps and then empties as cp would. */
static void a_mapped_binary_may_shrink_while_it_is_read(void **state)
{
	auto_close int fd = memfd_create("program", MFD_CLOEXEC);
	struct binary *binary;
	size_t size;
	auto_free char *bytes = file_read(&size, "/proc/self/exe");
	u64 address, start;

	assert_int_equal(file_write_all(fd, bytes, size), 0);
	binary = binary_create(elf_open_mapped(fd), fd, true, "program", 0);
	assert_non_null(binary);
	address = (size_t)a_mapped_binary_may_shrink_while_it_is_read - getauxval(AT_ENTRY) +
		  binary->entry;
	assert_string_equal(binary_function(binary, address + 1, &start), __func__);
	assert_int_equal(ftruncate(fd, 0), 0);
	assert_string_equal(binary_function(binary, address + 1, &start) ?: "", "");
	assert_int_equal(start, address);
	assert_null(cfi_rule(&binary->cfi, address));
	binary_destroy(binary);
}

/* The rule for an address must not depend on which others were asked for before it. */
static void a_rule_is_the_same_however_it_was_learnt(void **state)
{
	auto_close int fd = path_open_regular("/proc/self/exe");
	struct binary *binary = binary_create(elf_open(fd), fd, false, "program", 0);
	struct cfi *cfi = &binary->cfi;
	u64 first = binary->segments.at->address, count = MIN(binary->segments.at->size, 50000);
	auto_free u64 *alone = xcalloc_array(count, sizeof(u64));

	for (u64 i = 0; i < count; i++) {
		alone[i] = cfi_learn(cfi, first + i);
		map_deinit(&cfi->rule_of);
	}
	assert_true(cfi->rules.count > 10);
	for (u64 i = 0; i < count; i++)
		assert_int_equal(cfi_learn(cfi, first + i), alone[i]);
	binary_destroy(binary);
}

/* A copy in a block that ends where the bytes do, so that the sanitizer sees a read past them. */
static struct cursor exactly(const void *bytes, size_t size)
{
	return cursor_over(memcpy(xcalloc_array(size, 1), bytes, size), size);
}

/* The name of a unit that has nothing else, given in @form. */
static char *name_of_unit(struct dwarf_sections sections, u8 form, const char value[4])
{
	const u8 abbreviation[] = { 1, DW_TAG_compile_unit, 0, DW_AT_name, form, 0, 0, 0 };
	u8 unit[17] = { sizeof(unit) - 4, [4] = 5, [6] = DW_UT_compile, 8, [12] = 1 };
	Dwarf_Attribute attribute;
	const char *text;
	Dwarf *dwarf;
	Dwarf_Die die;
	char *name;

	memcpy(unit + 13, value, 4);
	sections.of[DEBUG_ABBREV] = cursor_over(abbreviation, sizeof(abbreviation));
	sections.of[DEBUG_INFO] = exactly(unit, sizeof(unit));
	dwarf = dwarf_view_create(&sections);
	assert_non_null(dwarf_offdie(dwarf, 12, &die));
	text = dwarf_text(dwarf_attr(&die, DW_AT_name, &attribute));
	name = xformat("%s", text ?: "");
	dwarf_view_destroy(dwarf);
	free((void *)sections.of[DEBUG_INFO].at);
	return name;
}

static void assert_unit_name(const struct dwarf_sections *sections, u8 form, const char value[4],
			     const char *expected)
{
	auto_free char *name = name_of_unit(*sections, form, value);

	assert_string_equal(name, expected);
}

static void a_string_with_no_end_is_no_name(void **state)
{
	static const char strings[10] = "main.c\0cut", names[] = "\0.debug_str\0.debug_str_offsets";
	static const u32 index[] = { 12, 5, 0, 7 };
	struct {
		Elf64_Ehdr header;
		Elf64_Shdr sections[4];
		u32 index[ARRAY_SIZE(index)];
		char strings[sizeof(strings)], names[sizeof(names)];
	} file = {
		.header = { .e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB,
					 EV_CURRENT },
			    .e_shoff = sizeof(Elf64_Ehdr),
			    .e_shnum = 4,
			    .e_shstrndx = 1 },
	};
	struct dwarf_sections sections;
	Elf *elf;

#define SECTION(name, type, field)                                             \
	((Elf64_Shdr){ name, type, .sh_offset = offsetof(typeof(file), field), \
		       .sh_size = sizeof(field) })
	file.sections[1] = SECTION(0, SHT_STRTAB, names);
	file.sections[2] = SECTION(1, SHT_PROGBITS, strings);
	file.sections[3] = SECTION(12, SHT_PROGBITS, index);
	memcpy(file.names, names, sizeof(names));
	memcpy(file.strings, strings, sizeof(strings));
	memcpy(file.index, index, sizeof(index));
	elf = elf_memory((char *)&file, sizeof(file));
	dwarf_sections_init(&sections, elf, false);

	assert_unit_name(&sections, DW_FORM_string, "a.c", "a.c");
	assert_unit_name(&sections, DW_FORM_string, "a.cc", "");
	assert_unit_name(&sections, DW_FORM_strp, "\0\0\0", "main.c");
	assert_unit_name(&sections, DW_FORM_strp, "\7\0\0", "");
	assert_unit_name(&sections, DW_FORM_strx1, "\0\0\0", "main.c");
	assert_unit_name(&sections, DW_FORM_strx1, "\1\0\0", "");
	dwarf_sections_deinit(&sections);
	elf_end(elf);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mapped_binary_may_shrink_while_it_is_read),
		cmocka_unit_test(a_rule_is_the_same_however_it_was_learnt),
		cmocka_unit_test(a_string_with_no_end_is_no_name),
	};

	return cmocka_run_group_tests_name("binary", tests, NULL, NULL);
}
