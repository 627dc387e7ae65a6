// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"

#include <fcntl.h>
#include <wplat/waits.h>

#include "capture/recorder/carried_accounts.h"
#include "capture/recorder/carried_scopes.h"
#include "capture/recorder/carried_tasks.h"
#include "store/segment_name.h"
#include "symbols/file_sweep.h"

#define MS NS_PER_MS
#define NO_SUCH_TASK (1U << 30)

static void end_segment(struct rotation_state *rotation, struct carried_accounts *accounts, u64 cut)
{
	rotation_state_next_file(rotation);
	accounts->cut = cut;
}

static void test_each_segment_has_its_own_part_of_a_wait(void **state)
{
	struct wplat_record_account total = { .header.time = 1, .account = 1, .tid = 1 }, part;
	struct rotation_state rotation = {};
	struct carried_accounts accounts = { .rotation = &rotation };
	/* Asleep from 100 ms, ready at 900 and running at 1,200. The cut is at 1,000. */
	struct wait wait = { .account = 1,
			     .left = 100 * MS,
			     .ready = 900 * MS,
			     .resumed = 1200 * MS,
			     .gap_ns = 1100 * MS,
			     .reason = WPLAT_REASON_TIMER };

	wplat_waits_add_gap(&total.waits, 50 * MS, 0, WPLAT_REASON_DISK);
	total.lost_wall_ns = total.lost_cpu_ns = 7;
	part = total;
	assert_true(carried_accounts_take(&accounts, &part));
	assert_false(carried_accounts_take(&accounts, &part));
	assert_int_equal(part.waits.gap_ns[WPLAT_REASON_DISK], 50 * MS);

	end_segment(&rotation, &accounts, 1000 * MS);
	carried_accounts_cut_gap(&accounts, &wait);
	assert_int_equal(wait.gap_ns, 200 * MS);
	assert_int_equal(wait.flags, WAIT_GAP_CUT);
	wplat_waits_add_gap(&total.waits, 1100 * MS, 300 * MS, WPLAT_REASON_TIMER);
	total.lost_wall_ns = total.lost_cpu_ns = 10;
	part = total;
	assert_true(carried_accounts_take(&accounts, &part));
	assert_int_equal(part.waits.gap_ns[WPLAT_REASON_RUNNABLE], 200 * MS);
	assert_int_equal(part.waits.gap_ns[WPLAT_REASON_TIMER], 0);
	assert_int_equal(part.waits.gap_ns[WPLAT_REASON_DISK], 0);
	assert_int_equal(part.lost_cpu_ns, 3);
	carried_accounts_deinit(&accounts);
	rotation_state_deinit(&rotation);
}

static void test_an_old_delay_is_not_a_later_segments_longest(void **state)
{
	struct wplat_record_account total = { .header.time = 1, .account = 1, .tid = 1 }, part;
	struct rotation_state rotation = {};
	struct carried_accounts accounts = { .rotation = &rotation };

	total.waits.delay_ns = total.waits.longest_delay_ns = 80 * MS;
	total.waits.delays[wplat_delay_bucket(80 * MS)] = 1;
	part = total;
	carried_accounts_take(&accounts, &part);
	end_segment(&rotation, &accounts, 1);
	total.waits.delay_ns += 100 * MS;
	total.waits.delays[wplat_delay_bucket(MS)] = 100;
	part = total;
	carried_accounts_take(&accounts, &part);
	assert_int_equal(part.waits.delay_ns, 100 * MS);
	assert_int_equal(part.waits.delays[wplat_delay_bucket(80 * MS)], 0);
	assert_in_range(part.waits.longest_delay_ns, MS, 2 * MS);
	carried_accounts_deinit(&accounts);
	rotation_state_deinit(&rotation);
}

/* Half are of threads that have gone, and half of one thread that is renamed again and again. */
static void test_closed_accounts_are_forgotten(void **state)
{
	struct rotation_state rotation = {};
	struct carried_accounts accounts = { .rotation = &rotation };

	for (u32 id = 1; id <= 20000; id++) {
		struct wplat_record_account record = { .header.time = id,
						       .account = id,
						       .tid = id % 2 ? NO_SUCH_TASK + id : 1 };

		carried_accounts_take(&accounts, &record);
		if (id % 100 == 0)
			carried_accounts_sweep(&accounts, ~0ULL);
	}
	assert_in_range(accounts.by_id.count, 1, 2 * FEW_ARRIVALS);
	carried_accounts_deinit(&accounts);
}

