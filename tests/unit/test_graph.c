// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "fixtures.h"

#include "analysis/profile/profile.h"

/* A stack is one letter for each function, from the outside in. A capital is an inlined one. */
struct given {
	const char *stack;
	u64 wall_ns;
	u32 running;
};

static u32 add_stack(struct writer *writer, const char *letters)
{
	size_t count = strlen(letters);
	u32 frames[16];

	for (size_t i = 0; i < count; i++) {
		struct symbol symbol = { .name = writer_string(writer, (char[]){ letters[i], 0 }) };
		struct frame frame = { .symbol = writer_symbol(writer, &symbol),
				       .flags = letters[i] < 'a' ? FRAME_INLINED : 0 };

		frames[i] = writer_frame(writer, &frame);
	}
	return writer_stack(writer, frames, count);
}

/* Each stack has a thread of its own. One with no stack has no sample. */
static const struct recording *record(struct tape *tape, const struct given *samples)
{
	struct writer *writer = tape_init(tape);
	u64 levels[5] = {}, elapsed = 0;

	writer_scope(writer, 0, "scope");
	for (const struct given *given = samples; given->wall_ns; given++) {
		struct weight weight = { given->wall_ns, given->wall_ns * given->running };
		struct account_label label = { .id = given - samples + 1,
					       .comm = writer_string(writer, "prog") };

		writer_account(writer, &label);
		writer_account_time(writer, label.id, weight, (struct weight){});
		if (given->stack)
			writer_sample(writer,
				      &(struct sample){ .account = label.id,
							.weight = weight,
							.stack = add_stack(writer, given->stack),
							.parallelism = given->running });
		levels[given->running] += given->wall_ns;
		elapsed += given->wall_ns;
	}
	writer_scope_time(writer, 0, 0, elapsed, levels, ARRAY_SIZE(levels));
	return tape_finish(tape);
}

/* A row is "NAME TOTAL/SELF", then each branch as " NAME=WALL" after a > for each level. */
static void write_row(FILE *out, const struct names *names, const struct scope_profile *scope,
		      const struct row *row)
{
	fprintf(out, "%s %llu/%llu", names_text(names, row->values[0]),
		row_total(row)->cost.wall_ns, row->self.cost.wall_ns);
	for (u32 i = 0; i < row->nr_branches; i++) {
		const struct branch *branch = &scope->branches.at[row->first_branch + i];

		fprintf(out, " %.*s%s=%llu", (int)branch->level, ">>>>>>>>",
			names_text(names, branch->name), branch->measure.cost.wall_ns);
		assert_int_equal(branch->inlined, isupper(*names_text(names, branch->name)) != 0);
	}
	fputs("; ", out);
}

static void check(const struct given *samples, const char *keys, struct profile_options options,
		  const char *expected)
{
	auto_free char *text = NULL;
	struct selection selection;
	struct filter filter = {};
	struct profile profile;
	struct tape tape;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_no_error(key_list_parse(&options.keys, keys));
	assert_no_error(selection_init(&selection, record(&tape, samples), &filter));
	profile_init(&profile, &selection, &options);
	vec_for_each(row, &profile.scopes.at->rows)
		write_row(out, &selection.names, profile.scopes.at, row);
	fclose(out);
	assert_string_equal(text, expected);
	profile_deinit(&profile);
	selection_deinit(&selection);
	tape_deinit(&tape);
}

#define OPTIONS(...) ((struct profile_options){ __VA_ARGS__ })

/* By CPU time, b would come before a. */
static const struct given diamond[] = {
	{ "max", 50, 1 }, { "mbx", 30, 4 }, { "ma", 15, 1 }, { NULL, 5, 1 }, {},
};

static const struct given recursive[] = {
	{ "mfgfgx", 60, 1 },
	{ "mff", 30, 1 },
	{ "mf", 10, 1 },
	{},
};

static const struct given inlined[] = { { "mfI", 70, 1 }, { "mfIx", 20, 1 }, { "mI", 10, 1 }, {} };

static void test_children_are_weighted_by_wall_time(void **state)
{
	check(diamond, "sym", OPTIONS(), "x 80/80; a 15/15; [unsampled] 5/5; ");
	check(diamond, "sym", OPTIONS(.children = true),
	      "m 95/0; x 80/80; a 65/15; b 30/0; [unsampled] 5/5; ");
	check(diamond, "comm", OPTIONS(.children = true), "prog 100/100; ");
}

static void test_callers(void **state)
{
	check(diamond, "sym", OPTIONS(.graph = GRAPH_CALLERS),
	      "x 80/80 a=50 >m=50 b=30 >m=30; a 15/15 m=15; [unsampled] 5/5; ");
	check(diamond, "comm", OPTIONS(.graph = GRAPH_CALLERS),
	      "prog 100/100 x=80 >a=50 >>m=50 >b=30 >>m=30 a=15 >m=15 [unsampled]=5; ");
}

static void test_callees(void **state)
{
	check(diamond, "sym", OPTIONS(.children = true, .graph = GRAPH_CALLEES),
	      "m 95/0 a=65 >x=50 b=30 >x=30; x 80/80; a 65/15 x=50; b 30/0 x=30; [unsampled] 5/5; ");
	check(diamond, "comm", OPTIONS(.graph = GRAPH_CALLEES),
	      "prog 100/100 m=95 >a=65 >>x=50 >b=30 >>x=30 [unsampled]=5; ");
}

static void test_recursion_counts_once(void **state)
{
	check(recursive, "sym", OPTIONS(.children = true), "m 100/0; f 100/40; g 60/0; x 60/60; ");
	check(recursive, "dso", OPTIONS(.children = true), "[unknown] 100/100; ");
	check(recursive, "sym",
	      OPTIONS(.children = true, .graph = GRAPH_CALLEES, .percent_limit = 70),
	      "m 100/0 f=100 >g=60 >>f=60 >>>g=60 >>>>x=60 >f=30; "
	      "f 100/40 g=60 >f=60 >>g=60 >>>x=60 f=30; ");
	check(recursive, "sym",
	      OPTIONS(.children = true, .graph = GRAPH_CALLERS, .percent_limit = 70),
	      "m 100/0; f 100/40 m=100; ");
}

static void test_inlined_code_is_its_hosts_own_time(void **state)
{
	check(inlined, "sym", OPTIONS(.graph = GRAPH_CALLERS),
	      "f 70/70 m=70; x 20/20 I=20 >f=20 >>m=20; m 10/10; ");
	check(inlined, "sym", OPTIONS(.children = true), "I 100/0; m 100/10; f 90/70; x 20/20; ");
}

static void test_the_limit_drops_light_branches(void **state)
{
	check(diamond, "comm", OPTIONS(.graph = GRAPH_CALLEES, .graph_limit = 50),
	      "prog 100/100 m=95 >a=65 >>x=50; ");
	check(diamond, "comm", OPTIONS(.graph = GRAPH_CALLEES, .graph_limit = 96),
	      "prog 100/100; ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_children_are_weighted_by_wall_time),
		cmocka_unit_test(test_callers),
		cmocka_unit_test(test_callees),
		cmocka_unit_test(test_recursion_counts_once),
		cmocka_unit_test(test_inlined_code_is_its_hosts_own_time),
		cmocka_unit_test(test_the_limit_drops_light_branches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
