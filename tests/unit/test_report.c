// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"

#include "render/json.h"
#include "render/report_json.h"
#include "render/report_text.h"
#include "render/style.h"

#define TITLES "\n    Wall  Latency       CPU  Overhead  Parallelism  "

/* A thread under one name, and its exact time. */
struct thread {
	u64 id;
	const char *comm;
	const char *cgroup;
	u32 scope;
	u32 pid;
	u32 tid;
	u32 cpu;
	u64 opened;
	struct weight total;
	struct weight lost;
};

static void add_scope(struct writer *writer, u32 id, const char *name, const u64 *levels,
		      size_t count)
{
	u64 elapsed = 0;

	for (size_t k = 0; k < count; k++)
		elapsed += levels[k];
	writer_scope(writer, id, name);
	writer_scope_time(writer, id, 0, elapsed, levels, count);
}

#define LEVELS(...) (const u64[]){ __VA_ARGS__ }, ARRAY_SIZE(((const u64[]){ __VA_ARGS__ }))

static void add_thread(struct writer *writer, struct thread thread)
{
	struct account_label label = {
		thread.id, thread.opened, thread.scope, thread.pid, thread.tid, thread.cpu, 0, 0
	};

	label.comm = writer_string(writer, thread.comm);
	label.cgroup = writer_string(writer, thread.cgroup ?: "");
	writer_account(writer, &label);
	writer_account_time(writer, thread.id, thread.total, thread.lost);
}

/* A stack that ends in this function, called from main(). Each call makes new ids. */
static u32 add_stack(struct writer *writer, const char *path, const char *name)
{
	struct symbol leaf = { .name = writer_string(writer, name), .address = 0xbeef };
	struct symbol caller = { .name = writer_string(writer, "main") };
	u32 frames[2];

	if (path)
		leaf.dso = writer_dso(writer, &(struct dso){ .path = writer_string(writer, path) });
	frames[0] = writer_frame(writer, &(struct frame){ .symbol = writer_symbol(writer, &leaf) });
	frames[1] =
		writer_frame(writer, &(struct frame){ .symbol = writer_symbol(writer, &caller) });
	return writer_stack(writer, frames, 2);
}

static void add_sample(struct writer *writer, u64 account, u32 stack, u64 wall_ns, u32 running,
		       u32 cpu)
{
	writer_sample(writer, &(struct sample){ .account = account,
						.weight = { wall_ns, wall_ns * running },
						.stack = stack,
						.parallelism = running,
						.cpu = cpu });
}

/* A report's options, as they are typed. */
struct query {
	const char *keys;
	const char *scope;
	const char *parallelism;
	const char *comms;
	const char *dsos;
	const char *symbols;
	bool hierarchy;
	double limit;
};

typedef void renderer(FILE *out, const struct report *report);

static char *render(const struct recording *rec, renderer *write_to, struct query query)
{
	struct profile_options options = { .hierarchy = query.hierarchy,
					   .percent_limit = query.limit };
	const char *lists[NR_KEYS] = {
		[KEY_COMM] = query.comms, [KEY_DSO] = query.dsos, [KEY_SYM] = query.symbols
	};
	struct filter filter = { .scope = query.scope };
	struct selection selection;
	struct profile profile;
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_no_error(key_list_parse(&options.keys, query.keys ?: "comm"));
	if (query.parallelism)
		assert_true(ranges_parse(query.parallelism, &filter.parallelism));
	for (int key = 0; key < NR_KEYS; key++)
		if (lists[key])
			*vec_push(&filter.lists[key]) = lists[key];
	assert_no_error(selection_init(&selection, rec, &filter));
	profile_init(&profile, &selection, &options);
	write_to(out, &(struct report){ .profile = &profile });
	fclose(out);
	profile_deinit(&profile);
	selection_deinit(&selection);
	filter_deinit(&filter);
	return text;
}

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
	fprintf(out, "%llu/%llu/%llu;", row->self.weight.wall_ns, row->self.weight.cpu_ns,
		row->nr_samples);
}

