// SPDX-License-Identifier: GPL-2.0-only
#include "reports.h"

#include "analysis/query/on_cpu.h"

/* A row is "KEYS WALL/CPU/SAMPLES;", with a > for each level of depth. */
static void write_row(FILE *out, const struct profile *profile, const struct row *row)
{
	const struct key_list *keys = &profile->options->keys;
	size_t end = profile->options->hierarchy ? row->depth + 1 : keys->count;

	fprintf(out, " %.*s", (int)row->depth, ">>>>>>>>");
	for (size_t i = row->depth; i < end; i++) {
		if (key_infos[keys->at[i]].numeric)
			fprintf(out, "%u ", row->values[i]);
		else
			fprintf(out, "%s ", names_text(&profile->selection->names, row->values[i]));
	}
	fprintf(out, "%llu/%llu/%llu;", row->self.cost.wall_ns, row->self.cost.cpu_ns,
		row->self.cost.nr_samples);
}

static void write_outline(FILE *out, const struct report *report)
{
	const struct profile *profile = report->profile;
	vec_for_each(scope, &profile->scopes) {
		fprintf(out, "%s%s:", scope == profile->scopes.at ? "" : " ",
			recording_string(profile->selection->rec, scope->scope->name));
		vec_for_each(row, &scope->rows)
			write_row(out, profile, row);
		if (scope->idle.cost.wall_ns)
			fprintf(out, " idle %llu", scope->idle.cost.wall_ns);
	}
}

#define assert_rows(...) assert_renders(write_outline, __VA_ARGS__)

static void each_key_of_a_thread_gives_exact_totals(void **state)
{
	assert_rows(*state, "build: ld 400/400/2; xz 240/240/1; cc 200/400/3; sh 10/10/0; idle 150",
		    .keys = "comm");
	assert_rows(*state, "build: 20 400/400/2; 30 240/240/1; 10 200/400/3; 40 10/10/0; idle 150",
		    .keys = "pid");
	assert_rows(*state,
		    "build: 20 400/400/2; 30 240/240/1; 10 110/220/2; 11 90/180/1; 40 10/10/0;"
		    " idle 150",
		    .keys = "tid");
	assert_rows(*state, "build: build 610/810/5; build/pack 240/240/1; idle 150",
		    .keys = "cgroup");
}

static void each_key_of_a_sample_shares_them_out(void **state)
{
	assert_rows(*state,
		    "build: ld 300/300/1; cc 170/340/2; libc.so 130/160/2; xz 120/120/1;"
		    " [lost] 120/120/0; [unsampled] 10/10/0; idle 150",
		    .keys = "dso");
	assert_rows(*state,
		    "build: map<a, b> 300/300/1; parse 170/340/2; copy 130/160/2;"
		    " xz+0xbeef 120/120/1; [lost] 120/120/0; [unsampled] 10/10/0; idle 150",
		    .keys = "sym");
	assert_rows(*state, "build: 1 390/480/2; 3 240/240/1; 0 110/220/2; 2 110/110/1; idle 150",
		    .keys = "cpu");
	assert_rows(*state, "build: 1 650/650/3; 2 200/400/3; idle 150", .keys = "parallelism");
}

static void time_without_samples_stays_under_its_command(void **state)
{
	assert_rows(*state, "build: xz [lost] 120/120/0; sh [unsampled] 10/10/0;",
		    .keys = "comm,sym", .symbols = "[lost],[unsampled]");
}

static void a_hierarchy_puts_each_group_before_its_parts(void **state)
{
	assert_rows(*state,
		    "build: build 610/810/5;"
		    " >ld 400/400/2; >>map<a, b> 300/300/1; >>copy 100/100/1;"
		    " >cc 200/400/3; >>parse 170/340/2; >>copy 30/60/1;"
		    " >sh 10/10/0; >>[unsampled] 10/10/0;"
		    " build/pack 240/240/1; >xz 240/240/1; >>xz+0xbeef 120/120/1;"
		    " >>[lost] 120/120/0; idle 150",
		    .keys = "cgroup,comm,sym", .hierarchy = true);
}

