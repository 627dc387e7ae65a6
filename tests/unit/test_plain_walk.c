// SPDX-License-Identifier: GPL-2.0-only
/* The short ways through plain frames must give what libdw's rules do. */
#include <sys/auxv.h>

#include "fixtures.h"

#include "capture/base/sideband.h"
#include "capture/recorder/plain_walk.h"
#include "symbols/unwind.h"

#define NR_ADDRESSES 40000
#define NR_STACKS 3000
#define STACK_WORDS 256
#define STACK_START 0x7000000ULL
#define MAX_FRAMES 12

/* This process's own mappings. */
static struct file_table files;
static struct spaces spaces;
static const struct space *space;
static const struct mapping *libc;
static unsigned short seed[3];

static int map_self(void **state)
{
	struct sideband sideband = { .files = &files,
				     .filter.target = &(struct target){ .machine = true } };
	byte_vec batch = {};

	setenv("WPLAT_DEBUG_PATH", "", 1);
	file_table_init(&files, true);
	sideband_scan(&sideband, getpid(), &batch);
	batch_for_each(record, &batch)
		spaces_map(&spaces, getpid(), ((const struct record_map *)record)->mapping);
	space = spaces_get(&spaces, getpid());
	libc = space_find(space, (size_t)nrand48);
	vec_deinit(&batch);
	sideband_deinit(&sideband);
	return !libc;
}

static int unmap_self(void **state)
{
	spaces_deinit(&spaces);
	file_table_deinit(&files);
	return 0;
}

static u64 below(u64 limit)
{
	return nrand48(seed) % limit;
}

static u64 some_code(void)
{
	return libc->start + below(libc->end - libc->start);
}

/* In words below the frame's end, or 0. */
static u32 slot_of(const struct unwind_rule *rule, u8 number)
{
	for (u8 i = 0; i < rule->nr_changed; i++) {
		if (rule->changed[i].number != number)
			continue;
		assert_int_equal(rule->changed[i].location.base, BASE_FRAME);
		return -rule->changed[i].location.offset / sizeof(u64);
	}
	return 0;
}

static void a_plain_step_agrees_with_the_rule(void **state)
{
	struct binary *binary = mapping_binary(libc, getpid());
	size_t nr_rules = 0, of_kind[PLAIN_FROM_FP + 1] = {};

	for (int i = 0; i < NR_ADDRESSES; i++) {
		u64 address = binary_address(binary, mapping_offset(libc, some_code()));
		struct plain_step step = plain_step_at(&binary->cfi, address);
		const struct unwind_rule *rule = cfi_rule(&binary->cfi, address);

		nr_rules += !!rule;
		of_kind[step.kind]++;
		assert_true(rule || step.kind == PLAIN_NONE);
		if (!rule || step.kind == PLAIN_NONE)
			continue;
		assert_int_equal(rule->outermost, step.kind == PLAIN_OUTERMOST);
		if (rule->outermost)
			continue;
		assert_false(rule->signal);
		assert_int_equal(rule->frame_address.base,
				 step.kind == PLAIN_FROM_SP ? ARCH_REG_SP : ARCH_REG_FP);
		assert_int_equal(rule->frame_address.offset, step.size * sizeof(u64));
		assert_int_equal(slot_of(rule, ARCH_REG_PC), 1);
		assert_int_equal(slot_of(rule, ARCH_REG_FP), step.fp_slot);
	}
	assert_true(of_kind[PLAIN_FROM_FP] > 0);
	assert_true(of_kind[PLAIN_FROM_SP] + of_kind[PLAIN_FROM_FP] > nr_rules * 9 / 10);
}

/* Mostly code, with the program's entry point and pointers in and around the stack. */
static u64 some_word(void)
{
	u64 choice = below(20);

	if (choice < 2)
		return STACK_START - 64 + below(STACK_WORDS + 16) * sizeof(u64);
	return choice < 4 ? getauxval(AT_ENTRY) + 8 : choice == 4 ? below(2) : some_code();
}

static void a_plain_walk_agrees_with_the_full_one(void **state)
{
	struct writer *writer = writer_create(memfd_create("recording", MFD_CLOEXEC));
	size_t of_result[WALK_NOT_PLAIN + 1] = {};
	user_frame_vec found = {};
	u64_vec expected = {};
	struct frames frames;
	struct {
		struct wplat_record_sample sample;
		u64 regs[ARCH_NR_REGS];
		u64 stack[STACK_WORDS];
	} made = { .sample = { .pid = getpid(), .nr_regs = ARCH_NR_REGS } };

	frames_init(&frames, writer, NULL);
	for (int i = 0; i < NR_STACKS; i++) {
		enum plain_walk result;

		for (int word = 0; word < STACK_WORDS; word++)
			made.stack[word] = some_word();
		made.sample.stack_bytes = below(STACK_WORDS + 1) * sizeof(u64);
		made.regs[ARCH_REG_SP] = STACK_START;
		made.regs[ARCH_REG_FP] = STACK_START - 64 + below(STACK_WORDS) * sizeof(u64);
		made.regs[ARCH_REG_PC] = some_code();
		result = plain_walk(&frames, &made.sample, space, MAX_FRAMES, &found);
		of_result[result]++;
		if (result == WALK_NOT_PLAIN)
			continue;
		expected.count = 0;
		assert_int_equal(unwind_stack(getpid(), space, made.regs, 0, made.stack,
					      made.sample.stack_bytes, MAX_FRAMES, NULL, &expected),
				 result == WALK_WHOLE);
		assert_int_equal(found.count, expected.count);
		for (size_t depth = 0; depth < found.count; depth++)
			assert_int_equal(found.at[depth].address, expected.at[depth]);
	}
	for (size_t result = 0; result < ARRAY_SIZE(of_result); result++)
		assert_true(of_result[result] > NR_STACKS / 50);
	vec_deinit(&found);
	vec_deinit(&expected);
	frames_deinit(&frames);
	writer_destroy(writer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_plain_step_agrees_with_the_rule),
		cmocka_unit_test(a_plain_walk_agrees_with_the_full_one),
	};

	/* With a link register no frame is plain. */
	return ARCH_REG_LINK ?
		       0 :
		       cmocka_run_group_tests_name("plain walk", tests, map_self, unmap_self);
}