static void write_outline(FILE *out, const struct report *report)
{
	const struct profile *profile = report->profile;
	vec_for_each(scope, &profile->scopes) {
		fprintf(out, "%s%s:", scope == profile->scopes.at ? "" : " ",
			recording_string(profile->selection->rec, scope->scope->name));
		vec_for_each(row, &scope->rows)
			write_row(out, profile, row);
		if (scope->idle.weight.wall_ns)
			fprintf(out, " idle %llu", scope->idle.weight.wall_ns);
	}
}

#define assert_renders(write_to, rec, expected, ...)                                           \
	do {                                                                                   \
		auto_free char *actual = render(rec, write_to, (struct query){ __VA_ARGS__ }); \
                                                                                               \
		assert_string_equal(actual, expected);                                         \
	} while (0)
#define assert_rows(...) assert_renders(write_outline, __VA_ARGS__)
#define assert_table(...) assert_renders(report_text_write, __VA_ARGS__)

/*
 * A build of 1,000 ns. Two threads of cc run together for 200, and then ld runs alone for 400, xz
 * for 240 and sh for 10. The samples' weights are in proportion to those times, and far from equal
 * to them. Half of xz's samples were lost, and sh had none.
 */
static int build_create(void **state)
{
	struct tape *tape = xnew(struct tape);
	struct writer *writer = tape_init(tape);

	add_scope(writer, 0, "build", LEVELS(150, 650, 200));
	add_thread(writer, (struct thread){ 1, "cc", "build", 0, 10, 10, .total = { 110, 220 } });
	add_sample(writer, 1, add_stack(writer, "/bin/cc", "parse"), 8, 2, 0);
	add_sample(writer, 1, add_stack(writer, "/lib/libc.so", "copy"), 3, 2, 0);
	add_thread(writer, (struct thread){ 2, "cc", "build", 0, 10, 11, .total = { 90, 180 } });
	add_sample(writer, 2, add_stack(writer, "/bin/cc", "parse"), 500, 2, 1);
	add_thread(writer, (struct thread){ 3, "ld", "build", 0, 20, 20, .total = { 400, 400 } });
	add_sample(writer, 3, add_stack(writer, "/bin/ld", "map<a, b>"), 30, 1, 1);
	add_sample(writer, 3, add_stack(writer, "/lib/libc.so", "copy"), 10, 1, 2);
	add_sample(writer, 4, add_stack(writer, "/bin/xz", ""), 7, 1, 3);
	add_thread(writer, (struct thread){ 4, "xz", "build/pack", 0, 30, 30, 3,
					    .total = { 240, 240 }, .lost = { 7, 7 } });
	add_thread(writer, (struct thread){ 5, "sh", "build", 0, 40, 40, 2, .total = { 10, 10 } });
	tape_finish(tape);
	*state = &tape->rec;
	return 0;
}

static int build_destroy(void **state)
{
	struct tape *tape = container_of(*state, struct tape, rec);

	tape_deinit(tape);
	free(tape);
	return 0;
}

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

