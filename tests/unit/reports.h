/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of reports share: small recordings, and a report made from typed options. */
#ifndef WPLAT_TESTS_REPORTS_H
#define WPLAT_TESTS_REPORTS_H

#include "fixtures.h"

#include "analysis/build/report.h"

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

static inline void add_scope(struct writer *writer, u32 id, const char *name, const u64 *levels,
			     size_t count)
{
	u64 elapsed = 0;

	for (size_t k = 0; k < count; k++)
		elapsed += levels[k];
	writer_scope(writer, id, name);
	writer_scope_time(writer, id, 0, elapsed, levels, count);
}

#define LEVELS(...) (const u64[]){ __VA_ARGS__ }, ARRAY_SIZE(((const u64[]){ __VA_ARGS__ }))

static inline void add_thread(struct writer *writer, struct thread thread)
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
static inline u32 add_stack(struct writer *writer, const char *path, const char *name)
{
	struct symbol leaf = { .name = writer_string(writer, name), .address = 0xbeef };
	struct symbol caller = { .name = writer_string(writer, "main") };
	u32 frames[2];

	if (path)
		leaf.dso = writer_dso(writer, &(struct dso){ .path = writer_string(writer, path) });
	frames[1] = writer_frame(writer, &(struct frame){ .symbol = writer_symbol(writer, &leaf) });
	frames[0] =
		writer_frame(writer, &(struct frame){ .symbol = writer_symbol(writer, &caller) });
	return writer_stack(writer, frames, 2);
}

static inline void add_sample(struct writer *writer, u64 account, u32 stack, u64 wall_ns,
			      u32 running, u32 cpu)
{
	writer_sample(writer, &(struct sample){ .account = account,
						.weight = { wall_ns, wall_ns * running },
						.stack = stack,
						.parallelism = running,
						.cpu = cpu });
}

/* A report's options, as they are typed. */
struct typed {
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

static inline char *render(const struct recording *rec, renderer *write_to, struct typed query)
{
	struct profile_options options = { .hierarchy = query.hierarchy,
					   .percent_limit = query.limit };
	const char *lists[MAX_KEYS] = {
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
	for (int key = 0; key < MAX_KEYS; key++)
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

#define assert_renders(write_to, rec, expected, ...)                                           \
	do {                                                                                   \
		auto_free char *actual = render(rec, write_to, (struct typed){ __VA_ARGS__ }); \
                                                                                               \
		assert_string_equal(actual, expected);                                         \
	} while (0)

/*
 * A build of 1,000 ns. Two threads of cc run together for 200, and then ld runs alone for 400, xz
 * for 240 and sh for 10. The samples' weights are in proportion to those times, and far from equal
 * to them. Half of xz's samples were lost, and sh had none.
 */
static inline int build_create(void **state)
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

static inline int build_destroy(void **state)
{
	struct tape *tape = container_of(*state, struct tape, rec);

	tape_deinit(tape);
	free(tape);
	return 0;
}

#define build_test(test) cmocka_unit_test_setup_teardown(test, build_create, build_destroy)

static inline const struct recording *awkward_names(struct tape *tape)
{
	struct writer *writer = tape_init(tape);

	writer_info(writer, "cpus", "\a");
	add_scope(writer, 0, "\033[2J", LEVELS(0, 3000));
	add_thread(writer, (struct thread){ 1, "a\n\"%s\xff", "\r", .total = { 2000, 2000 } });
	add_thread(writer, (struct thread){ 2, "日本", "\xe2\x80\xae", .total = { 1000, 1000 } });
	return tape_finish(tape);
}

#endif
