// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <wplat/thinning.h>

#include <cmocka.h>

#define PERIOD 1000000ULL
#define THRESHOLD 8
#define ACCOUNTS 2000

struct account {
	__u64 id;
	struct wplat_thinning thinning;
};

struct kept {
	__u64 count;
	double wall;
};

static struct kept run(struct account *account, __u32 threshold, __u32 running, __u64 samples)
{
	struct kept kept = { 0 };

	while (samples--) {
		struct wplat_stamp stamp = { account->id, PERIOD / running, PERIOD, running, 0 };

		if (!wplat_thinning_keep(&account->thinning, threshold, &stamp, 1))
			continue;
		kept.count++;
		kept.wall += (double)stamp.wall_ns;
	}
	return kept;
}

static void all_is_kept_up_to_the_threshold_or_without_one(void **state)
{
	struct kept kept = run(&(struct account){ .id = 1 }, THRESHOLD, THRESHOLD, 1000);

	assert_int_equal(kept.count, 1000);
	assert_int_equal(kept.wall, 1000 * PERIOD / THRESHOLD);
	assert_int_equal(run(&(struct account){ .id = 1 }, 0, 512, 1000).count, 1000);
}

static void samples_follow_wall_time_and_not_the_number_of_threads(void **state)
{
	for (__u32 running = 9; running <= 512; running = running * 3 / 2) {
		struct account account = { .id = running };
		struct kept kept;

		run(&account, THRESHOLD, running, 1000);
		kept = run(&account, THRESHOLD, running, 100000);
		assert_in_range(kept.count * running, 792000, 808000);
		assert_in_range(kept.wall * running / PERIOD, 99000, 101000);
	}
}

static void an_account_keeps_its_first_samples(void **state)
{
	for (__u64 id = 1; id <= ACCOUNTS; id++)
		assert_int_equal(run(&(struct account){ .id = id }, THRESHOLD, 512, 8).count, 8);
}

static void the_scope_with_the_fewest_running_decides(void **state)
{
	struct wplat_thinning thinning = { 0 };

	for (int i = 0; i < 1000; i++) {
		struct wplat_stamp stamps[] = { { 1, 10, 1000, 100, 0 }, { 2, 500, 1000, 2, 0 } };

		assert_true(wplat_thinning_keep(&thinning, THRESHOLD, stamps, 2));
		assert_int_equal(stamps[0].wall_ns, 10);
	}
}

/* Each account's total is shared out by its own samples, as a report does it. */
static double share_of_second(__u64 first, __u32 first_running, __u64 second, __u32 second_running)
{
	double sum = 0;

	for (__u64 id = 1; id <= ACCOUNTS; id++) {
		struct account account = { .id = id };
		double before = run(&account, THRESHOLD, first_running, first).wall;
		double after = run(&account, THRESHOLD, second_running, second).wall;

		sum += after / (before + after);
	}
	return sum / ACCOUNTS;
}

static void shares_are_unbiased_however_short_the_processes(void **state)
{
	for (__u64 half = 1; half <= 1024; half += 1 + half / 4)
		assert_float_equal(share_of_second(half, 256, half, 256), 0.5, 0.005);
}

static void shares_are_unbiased_where_the_parallelism_changes(void **state)
{
	assert_float_equal(share_of_second(1280, 128, 10, 1), 0.5, 0.005);
	assert_float_equal(share_of_second(10, 1, 1280, 128), 0.5, 0.005);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_is_kept_up_to_the_threshold_or_without_one),
		cmocka_unit_test(samples_follow_wall_time_and_not_the_number_of_threads),
		cmocka_unit_test(an_account_keeps_its_first_samples),
		cmocka_unit_test(the_scope_with_the_fewest_running_decides),
		cmocka_unit_test(shares_are_unbiased_however_short_the_processes),
		cmocka_unit_test(shares_are_unbiased_where_the_parallelism_changes),
	};

	return cmocka_run_group_tests_name("thinning", tests, NULL, NULL);
}