static void a_filter_keeps_percentages_of_the_whole_scope(void **state)
{
	assert_table(*state,
		     "build: 1.0 us elapsed, 1.1 us CPU, 1.1 CPUs busy on average\n"
		     "selected: 0.6 us, 60.0% of the elapsed time\n" TITLES "Command\n"
		     "  0.4 us    40.0%    0.4 us     38.1%          1.0  ld\n",
		     .comms = "ld,cc", .limit = 30);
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

static void sum_slice(const struct slice *slice, void *context)
{
	struct sums *sums = context;
	size_t index = slice->account - sums->rec->accounts.at;

	/* A slice that went below zero would wrap around, and still add up. */
	assert_in_range(slice->weight.wall_ns, 0, slice->account->total.wall_ns);
	assert_in_range(slice->weight.cpu_ns, 0, slice->account->total.cpu_ns);
	if (slice->kind == SLICE_UNSAMPLED)
		assert_int_equal(slice->account->nr_samples, 0);
	if (slice->kind == SLICE_LOST)
		assert_int_not_equal(slice->account->lost.cpu_ns, 0);
	weight_add(&sums->time[index], slice->weight);
	sums->nr_samples[index] += slice->kind == SLICE_SAMPLED;
}

static void slices_add_up_to_the_nanosecond(void **state)
{
	struct thread threads[NR_ACCOUNTS] = {};
	u64 seed = 1, nr_samples[NR_ACCOUNTS] = {};
	struct tape tape;
	struct writer *writer = tape_init(&tape);
	struct sums sums = { .rec = &tape.rec };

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
	slices_for_each(tape_finish(&tape), sum_slice, &sums);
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
	text = render(tape_finish(&tape), report_text_write, (struct query){ .keys = "pid" });
	tape_deinit(&tape);
	assert_contains(text, "  7:cc1\n");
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

/* Scripts rely on these fields. Others may be added. */
static void assert_has_fields(json_object *actual, json_object *expected)
{
	assert_int_equal(json_object_get_type(actual), json_object_get_type(expected));
	if (json_object_is_type(expected, json_type_object)) {
		json_object_object_foreach(expected, key, value)
			assert_has_fields(json_object_object_get(actual, key), value);
	} else if (json_object_is_type(expected, json_type_array)) {
		assert_int_equal(json_object_array_length(actual),
				 json_object_array_length(expected));
		for (size_t i = 0; i < json_object_array_length(expected); i++)
			assert_has_fields(json_object_array_get_idx(actual, i),
					  json_object_array_get_idx(expected, i));
	} else {
		assert_string_equal(json_object_get_string(actual),
				    json_object_get_string(expected));
	}
}

/* json-c takes single quotes in @fields. The report itself must be strict JSON. */
static void assert_json(const struct recording *rec, const char *keys, const char *fields)
{
	auto_free char *text = render(rec, report_json_write, (struct query){ .keys = keys });
	json_object *expected = json_tokener_parse(fields), *actual;
	json_tokener *strict = json_tokener_new();

	json_tokener_set_flags(strict, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
	actual = json_tokener_parse_ex(strict, text, -1);
	assert_non_null(expected);
	assert_has_fields(actual, expected);
	json_object_put(actual);
	json_object_put(expected);
	json_tokener_free(strict);
}

static void json_has_the_documented_fields(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);

	writer_info(writer, "engine", "module");
	add_scope(writer, 0, "build", LEVELS(1000, 1000, 1000));
	add_thread(writer, (struct thread){ 1, "ld", .pid = 5, .total = { 1000, 1000 } });
	add_sample(writer, 1, 0, 1000, 1, 0);
	for (u64 id = 2; id <= 3; id++) {
		add_thread(writer, (struct thread){ id, "cc1", .pid = 6, .total = { 500, 1000 } });
		add_sample(writer, id, 0, 500, 2, 0);
	}
	assert_json(tape_finish(&tape), "comm",
		    "{'format': 1, 'engine': 'module', 'lost_records': 0, 'complete': true,"
		    " 'scopes': [{'name': 'build', 'elapsed_ns': 3000, 'idle_ns': 1000,"
		    "  'cpu_ns': 3000, 'parallelism_ns': [1000, 1000, 1000],"
		    "  'rows': [{'comm': 'cc1', 'wall_ns': 1000, 'cpu_ns': 2000, 'samples': 2},"
		    "   {'comm': 'ld', 'wall_ns': 1000, 'cpu_ns': 1000, 'samples': 1}]}]}");
	assert_json(&tape.rec, "pid,parallelism,sym",
		    "{'scopes': [{'rows': [{'pid': 6, 'parallelism': 2, 'sym': '[unknown]'},"
		    " {'pid': 5, 'parallelism': 1, 'sym': '[unknown]'}]}]}");
	tape_deinit(&tape);
}

static void json_tells_of_losses_and_of_a_cut(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);

	add_scope(writer, 0, "s", LEVELS((1ULL << 53) + 1));
	writer_loss(writer, LOSS_SAMPLE, 5);
	writer_loss(writer, LOSS_EVENT, 2);
	writer_loss(writer, LOSS_NESTED, 100);
	assert_no_error(writer_commit(writer, false));
	assert_json(tape_open(&tape), "comm",
		    "{'lost_records': 7, 'losses': {'samples': 5, 'events': 2, 'nested': 100},"
		    " 'complete': false, 'scopes': [{'idle_ns': 9007199254740993, 'rows': []}]}");
	tape_deinit(&tape);
}

static void names_cannot_act_on_a_terminal_or_break_json(void **state)
{
	struct tape tape;
	struct writer *writer = tape_init(&tape);

	writer_info(writer, "cpus", "\a");
	add_scope(writer, 0, "\033[2J", LEVELS(0, 3000));
	add_thread(writer, (struct thread){ 1, "a\n\"%s\xff", "\r", .total = { 2000, 2000 } });
	add_thread(writer, (struct thread){ 2, "日本", "\xe2\x80\xae", .total = { 1000, 1000 } });
	assert_table(
		tape_finish(&tape),
		"\\x1b[2J: 3.0 us elapsed, 3.0 us CPU, 1.0 of \\x07 CPUs busy on average\n" TITLES
		"Command       Cgroup\n"
		"  2.0 us    66.7%    2.0 us     66.7%          1.0  a\\x0a\"%s\\xff  \\x0d\n"
		"  1.0 us    33.3%    1.0 us     33.3%          1.0  日本          \\xe2\\x80\\xae\n",
		.keys = "comm,cgroup");
	assert_json(&tape.rec, "comm",
		    "{'scopes': [{'name': '\\\\x1b[2J',"
		    " 'rows': [{'comm': 'a\\\\x0a\"%s\\\\xff'}, {'comm': '日本'}]}]}");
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
		      (struct query){ .keys = "comm,cgroup" });
	assert_contains(text, long_row);
	assert_contains(text, short_row);
	tape_deinit(&tape);
}