/* Each process starts the next and is gone with no record of that. */
static void test_a_chain_of_processes_is_forgotten(void **state)
{
	auto_close int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct writer *writer = writer_create(fd);
	struct carried_tasks tasks = {};

	for (u32 i = 1; i <= 20000; i++) {
		u32 pid = NO_SUCH_TASK + i;
		struct task_event fork = {
			.kind = TASK_FORK, .time = i, .pid = pid, .tid = pid, .parent_pid = pid - 1
		};
		struct task_event exec = {
			.kind = TASK_EXEC, .time = i, .pid = pid, .args = "a", .args_size = 2
		};
		u32_vec forgotten = {};

		if (i % 100 == 0) {
			carried_tasks_repeat(&tasks, writer);
			carried_tasks_sweep(&tasks, ~0ULL, &forgotten);
			vec_deinit(&forgotten);
		}
		carried_tasks_take(&tasks, writer, &fork, "", "");
		for (int execs = 0; execs < 8; execs++)
			carried_tasks_take(&tasks, writer, &exec, "/bin/a", "/");
	}
	assert_in_range(tasks.by_pid.count, 1, 2 * FEW_ARRIVALS);
	carried_tasks_deinit(&tasks);
	writer_destroy(writer);
}

struct scope_totals {
	struct wplat_record_scope record;
	u64 levels[2];
};

static struct scope_totals take_scope(struct carried_scopes *scopes, u32 id, u64 time, u64 idle,
				      u64 busy, u16 flags)
{
	struct scope_totals totals = { .levels = { idle, busy } };

	totals.record = (struct wplat_record_scope){
		.header = { .size = sizeof(totals), .flags = flags, .time = time },
		.began = 100,
		.open_gap_ns = busy ? 0 : idle,
		.scope = id,
		.nr_levels = 2,
	};
	return *(const struct scope_totals *)carried_scopes_take(scopes, &totals.record, 500);
}

static void test_an_idle_scope_shares_an_instant_and_loses_no_time(void **state)
{
	struct carried_scopes scopes = {};
	struct scope_totals first, second;

	take_scope(&scopes, 0, 1000, 0, 900, 0);
	first = take_scope(&scopes, 1, 1007, 907, 0, WPLAT_TOTALS_FIRST);
	assert_int_equal(first.record.began, 500);
	assert_int_equal(first.record.header.time, 1000);
	assert_int_equal(first.levels[0], 500);
	carried_scopes_end_checkpoint(&scopes);
	take_scope(&scopes, 0, 2000, 0, 1000, 0);
	second = take_scope(&scopes, 1, 2009, 992, 10, 0);
	assert_int_equal(second.record.header.time, 2009);
	assert_int_equal(second.levels[0] + second.levels[1], 1009);
	carried_scopes_deinit(&scopes);
}

static void test_unmapped_files_are_forgotten(void **state)
{
	struct mapping_notice notice = { .path = "/kept", .build_id = "ab", .outsider = true };
	struct mapped_file *kept;
	struct file_table table;

	file_table_init(&table, false);
	kept = file_table_pin(&table, &notice);
	for (u32 i = 0; i < 5000; i++) {
		auto_free char *path = xformat("/missing/%u", i);
		struct mapped_file *file = file_table_pin(
			&table, &(struct mapping_notice){ .path = path, .outsider = i % 2 });

		assert_int_equal(file->serial, i + 2);
		mapped_file_put(file);
		file_table_sweep(&table);
	}
	assert_in_range(table.files.count, 1, 300);
	assert_in_range(interner_count(&table.builds), 1, 300);
	assert_ptr_equal(file_table_pin(&table, &notice), kept);
	file_table_deinit(&table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_segment_has_its_own_part_of_a_wait),
		cmocka_unit_test(test_an_old_delay_is_not_a_later_segments_longest),
		cmocka_unit_test(test_closed_accounts_are_forgotten),
		cmocka_unit_test(test_a_chain_of_processes_is_forgotten),
		cmocka_unit_test(test_an_idle_scope_shares_an_instant_and_loses_no_time),
		cmocka_unit_test(test_unmapped_files_are_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
