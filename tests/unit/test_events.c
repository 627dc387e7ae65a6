// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>
#include <sys/stat.h>

#include "analysis/stat/statistics.h"
#include "capture/event/sysfs.h"
#include "render/text/stat_csv.h"
#include "render/text/stat_json.h"
#include "render/text/stat_text.h"

#include "fixtures.h"

static void assert_event(const char *text, u32 type, u64 config)
{
	event_vec events = {};

	assert_no_error(events_parse(&events, text));
	assert_int_equal(events.count, 1);
	assert_string_equal(events.at->name, text);
	assert_int_equal(events.at->type, type);
	assert_int_equal(*events.at->config, config);
	events_deinit(&events);
}

/* A line for each event: a + if it is grouped, its name, the modes that count, its precision. */
static void assert_list(const char *text, const char *expected)
{
	auto_free char *found = xformat("%s", "");
	event_vec events = {};

	assert_no_error(events_parse(&events, text));
	vec_for_each(event, &events) {
		auto_free char *before = found;

		found = xformat("%s%s%s %s%s%u\n", before, event->grouped ? "+" : "", event->name,
				event->exclude_user ? "" : "u", event->exclude_kernel ? "" : "k",
				event->precise);
	}
	assert_string_equal(found, expected);
	events_deinit(&events);
}

static void assert_bad(const char *text, const char *message, const char *remedy)
{
	event_vec events = {};

	assert_refused(events_parse(&events, text), message, remedy);
	events_deinit(&events);
}

/* The numbers are those that perf stat -vv prints. */
static void names_and_raw_codes_are_as_in_perf(void **state)
{
	assert_event("cpu-clock", 1, 0);
	assert_event("task-clock", 1, 1);
	assert_event("faults", 1, 2);
	assert_event("cs", 1, 3);
	assert_event("major-faults", 1, 6);
	assert_event("cycles", 0, 0);
	assert_event("branches", 0, 4);
	assert_event("branch-misses", 0, 5);
	assert_event("ref-cycles", 0, 9);
	assert_event("L1-dcache-loads", 3, 0);
	assert_event("L1-icache-load-misses", 3, 0x10001);
	assert_event("LLC-store-misses", 3, 0x10102);
	assert_event("dTLB-prefetches", 3, 0x203);
	assert_event("branch-load-misses", 3, 0x10005);
	assert_event("r01c2", 4, 0x1c2);
	assert_event("r0x1A8:k", 4, 0x1a8);
	assert_event("rffffffffffffffff", 4, ~0ULL);
}

static void modifiers_and_groups_apply_to_the_right_events(void **state)
{
	assert_list("cycles:u,cycles:k,cycles:uk,cycles:p,cycles:kpp,cycles:u:ppp",
		    "cycles:u u0\ncycles:k k0\ncycles:uk uk0\ncycles:p uk1\ncycles:kpp k2\n"
		    "cycles:u:ppp u3\n");
	assert_list("cs, {cycles:p, r3c,branches}:u,{faults},instructions\n",
		    "cs uk0\ncycles:p:u u1\n+r3c:u u0\n+branches:u u0\nfaults uk0\n"
		    "instructions uk0\n");
}

static void mistakes_are_named(void **state)
{
	assert_bad("cycels", "no event 'cycels'", "did you mean: cycles");
	assert_bad("r", "no event 'r'", "raw code");
	assert_bad("r12345678123456789", "no event", "raw code");
	assert_bad("cycles:x", "'cycles:x' has an unknown modifier", ":u");
	assert_bad("cycles:pppp", "unknown modifier", ":ppp");
	assert_bad("{cycles,cs}u", "unknown modifier", ":u");
	assert_bad("{cycles,cs", "not closed", "{cycles");
	assert_bad("{cycles,{cs}}", "not closed", "{cycles");
	assert_bad("cycles}", "no event 'cycles}'", "cycles");
	assert_bad("{}", "no name", "list");
	assert_bad("cycles,", "no name", "list");
	assert_bad(":u", "no name", "list");
	assert_bad("", "no name", "list");
	assert_bad("cpu/event=1", "two slashes", "cpu/event");
}