static void filters_select_slices_and_leave_out_idle(void **state)
{
	assert_rows(*state, "build: cc 200/400/3; sh 10/10/0;", .comms = "sh, cc");
	assert_rows(*state, "build:", .comms = "c,ldd");
	assert_rows(*state, "build: ld 100/100/1; cc 30/60/1;", .dsos = "libc.so");
	assert_rows(*state, "build: ld 300/300/1; cc 170/340/2;", .symbols = "map<a, b>,parse");
	assert_rows(*state, "build: cc 30/60/1;", .comms = "cc", .symbols = "copy");
	assert_rows(*state, "build: cc 200/400/3;", .parallelism = "2-");
	assert_rows(*state, "build: ld 100/100/1;", .parallelism = "1", .dsos = "libc.so");
	assert_rows(*state, "build: cc 200/400/3; idle 150", .parallelism = "0,2");
}

static void the_limit_is_a_share_of_the_elapsed_time(void **state)
{
	assert_rows(*state, "build: ld 400/400/2; xz 240/240/1; cc 200/400/3; idle 150",
		    .limit = 15);
	assert_rows(*state, "build: ld 400/400/2; xz 240/240/1; cc 200/400/3;", .limit = 20);
	assert_rows(*state, "build: ld 400/400/2; xz 240/240/1;", .limit = 20.1);
	assert_rows(*state, "build:", .limit = 100);
}

static void sort_keys_are_read_as_perf_spells_them(void **state)
{
	struct key_list keys = {};

	assert_no_error(key_list_parse(&keys, "latency,Symbol, tgid,,overhead"));
	assert_no_error(key_list_parse(&keys, "sym command"));
	assert_int_equal(keys.count, 3);
	assert_memory_equal(keys.at, ((enum key[]){ KEY_SYM, KEY_PID, KEY_COMM }),
			    3 * sizeof(enum key));
	assert_refused(key_list_parse(&keys, "dso,colour"), "no sort key 'colour'", "comm, pid");
}

#define NR_ACCOUNTS 200

struct sums {
	const struct recording *rec;
	struct weight time[NR_ACCOUNTS];
	u64 nr_samples[NR_ACCOUNTS];
};

static void sum_sample(const struct weighted_sample *sample, void *context)
{
	const struct account *account = sample->labels.account;
	struct sums *sums = context;
	size_t index = account - sums->rec->accounts.at;

	/* A weight that went below zero would wrap around, and still add up. */
	assert_in_range(sample->weight.wall_ns, 0, account->total.wall_ns);
	assert_in_range(sample->weight.cpu_ns, 0, account->total.cpu_ns);
	if (sample->stand_in == NAME_UNSAMPLED)
		assert_int_equal(account->nr_samples, 0);
	if (sample->stand_in == NAME_LOST)
		assert_int_not_equal(account->lost.cpu_ns, 0);
	weight_add(&sums->time[index], sample->weight);
	sums->nr_samples[index] += sample->count;
}

static void samples_add_up_to_the_nanosecond(void **state)
{
	struct thread threads[NR_ACCOUNTS] = {};
	u64 seed = 1, nr_samples[NR_ACCOUNTS] = {};
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	struct sums sums = { .rec = &tape.rec };
	struct selection selection;
	struct filter filter = {};

	add_scope(writer, 0, "scope", LEVELS(1));
	for (int i = 0; i < NR_ACCOUNTS; i++) {
		threads[i] = (struct thread){ .id = i + 1, .comm = "thread" };
		threads[i].total.wall_ns = random_bits(&seed, 56);
		threads[i].total.cpu_ns = threads[i].total.wall_ns + random_bits(&seed, 56);
		if (i % 3 == 0)
			threads[i].lost.wall_ns = threads[i].lost.cpu_ns = random_bits(&seed, 40);
		add_thread(writer, threads[i]);
	}
	for (int i = 0; i < 5000; i++) {
		u64 index = random_bits(&seed, 8) % NR_ACCOUNTS;

		add_sample(writer, index + 1, 0, index % 7 ? random_bits(&seed, 40) : 0,
			   1 + random_below(&seed, 512), 0);
		nr_samples[index]++;
		if (i % 1000 == 0)
			assert_no_error(writer_commit(writer, false));
	}
	assert_no_error(selection_init(&selection, tape_finish(&tape), &filter));
	on_cpu_for_each_sample(&selection, sum_sample, &sums);
	selection_deinit(&selection);
	for (int i = 0; i < NR_ACCOUNTS; i++) {
		assert_int_equal(sums.time[i].wall_ns, threads[i].total.wall_ns);
		assert_int_equal(sums.time[i].cpu_ns, threads[i].total.cpu_ns);
		assert_int_equal(sums.nr_samples[i], nr_samples[i]);
	}
	tape_deinit(&tape);
}

