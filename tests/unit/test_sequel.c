// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"

#include "capture/sequel.h"

static u64 lost_here(struct sequel *sequel, u64 account, u64 in_all)
{
	struct weight part =
		sequel_take_loss(sequel, account, (struct weight){ in_all, 2 * in_all });

	assert_int_equal(part.cpu_ns, 2 * part.wall_ns);
	return part.wall_ns;
}

static void test_a_loss_counts_in_one_file(void **state)
{
	struct sequel sequel = {};

	assert_int_equal(lost_here(&sequel, 1, 10), 10);
	assert_int_equal(lost_here(&sequel, 1, 30), 30);
	sequel_turn(&sequel);
	assert_int_equal(lost_here(&sequel, 1, 30), 0);
	assert_int_equal(lost_here(&sequel, 1, 35), 5);
	assert_int_equal(lost_here(&sequel, 2, 7), 7);
	/* It sleeps through a file. */
	sequel_turn(&sequel);
	sequel_turn(&sequel);
	assert_int_equal(lost_here(&sequel, 1, 36), 1);
	sequel_deinit(&sequel);
}

static void test_what_has_ended_is_forgotten(void **state)
{
	struct sequel sequel = {};

	for (u32 i = 1; i <= 5000; i++) {
		struct wplat_record_scope record = { .header.flags = WPLAT_TOTALS_FIRST,
						     .began = i,
						     .scope = i };

		sequel_name_scope(&sequel, i, "short");
		assert_int_equal(sequel_take_scope(&sequel, NULL, &record), i);
		lost_here(&sequel, i, 1);
		sequel_turn(&sequel);
	}
	assert_int_equal(sequel.scopes.count, 1);
	assert_in_range(sequel.losers.count, 1, 1000);
	sequel_deinit(&sequel);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_loss_counts_in_one_file),
		cmocka_unit_test(test_what_has_ended_is_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
