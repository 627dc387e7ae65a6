// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"

#include "symbols/spaces.h"

#define NR_FILES 4
#define NR_PIDS 5
#define NR_PAGES 24
#define PAGE 4096ULL

/* Beside the spaces, a model that keeps every page of every process. */
struct world {
	struct file_table table;
	struct mapped_file *files[NR_FILES];
	struct spaces spaces;
	u64 base;
	struct page {
		struct mapped_file *file;
		u64 offset;
	} pages[NR_PIDS][NR_PAGES];
};

static int world_create(void **state)
{
	struct world *world = xnew(struct world);

	file_table_init(&world->table, false);
	for (int i = 0; i < NR_FILES; i++) {
		auto_free char *path = xformat("/nonexistent/%d", i);

		world->files[i] =
			file_table_pin(&world->table, &(struct mapping_notice){ .path = path });
	}
	world->base = 0x7fff00000000;
	*state = world;
	return 0;
}

/* The spaces must give back every reference that they took, and no more. */
static int world_destroy(void **state)
{
	struct world *world = *state;

	spaces_deinit(&world->spaces);
	for (int i = 0; i < NR_FILES; i++)
		assert_int_equal(world->files[i]->references, 1);
	file_table_deinit(&world->table);
	free(world);
	return 0;
}

static void check_address(const struct world *world, u32 pid, u64 index, u64 within)
{
	const struct page *page = &world->pages[pid][index];
	u64 address = world->base + index * PAGE + within;
	const struct mapping *found = space_find(spaces_get(&world->spaces, pid), address);

	assert_ptr_equal(found ? found->file : NULL, page->file);
	if (found)
		assert_int_equal(address - found->start + found->offset, page->offset + within);
}

static void check(const struct world *world)
{
	for (u32 pid = 0; pid < NR_PIDS; pid++) {
		const struct space *space = spaces_get(&world->spaces, pid);

		for (int index = 0; index < NR_PAGES; index++) {
			check_address(world, pid, index, 0);
			check_address(world, pid, index, PAGE - 1);
		}
		assert_null(space_find(space, world->base - 1));
		assert_null(space_find(space, world->base + NR_PAGES * PAGE));
	}
}

static void map(struct world *world, u32 pid, u64 first, u64 end, u64 file, u64 offset)
{
	spaces_map(&world->spaces, pid,
		   (struct mapping){ world->base + first * PAGE, world->base + end * PAGE, offset,
				     mapped_file_get(world->files[file]) });
	for (u64 index = first; index < end; index++, offset += PAGE)
		world->pages[pid][index] = (struct page){ world->files[file], offset };
	check(world);
}

static void fork_from(struct world *world, u32 pid, u32 parent)
{
	spaces_fork(&world->spaces, pid, parent);
	memmove(world->pages[pid], world->pages[parent], sizeof(world->pages[pid]));
	check(world);
}

static void drop(struct world *world, u32 pid)
{
	spaces_drop(&world->spaces, pid);
	memset(world->pages[pid], 0, sizeof(world->pages[pid]));
	check(world);
}

static void a_mapping_replaces_what_it_covers_in_every_position(void **state)
{
	for (int first = 0; first < 12; first++) {
		for (int end = first + 1; end <= 12; end++) {
			map(*state, 1, 1, 4, 0, 0);
			map(*state, 1, 4, 5, 1, PAGE);
			map(*state, 1, 7, 11, 2, 9 * PAGE);
			map(*state, 1, first, end, 3, 100 * PAGE);
			drop(*state, 1);
		}
	}
}

static void a_fork_shares_until_either_side_maps(void **state)
{
	struct world *world = *state;

	map(world, 1, 0, 8, 0, 0);
	fork_from(world, 2, 1);
	fork_from(world, 3, 1);
	assert_ptr_equal(spaces_get(&world->spaces, 2), spaces_get(&world->spaces, 1));
	map(world, 2, 2, 3, 1, 0);
	map(world, 1, 4, 12, 2, 0);
	drop(world, 1);
}

static void an_exec_lets_go_of_the_old_program(void **state)
{
	struct world *world = *state;

	map(world, 1, 0, 8, 0, 0);
	fork_from(world, 2, 1);
	drop(world, 2);
	map(world, 2, 4, 6, 1, 0);
	assert_int_equal(world->files[0]->references, 2);
	drop(world, 1);
	assert_int_equal(world->files[0]->references, 1);
}

static void random_histories_match_the_model(void **state)
{
	u64 seed = 1;

	for (int step = 0; step < 5000; step++) {
		u64 pid = random_below(&seed, NR_PIDS), action = random_below(&seed, 16);
		u64 first = random_below(&seed, NR_PAGES), end = first + 1 + random_bits(&seed, 4);

		if (action == 0)
			drop(*state, pid);
		else if (action < 4)
			fork_from(*state, pid, random_below(&seed, NR_PIDS));
		else
			map(*state, pid, first, MIN(end, NR_PAGES), action % NR_FILES,
			    random_bits(&seed, 30) * PAGE);
	}
}

#define world_test(test) cmocka_unit_test_setup_teardown(test, world_create, world_destroy)

int main(void)
{
	const struct CMUnitTest tests[] = {
		world_test(a_mapping_replaces_what_it_covers_in_every_position),
		world_test(a_fork_shares_until_either_side_maps),
		world_test(an_exec_lets_go_of_the_old_program),
		world_test(random_histories_match_the_model),
	};

	return cmocka_run_group_tests_name("spaces", tests, NULL, NULL);
}