/* The codes are those of Intel's manual for Skylake. */
static void libpfm4_names_are_encoded(void **state)
{
	event_vec events = {};

	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	assert_no_error(events_parse(&events,
				     "{MEM_LOAD_RETIRED:L3_MISS:pp,skl::INST_RETIRED.ANY_P:c=2}:u,"
				     "OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE"));
	assert_int_equal(events.at[0].type, PERF_TYPE_RAW);
	assert_int_equal(events.at[0].config[0] & 0xffff, 0x20d1);
	assert_int_equal(events.at[0].precise, 2);
	assert_int_equal(events.at[1].config[0] & 0xff00ffff, 0x020000c0);
	assert_true(events.at[1].exclude_kernel && !events.at[1].exclude_user);
	assert_int_equal(events.at[2].config[1], 0x10001);
	assert_false(events.at[2].exclude_kernel || events.at[2].exclude_user);
	events_deinit(&events);
	assert_bad("MEM_LOAD_RETIRED:NO_SUCH", "libpfm4 cannot encode", "MASK");
	unsetenv("LIBPFM_FORCE_PMU");
}

/* Each file is a path and its text. One without text is a folder. */
static const char *const pmus[][2] = {
	{ "cpu" },
	{ "cpu/type", "11\n" },
	{ "cpu/format" },
	{ "cpu/format/event", "config:0-7,32-35\n" },
	{ "cpu/format/edge", "config:18\n" },
	{ "cpu/format/ldlat", "config1:0-15\n" },
	{ "cpu/events" },
	{ "cpu/events/mem-loads", "event=0xcd,ldlat=3\n" },
	{ "power" },
	{ "power/type", "12\n" },
	{ "power/cpumask", "0\n" },
};

static int make_pmus(void **state)
{
	static char folder[] = "/tmp/wplat-pmus.XXXXXX";

	*state = mkdtemp(folder);
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++) {
		auto_free char *path = xformat("%s/%s", folder, pmus[i][0]);
		auto_fclose FILE *file = pmus[i][1] ? fopen(path, "we") : NULL;

		if (file ? fputs(pmus[i][1], file) < 0 : mkdir(path, 0700))
			return -1;
	}
	return 0;
}

static int remove_pmus(void **state)
{
	for (size_t i = ARRAY_SIZE(pmus); i--;) {
		auto_free char *path = xformat("%s/%s", (char *)*state, pmus[i][0]);

		remove(path);
	}
	return remove(*state);
}

static void pmu_terms_go_where_sysfs_says(void **state)
{
	const char *folder = *state;
	auto_free char *alias = event_find_alias(folder, "mem-loads");
	struct event event = {};

	assert_string_equal(alias, "cpu/mem-loads/");
	assert_null(event_find_alias(folder, "none"));
	assert_no_error(event_from_terms(&event, folder, "cpu/event=0x1c2,edge,config2=7/"));
	assert_int_equal(event.type, 11);
	assert_int_equal(event.config[0], 0x1000400c2);
	assert_int_equal(event.config[2], 7);
	event = (struct event){};
	assert_no_error(event_from_terms(&event, folder, "cpu/mem-loads,ldlat=30/"));
	assert_int_equal(event.config[0], 0xcd);
	assert_int_equal(event.config[1], 30);
	assert_refused(event_from_terms(&event, folder, "cpu/event=0x1000/"), "not fit", "format");
	assert_refused(event_from_terms(&event, folder, "cpu/event=x/"), "a number", "0x3c");
	assert_refused(event_from_terms(&event, folder, "cpu/nope/"), "no term", "events");
	assert_refused(event_from_terms(&event, folder, "gpu/nope/"), "no PMU 'gpu'", folder);
	assert_refused(event_from_terms(&event, folder, "power/event=2/"), "whole chips", "perf");
}

static void assert_scaled(struct count count, bool ran, enum count_state state, u64 value,
			  double running)
{
	struct scaled_count scaled = count_scale(&count, ran);

	assert_int_equal(scaled.state, state);
	assert_int_equal(scaled.value, value);
	assert_float_equal(scaled.running, running, 0.01);
}

#define READING(number, enabled, running) \
	((struct count){ .value = (number), .enabled_ns = (enabled), .running_ns = (running) })

static void multiplexed_counts_are_scaled(void **state)
{
	assert_scaled(READING(1000, 80, 80), true, COUNT_VALID, 1000, 100);
	assert_scaled(READING(1000, 80, 20), true, COUNT_VALID, 4000, 25);
	assert_scaled(READING(1, 5, 3), true, COUNT_VALID, 2, 60);
	assert_scaled(READING(1000, 80, 81), true, COUNT_VALID, 1000, 100);
	assert_scaled(READING(1ULL << 60, 1ULL << 50, 1ULL << 49), true, COUNT_VALID, 1ULL << 61,
		      50);
	assert_scaled(READING(1ULL << 63, 4, 1), true, COUNT_VALID, ~0ULL, 25);
}