#define build_test(test) cmocka_unit_test_setup_teardown(test, build_create, build_destroy)

int main(void)
{
	const struct CMUnitTest tests[] = {
		build_test(each_key_of_a_thread_gives_exact_totals),
		build_test(each_key_of_a_sample_shares_them_out),
		build_test(time_without_samples_stays_under_its_command),
		build_test(a_hierarchy_puts_each_group_before_its_parts),
		build_test(filters_select_slices_and_leave_out_idle),
		build_test(a_filter_keeps_percentages_of_the_whole_scope),
		build_test(the_limit_is_a_share_of_the_elapsed_time),
		cmocka_unit_test(sort_keys_are_read_as_perf_spells_them),
		cmocka_unit_test(slices_add_up_to_the_nanosecond),
		cmocka_unit_test(wall_and_cpu_time_are_shared_out_separately),
		cmocka_unit_test(what_is_not_known_has_a_stand_in),
		cmocka_unit_test(a_process_is_shown_under_its_latest_name),
		cmocka_unit_test(named_scopes_keep_their_order_and_their_own_rows),
		cmocka_unit_test(a_split_recording_shows_its_busiest_scope_first),
		cmocka_unit_test(the_table_leads_with_the_answer),
		cmocka_unit_test(a_scope_with_no_time_divides_by_nothing),
		cmocka_unit_test(figures_change_unit_where_they_round_up),
		cmocka_unit_test(json_has_the_documented_fields),
		cmocka_unit_test(json_tells_of_losses_and_of_a_cut),
		cmocka_unit_test(names_cannot_act_on_a_terminal_or_break_json),
		cmocka_unit_test(a_long_name_is_kept_whole_and_moves_no_other_row),
	};

	return cmocka_run_group_tests_name("report", tests, NULL, NULL);
}