static void wall_and_cpu_time_are_shared_out_separately(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);

	add_scope(writer, 0, "s", LEVELS(0, 1000));
	add_thread(writer, (struct thread){ 1, "a", .total = { 1000, 13700 } });
	add_sample(writer, 1, add_stack(writer, "a", "serial"), 9, 1, 0);
	add_sample(writer, 1, add_stack(writer, "a", "parallel"), 1, 128, 0);
	assert_rows(tape_finish(&tape), "s: serial 900/900/1; parallel 100/12800/1;",
		    .keys = "sym");
	tape_deinit(&tape);
}

static void what_is_not_known_has_a_stand_in(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);

	add_scope(writer, 0, "s", LEVELS(0, 60));
	add_thread(writer, (struct thread){ 1, "a", .total = { 30, 30 } });
	add_sample(writer, 1, 0, 1, 1, 0);
	add_sample(writer, 1, add_stack(writer, NULL, ""), 1, 1, 0);
	add_thread(writer, (struct thread){ 2, "b", .total = { 20, 52 } });
	add_thread(writer, (struct thread){ ACCOUNT_ID_LOST(0), "[lost]", .total = { 10, 10 },
					    .lost = { 10, 10 } });
	add_sample(writer, 99, 0, 1, 1, 0);
	assert_rows(tape_finish(&tape),
		    "s: a [unknown] [unknown] 1 30/30/2; b [unsampled] [unsampled] 3 20/52/0;"
		    " [lost] [lost] [lost] 1 10/10/0;",
		    .keys = "comm,dso,sym,parallelism");
	tape_deinit(&tape);
}

static const struct recording *three_scopes(struct tape *tape, const char *split,
					    const char *const names[3])
{
	struct writer *writer = tape_init(tape);

	writer_info(writer, "split", split);
	add_scope(writer, 4, names[0], LEVELS(9));
	add_scope(writer, 5, names[1], LEVELS(7, 2));
	add_scope(writer, 6, names[2], LEVELS(4, 5));
	add_thread(writer, (struct thread){ 1, "x", .scope = 5, .total = { 2, 2 } });
	add_thread(writer, (struct thread){ 2, "x", .scope = 6, .total = { 5, 5 } });
	return tape_finish(tape);
}

static void named_scopes_keep_their_order_and_their_own_rows(void **state)
{
	struct tape tape;
	const struct recording *rec =
		three_scopes(&tape, "none", (const char *[]){ "a", "b", "b/c" });
	struct selection selection;

	assert_rows(rec, "a: idle 9 b: x 2/2/0; idle 7 b/c: x 5/5/0; idle 4", .keys = "comm");
	assert_rows(rec, "b: x 2/2/0; idle 7", .scope = "b");
	assert_rows(rec, "b/c: x 5/5/0; idle 4", .scope = "/b/c/");
	assert_refused(selection_init(&selection, rec, &(struct filter){ .scope = "c" }),
		       "no scope 'c'", "a, b, b/c");
	tape_deinit(&tape);
}

static void a_split_recording_shows_its_busiest_scope_first(void **state)
{
	struct tape tape;
	const struct recording *rec =
		three_scopes(&tape, "process", (const char *[]){ "[overflow]", "1:x", "12:y" });

	assert_rows(rec, "12:y: x 5/5/0; idle 4 1:x: x 2/2/0; idle 7", .keys = "comm");
	assert_rows(rec, "1:x: x 2/2/0; idle 7", .scope = "1");
	assert_rows(rec, "12:y: x 5/5/0; idle 4", .scope = "y");
	tape_deinit(&tape);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		build_test(each_key_of_a_thread_gives_exact_totals),
		build_test(each_key_of_a_sample_shares_them_out),
		build_test(time_without_samples_stays_under_its_command),
		build_test(a_hierarchy_puts_each_group_before_its_parts),
		build_test(filters_select_slices_and_leave_out_idle),
		build_test(the_limit_is_a_share_of_the_elapsed_time),
		cmocka_unit_test(sort_keys_are_read_as_perf_spells_them),
		cmocka_unit_test(samples_add_up_to_the_nanosecond),
		cmocka_unit_test(wall_and_cpu_time_are_shared_out_separately),
		cmocka_unit_test(what_is_not_known_has_a_stand_in),
		cmocka_unit_test(named_scopes_keep_their_order_and_their_own_rows),
		cmocka_unit_test(a_split_recording_shows_its_busiest_scope_first),
	};

	return cmocka_run_group_tests_name("profile", tests, NULL, NULL);
}
