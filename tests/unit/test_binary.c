// SPDX-License-Identifier: GPL-2.0-only
#include <sys/auxv.h>

#include "fixtures.h"

#include "symbols/binary.h"
#include "symbols/elf.h"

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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mapped_binary_may_shrink_while_it_is_read),
	};

	return cmocka_run_group_tests_name("binary", tests, NULL, NULL);
}
