// SPDX-License-Identifier: GPL-2.0-only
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mapped_binary_may_shrink_while_it_is_read),
		cmocka_unit_test(a_rule_is_the_same_however_it_was_learnt),
	};

	return cmocka_run_group_tests_name("binary", tests, NULL, NULL);
}
