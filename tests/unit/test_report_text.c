// SPDX-License-Identifier: GPL-2.0-only
#include "reports.h"

#include "render/format/style.h"
#include "render/text/report_text.h"

#define TITLES "\n    Wall  Latency       CPU  Overhead  Parallelism  "
#define assert_table(...) assert_renders(report_text_write, __VA_ARGS__)

static void a_hierarchy_is_indented(void **state)
{
	assert_table(*state,
		     "build: 1.0 us elapsed, 1.1 us CPU, 1.1 CPUs busy on average\n" TITLES
		     "Command / Object\n"
		     "  0.4 us    40.0%    0.4 us     38.1%          1.0  ld\n"
		     "  0.3 us    30.0%    0.3 us     28.6%          1.0    ld\n"
		     "  0.2 us    24.0%    0.2 us     22.9%          1.0  xz\n"
		     "  0.2 us    20.0%    0.4 us     38.1%          2.0  cc\n"
		     "  0.2 us    17.0%    0.3 us     32.4%          2.0    cc\n"
		     "  0.1 us    15.0%                                   [idle]\n",
		     .keys = "comm,dso", .hierarchy = true, .limit = 13);
}

static void a_filter_keeps_percentages_of_the_whole_scope(void **state)
{
	assert_table(*state,
		     "build: 1.0 us elapsed, 1.1 us CPU, 1.1 CPUs busy on average\n"
		     "selected: 0.6 us, 60.0% of the elapsed time\n" TITLES "Command\n"
		     "  0.4 us    40.0%    0.4 us     38.1%          1.0  ld\n",
		     .comms = "ld,cc", .limit = 30);
}

/* A short process has no sample, and until its exec it has the name of its parent. */
static void a_process_is_shown_under_its_latest_name(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	auto_free char *text = NULL;

	add_scope(writer, 0, "s", LEVELS(0, 2000));
	add_thread(writer, (struct thread){ 1, "make", .pid = 7, .total = { 100, 100 } });
	add_thread(writer,
		   (struct thread){ 2, "cc1", .pid = 7, .opened = 100, .total = { 1900, 1900 } });
	text = render(tape_finish(&tape), report_text_write, (struct typed){ .keys = "pid" });
	tape_deinit(&tape);
	assert_contains(text, "  7:cc1\n");
}

static void the_table_leads_with_the_answer(void **state)
{
	const u64 tenth = 100 * NS_PER_MS;
	struct tape tape;
	struct writer *writer = tape_init(&tape);

	writer_info(writer, "cpus", "16");
	add_scope(writer, 0, "build", LEVELS(61 * tenth, 351 * tenth));
	add_thread(writer, (struct thread){ 1, "cc1", .total = { 122 * tenth, 1867 * tenth } });
	add_thread(writer, (struct thread){ 2, "ld", .total = { 65 * tenth, 98 * tenth } });
	add_thread(writer, (struct thread){ 3, "xz", .total = { 164 * tenth, 164 * tenth } });
	assert_table(tape_finish(&tape),
		     "build: 41.2 s elapsed, 212.9 s CPU, 5.2 of 16 CPUs busy on average\n" TITLES
		     "Command\n"
		     "  16.4 s    39.8%    16.4 s      7.7%          1.0  xz\n"
		     "  12.2 s    29.6%   186.7 s     87.7%         15.3  cc1\n"
		     "  6.50 s    15.8%    9.80 s      4.6%          1.5  ld\n"
		     "  6.10 s    14.8%                                   [idle]\n",
		     .keys = "comm");
	tape_deinit(&tape);
}

static void a_scope_with_no_time_divides_by_nothing(void **state)
{
	struct tape tape;

	add_scope(tape_init(&tape), 0, "s", LEVELS(0));
	assert_table(tape_finish(&tape), "s: 0 s elapsed, 0 s CPU, 0.0 CPUs busy on average\n",
		     .keys = "comm");
	tape_deinit(&tape);
}

static void figures_change_unit_where_they_round_up(void **state)
{
	assert_string_equal(style_time(9949).text, "9.9 us");
	assert_string_equal(style_time(9951).text, "10 us");
	assert_string_equal(style_time(999499).text, "999 us");
	assert_string_equal(style_time(999500).text, "1.0 ms");
	assert_string_equal(style_time(999500000).text, "1.00 s");
	assert_string_equal(style_time(9996 * NS_PER_MS).text, "10.0 s");
	assert_string_equal(style_bytes(999).text, "999 bytes");
	assert_string_equal(style_bytes(999950).text, "1.0 MB");
	assert_string_equal(style_count(1002003).text, "1,002,003");
}

static void names_cannot_act_on_a_terminal(void **state)
{
	struct tape tape;

	assert_table(
		awkward_names(&tape),
		"\\x1b[2J: 3.0 us elapsed, 3.0 us CPU, 1.0 of \\x07 CPUs busy on average\n" TITLES
		"Command       Cgroup\n"
		"  2.0 us    66.7%    2.0 us     66.7%          1.0  a\\x0a\"%s\\xff  \\x0d\n"
		"  1.0 us    33.3%    1.0 us     33.3%          1.0  日本          \\xe2\\x80\\xae\n",
		.keys = "comm,cgroup");
	tape_deinit(&tape);
}

static void a_long_name_is_kept_whole_and_moves_no_other_row(void **state)
{
	auto_free char *name = memset(xcalloc_array(5001, 1), 'x', 5000);
	auto_free char *long_row = xformat("  %s  g\n", name);
	auto_free char *short_row = xformat("  %-40s  g\n", "y");
	auto_free char *text = NULL;
	struct tape tape;
	struct writer *writer = tape_init(&tape);

	add_scope(writer, 0, "s", LEVELS(0, 2));
	add_thread(writer, (struct thread){ 1, name, "g", .total = { 1, 1 } });
	add_thread(writer, (struct thread){ 2, "y", "g", .total = { 1, 1 } });
	text = render(tape_finish(&tape), report_text_write,
		      (struct typed){ .keys = "comm,cgroup" });
	assert_contains(text, long_row);
	assert_contains(text, short_row);
	tape_deinit(&tape);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		build_test(a_hierarchy_is_indented),
		build_test(a_filter_keeps_percentages_of_the_whole_scope),
		cmocka_unit_test(a_process_is_shown_under_its_latest_name),
		cmocka_unit_test(the_table_leads_with_the_answer),
		cmocka_unit_test(a_scope_with_no_time_divides_by_nothing),
		cmocka_unit_test(figures_change_unit_where_they_round_up),
		cmocka_unit_test(names_cannot_act_on_a_terminal),
		cmocka_unit_test(a_long_name_is_kept_whole_and_moves_no_other_row),
	};

	return cmocka_run_group_tests_name("report as text", tests, NULL, NULL);
}
