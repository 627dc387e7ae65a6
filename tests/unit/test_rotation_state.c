// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"

#include "capture/recorder/rotation_state.h"

static u64 lost_here(struct rotation_state *rotation, u64 account, u64 in_all)
{
	struct weight part =
		rotation_state_take_loss(rotation, account, (struct weight){ in_all, 2 * in_all });

	assert_int_equal(part.cpu_ns, 2 * part.wall_ns);
	return part.wall_ns;
}

static void test_a_loss_counts_in_one_file(void **state)
{
	struct rotation_state rotation = {};

	assert_int_equal(lost_here(&rotation, 1, 10), 10);
	assert_int_equal(lost_here(&rotation, 1, 30), 30);
	rotation_state_next_file(&rotation);
	assert_int_equal(lost_here(&rotation, 1, 30), 0);
	assert_int_equal(lost_here(&rotation, 1, 35), 5);
	assert_int_equal(lost_here(&rotation, 2, 7), 7);
	/* It sleeps through a file. */
	rotation_state_next_file(&rotation);
	rotation_state_next_file(&rotation);
	assert_int_equal(lost_here(&rotation, 1, 36), 1);
	rotation_state_deinit(&rotation);
}

static void test_what_has_ended_is_forgotten(void **state)
{
	struct rotation_state rotation = {};

	for (u32 i = 1; i <= 5000; i++) {
		struct wplat_record_scope record = { .header.flags = WPLAT_TOTALS_FIRST,
						     .began = i,
						     .scope = i };

		rotation_state_name_scope(&rotation, i, "short");
		assert_int_equal(rotation_state_take_scope(&rotation, NULL, &record), i);
		lost_here(&rotation, i, 1);
		rotation_state_next_file(&rotation);
	}
	assert_int_equal(rotation.scopes.count, 1);
	assert_in_range(rotation.lossy_accounts.count, 1, 1000);
	rotation_state_deinit(&rotation);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_loss_counts_in_one_file),
		cmocka_unit_test(test_what_has_ended_is_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