static void only_a_true_zero_reads_as_zero(void **state)
{
	struct count dummy = READING(0, 80, 80);

	assert_scaled(READING(0, 80, 80), true, COUNT_VALID, 0, 100);
	assert_scaled(READING(0, 0, 0), false, COUNT_VALID, 0, 100);
	assert_scaled(READING(0, 0, 0), true, COUNT_NOT_COUNTED, 0, 0);
	assert_scaled(READING(0, 80, 0), false, COUNT_NOT_COUNTED, 0, 0);
	dummy.never_zero = true;
	assert_scaled(dummy, true, COUNT_NOT_COUNTED, 0, 0);
	dummy.state = COUNT_NOT_SUPPORTED;
	assert_scaled(dummy, false, COUNT_NOT_SUPPORTED, 0, 0);
}

/* A second idle, @serial alone, and 4 seconds on four CPUs. */
static struct totals run_with(u64 serial)
{
	u64 levels[] = { NS_PER_S, serial * NS_PER_S, 0, 0, 4 * NS_PER_S };
	struct totals run = {};
	struct scope_totals *scope = totals_scope(&run, 0);

	scope_totals_name(scope, "a,\"b\"\n");
	scope_totals_add_levels(scope, levels, ARRAY_SIZE(levels));
	scope->elapsed_ns = (5 + serial) * NS_PER_S;
	scope->cpu_ns = (16 + serial) * NS_PER_S;
	*vec_push(&run.counts) = READING(250 * serial, 400, 100);
	*vec_push(&run.counts) = READING(0, 400, 0);
	run.counts.at[0].event = "cycles";
	run.counts.at[1].event = "r3c";
	return run;
}

static void runs_give_means_spreads_and_bounds(void **state)
{
	struct totals runs[] = { run_with(2), run_with(3), run_with(4) };
	struct statistics stats = { .engine = "perf", .nr_cpus = 4 };
	auto_free char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	statistics_compute(&stats, runs, ARRAY_SIZE(runs));
	stat_text_write(out, &stats, true);
	stat_csv_write(out, &stats, ",");
	stat_json_write(out, &stats);
	fclose(out);
	assert_contains(text, "8.00 s  elapsed                +- 12.5%  (7.00 s to 9.00 s)\n");
	assert_contains(text, "(2,000 to 4,000)  (scaled: counted 25.0% of the time)\n");
	assert_contains(text, "not counted  r3c\n");
	assert_contains(text, "4    4.00 s    50.0%  ####################\n");
	assert_contains(text, "{\"cpus\":8,\"elapsed_ns\":6000000000,\"speedup\":1.333}");
	assert_contains(text, "{\"cpus\":16,\"elapsed_ns\":5000000000,\"speedup\":1.600}");
	assert_contains(text, "{\"cpus\":null,\"elapsed_ns\":4000000000,\"speedup\":2.000}");
	assert_contains(text, "\n4000000000,ns,amdahl-any,");
	assert_contains(text, "\n3000,,cycles,100,25.00,33.33%,\"a,\"\"b\"\"\\x0a\"\n");
	assert_contains(text, "\n<not counted>,,r3c,0,0.00,,");
	assert_contains(text, "\"state\":\"counted\",\"count\":3000,\"running_percent\":25.000");
	assert_contains(text, "\"state\":\"not counted\",\"count\":null");
	assert_contains(text, "\"elapsed_ns\":{\"stddev\":1000000000,\"min\":7000000000,");
	statistics_deinit(&stats);
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
		totals_deinit(&runs[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_and_raw_codes_are_as_in_perf),
		cmocka_unit_test(modifiers_and_groups_apply_to_the_right_events),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(libpfm4_names_are_encoded),
		cmocka_unit_test_setup_teardown(pmu_terms_go_where_sysfs_says, make_pmus,
						remove_pmus),
		cmocka_unit_test(multiplexed_counts_are_scaled),
		cmocka_unit_test(only_a_true_zero_reads_as_zero),
		cmocka_unit_test(runs_give_means_spreads_and_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
