// SPDX-License-Identifier: GPL-2.0-only
#include "reports.h"

#include "render/text/report_json.h"
#include "render/text/report_text.h"

#define MS NS_PER_MS
#define MB 1000000ULL

/* A process that runs for 100 ms, the first from time 0. Steps are numbered as their pids are. */
static void add_process(struct writer *writer, u32 pid, const char *name, u64 max_rss_bytes)
{
	struct task_event event = { .time = 100 * MS * (pid - 1), .pid = pid, .tid = pid };

	add_thread(writer, (struct thread){ pid, name, .pid = pid, .tid = pid, .opened = event.time,
					    .total = { 100 * MS, 100 * MS } });
	event.kind = TASK_EXEC;
	event.name = writer_string(writer, name);
	event.args = name;
	event.args_size = strlen(name) + 1;
	writer_task_event(writer, &event);
	writer_task_event(writer, &(struct task_event){ .time = event.time + 100 * MS,
							.kind = TASK_EXIT,
							.flags = TASK_PROCESS_ENDS,
							.pid = pid,
							.tid = pid,
							.max_rss_bytes = max_rss_bytes });
}

static char *report_of(renderer *write_to, enum order_kind order, const u64 *slack_ns)
{
	struct profile_options options = { .keys = { { KEY_STEP }, 1 },
					   .order.kind = order,
					   .slack_ns = slack_ns };
	struct filter filter = {};
	struct selection selection;
	struct profile profile;
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	add_scope(writer, 0, "build", LEVELS(0, 400 * MS));
	add_process(writer, 1, "twice", 30 * MB);
	add_process(writer, 2, "twice", 20 * MB);
	add_process(writer, 3, "unknown", 0);
	add_process(writer, 4, "large", 900 * MB);
	assert_no_error(selection_init(&selection, tape_finish(&tape), &filter));
	profile_init(&profile, &selection, &options);
	write_to(out, &(struct report){ .profile = &profile });
	fclose(out);
	profile_deinit(&profile);
	selection_deinit(&selection);
	tape_deinit(&tape);
	return text;
}

static const u64 slacks[] = { SLACK_UNKNOWN, 70 * MS, 50 * MS, SLACK_UNKNOWN, 0 };

static void a_row_has_its_least_slack_and_its_largest_peak(void **state)
{
	auto_free char *text = report_of(report_text_write, ORDER_BY_SLACK, slacks);

	assert_contains(
		text,
		"    Wall  Latency     CPU  Parallelism   Start  Duration  Slack  Peak RSS  Step\n"
		"  100 ms    25.0%  100 ms          1.0  0.30 s    100 ms    0 s  900.0 MB  large\n"
		"  200 ms    50.0%  200 ms          1.0  0.00 s    200 ms  50 ms   30.0 MB  twice (2 runs)\n"
		"  100 ms    25.0%  100 ms          1.0  0.20 s    100 ms                   unknown\n");
}

static void without_slack_there_is_no_such_column(void **state)
{
	auto_free char *text = report_of(report_text_write, ORDER_BY_RSS, NULL);

	assert_contains(
		text,
		"  Duration  Peak RSS  Step\n"
		"  100 ms    25.0%  100 ms          1.0  0.30 s    100 ms  900.0 MB  large\n");
}

static void json_leaves_out_what_is_unknown(void **state)
{
	auto_free char *text = report_of(report_json_write, 0, slacks);

	assert_contains(text, "\"slack_ns\":50000000,\"max_rss_bytes\":30000000,");
	assert_contains(text, "\"slack_ns\":0,\"max_rss_bytes\":900000000,");
	assert_contains(text, "\"start_ns\":200000000,\"duration_ns\":100000000,\"exit_status\"");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_row_has_its_least_slack_and_its_largest_peak),
		cmocka_unit_test(without_slack_there_is_no_such_column),
		cmocka_unit_test(json_leaves_out_what_is_unknown),
	};

	return cmocka_run_group_tests_name("rows by step", tests, NULL, NULL);
}
