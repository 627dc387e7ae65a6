// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "fixtures.h"

#include "render/format/cells.h"
#include "util/arena.h"
#include "util/ranges.h"
#include "util/sort.h"
#include "util/text.h"

#define NR_KEYS_TRIED 400

/* Few keys keep the table small, so that its runs of slots wrap around its end. */
static void compare_map_with_array(u64 seed, size_t nr_keys)
{
	u64 keys[NR_KEYS_TRIED] = { 0, UINT64_MAX }, values[NR_KEYS_TRIED] = {};
	struct map map = {};

	for (size_t i = 2; i < nr_keys; i++)
		keys[i] = random_bits(&seed, 50) << 10 | i;
	for (int step = 0; step < 1500; step++) {
		size_t chosen = random_below(&seed, nr_keys);
		u64 count = 0, sum = 0;

		values[chosen] = random_below(&seed, 3) ? random_next(&seed) : 0;
		map_set(&map, keys[chosen], values[chosen]);
		for (size_t i = 0; i < nr_keys; i++) {
			assert_int_equal(map_get(&map, keys[i]), values[i]);
			count += !!values[i];
			sum += keys[i] * values[i];
		}
		assert_int_equal(map.count, count);
		map_for_each(slot, &map)
			sum -= slot->key * slot->value;
		assert_int_equal(sum, 0);
	}
	map_deinit(&map);
	assert_int_equal(map_get(&map, 0), 0);
}

static void a_map_matches_an_array(void **state)
{
	for (u64 seed = 1; seed <= 20; seed++)
		compare_map_with_array(seed, 2 + seed);
	compare_map_with_array(21, NR_KEYS_TRIED);
}

/* Keys of NULs and ones, up to 20 long, repeat often and begin with one another. */
static void an_interner_matches_a_list(void **state)
{
	struct key {
		size_t size;
		char bytes[21];
	} seen[3000];
	struct interner interner = {};
	size_t count = 0;
	u64 seed = 1;

	for (size_t step = 0; step < ARRAY_SIZE(seen); step++) {
		struct key *key = &seen[count];
		size_t id = 0;
		bool added;

		*key = (struct key){ .size = random_below(&seed, sizeof(key->bytes)) };
		for (size_t i = 0; i < key->size; i++)
			key->bytes[i] = (char)!random_below(&seed, 6);
		while (seen[id].size != key->size ||
		       memcmp(seen[id].bytes, key->bytes, key->size) != 0)
			id++;
		assert_int_equal(interner_add(&interner, key->bytes, key->size, &added), id);
		assert_int_equal(added, id == count);
		count += added;
	}
	assert_int_equal(interner_count(&interner), count);
	for (size_t id = 0; id < count; id++)
		assert_memory_equal(interner_get(&interner, id), seen[id].bytes, seen[id].size + 1);
	interner_deinit(&interner);
}

static void an_interner_tells_apart_keys_with_one_hash(void **state)
{
	struct interner interner = {}, other = {};

	/* Makes the first key look as if it had the hash of the second. */
	interner_add_text(&interner, "one");
	interner_add_text(&other, "two");
	map_for_each(slot, &other.by_hash)
		map_set(&interner.by_hash, slot->key, 1);
	assert_int_equal(interner_add_text(&interner, "two"), 1);
	assert_int_equal(interner_add_text(&interner, "two"), 1);
	assert_int_equal(interner_add_text(&interner, "one"), 0);
	interner_deinit(&interner);
	interner_deinit(&other);
}

static void a_cursor_stops_at_its_end(void **state)
{
	struct cursor cursor = cursor_over("\xac\x02hi\0\1\2\3\4\5", 10);

	assert_int_equal(cursor_varint(&cursor), 300);
	assert_string_equal(cursor_text(&cursor), "hi");
	assert_int_equal(cursor_u32(&cursor), 0x04030201);
	assert_false(cursor.failed);
	assert_int_equal(cursor_u64(&cursor), 0);
	assert_true(cursor.failed);
	assert_int_equal(cursor_varint(&cursor), 0);

	cursor = cursor_over("no end", 6);
	assert_string_equal(cursor_text(&cursor), "");
	assert_true(cursor.failed);

	cursor = cursor_over("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01", 11);
	assert_int_equal(cursor_varint(&cursor), 0);
	assert_true(cursor.failed);
}

/* @members has a bit for each number from 0 to 31. */
static void assert_ranges(const char *text, u32 members, bool unbounded)
{
	range_vec ranges = {};

	assert_true(ranges_parse(text, &ranges));
	for (u32 n = 0; n < 32; n++)
		assert_int_equal(ranges_contain(&ranges, n), members >> n & 1);
	assert_int_equal(ranges_contain(&ranges, UINT32_MAX), unbounded);
	vec_deinit(&ranges);
}

static void ranges_take_numbers_spans_and_open_ends(void **state)
{
	assert_ranges("0", 0x1, false);
	assert_ranges("0-3,8\n", 0x10f, false);
	assert_ranges(" 010, 4-4\t1 ,", 0x412, false);
	assert_ranges("2-5,4-7", 0xfc, false);
	assert_ranges("8-", 0xffffff00, true);
	assert_ranges("28-,1", 0xf0000002, true);
}

static void ranges_refuse_all_else(void **state)
{
	static const char *const texts[] = {
		"",	 " ,",	"-1",	      "+1",	      "3-2",
		"1-2-3", "1--", "1x",	      "0x10",	      "1.5",
		"1,two", "1-b", "4294967297", "1-4294967298", "99999999999999999999",
	};
	range_vec ranges = {};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (ranges_parse(texts[i], &ranges))
			fail_msg("'%s' was accepted", texts[i]);
	vec_deinit(&ranges);
}

static void assert_printable(const char *text, const char *expected, size_t width)
{
	auto_free char *printable = text_printable(text);

	assert_string_equal(printable, expected);
	assert_int_equal(text_width(printable), width);
}

static void printable_text_escapes_controls_and_broken_utf8(void **state)
{
	assert_printable("", "", 0);
	assert_printable("a b~", "a b~", 4);
	assert_printable("é日本", "é日本", 5);
	assert_printable("e\xcc\x81", "e\xcc\x81", 1);
	assert_printable("\033[m\t\x7f", "\\x1b[m\\x09\\x7f", 14);
	assert_printable("\xc2\x9b", "\\xc2\\x9b", 8);			  /* CSI */
	assert_printable("\xe2\x80\xa8", "\\xe2\\x80\\xa8", 12);	  /* a line break */
	assert_printable("\xe2\x81\xa9", "\\xe2\\x81\\xa9", 12);	  /* a direction */
	assert_printable("\xc0\xaf", "\\xc0\\xaf", 8);			  /* overlong */
	assert_printable("\xed\xa0\x80", "\\xed\\xa0\\x80", 12);	  /* a surrogate */
	assert_printable("\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", 16); /* past Unicode */
	assert_printable("日\xe6\x9c", "日\\xe6\\x9c", 10);		  /* cut, as a comm is */
}

static void any_bytes_become_printable_and_stay_so(void **state)
{
	u64 seed = 1;

	for (int i = 0; i < 5000; i++) {
		auto_free char *once = NULL, *twice = NULL;
		char text[16] = {};

		for (size_t k = 0; k + 1 < sizeof(text); k++)
			text[k] = (char)(1 + random_below(&seed, 255));
		once = text_printable(text);
		twice = text_printable(once);
		assert_string_equal(twice, once);
		assert_int_not_equal(mbstowcs(NULL, once, 0), (size_t)-1);
		for (const char *c = once; *c; c++)
			assert_true((u8)*c >= ' ' && *c != 0x7f);
	}
}

static void arguments_are_quoted_for_a_shell(void **state)
{
	auto_free char *none = text_join_quoted((char *[]){ NULL });
	auto_free char *line = text_join_quoted(
		(char *[]){ "./cc", "-DA=1,b", "", "a b", "it's", "$HOME", "*", NULL });

	assert_string_equal(none, "");
	assert_string_equal(line, "./cc -DA=1,b '' 'a b' 'it'\\''s' '$HOME' '*'");
}

static size_t distance_by_definition(const char *a, const char *b)
{
	size_t changed, deleted, inserted;

	if (!*a || !*b)
		return strlen(a) + strlen(b);
	changed = distance_by_definition(a + 1, b + 1) + (*a != *b);
	deleted = distance_by_definition(a + 1, b) + 1;
	inserted = distance_by_definition(a, b + 1) + 1;
	return MIN(changed, MIN(deleted, inserted));
}

static void distance_counts_the_fewest_edits(void **state)
{
	u64 seed = 1;

	assert_int_equal(text_distance("report", "reprot"), 2);
	for (int i = 0; i < 500; i++) {
		char words[2][7] = {};

		for (int w = 0; w < 2; w++)
			for (size_t left = random_below(&seed, sizeof(words[w])); left--;)
				words[w][left] = "abc"[random_below(&seed, 3)];
		assert_int_equal(text_distance(words[0], words[1]),
				 distance_by_definition(words[0], words[1]));
	}
}

struct numbered {
	u64 key;
	u32 number;
};

static u64 key_of(const void *item, const void *context)
{
	return ((const struct numbered *)item)->key;
}

static void sorting_by_key_keeps_equal_items_in_order(void **state)
{
	for (u64 round = 0, seed = 1; round < 200; round++) {
		u64 mask = random_bits(&seed, 64) << random_below(&seed, 64), keys[300];
		VEC(struct numbered) items = {};

		for (u32 i = 0; i < round; i++) {
			keys[i] = random_next(&seed) & mask;
			*vec_push(&items) = (struct numbered){ keys[i], i };
		}
		vec_sort_by_key(&items, key_of, NULL);
		vec_for_each(item, &items) {
			assert_int_equal(item->key, keys[item->number]);
			assert_true(item == items.at || item[-1].key < item->key ||
				    (item[-1].key == item->key && item[-1].number < item->number));
		}
		vec_deinit(&items);
	}
}

/* Enough for blocks of every size, with one piece that is larger than any. */
static void an_arena_keeps_its_pieces_apart(void **state)
{
	struct cursor pieces[200];
	struct arena *arena = NULL;
	u64 seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++) {
		size_t size = i == 150 ? 3 << 20 : 1 + random_below(&seed, 80000);

		pieces[i] = cursor_over(memset(arena_alloc(&arena, size), (int)i, size), size);
		assert_int_equal((size_t)pieces[i].at % sizeof(u64), 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++)
		assert_true(pieces[i].at[0] == i && pieces[i].at[pieces[i].left - 1] == i);
	arena_destroy(arena);
}

static void assert_as_printf(double value)
{
	for (int decimals = 0; decimals <= 3; decimals++)
		assert_string_equal(cell_number(value, decimals, " ms").text,
				    style_figure("%.*f ms", decimals, value).text);
}

static void a_cell_rounds_as_printf_does(void **state)
{
	static const double edges[] = { 0,    -0.0,  -1.5,     5e-324, 1e15 - 0.125,
					1e15, 1e300, INFINITY, NAN };
	u64 seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(edges); i++)
		assert_as_printf(edges[i]);
	/* Some of these halves are exact, and the others lie just to one side. */
	for (int i = 0; i < 4000; i++)
		assert_as_printf(i / 200.0);
	for (int i = 0; i < 4000; i++)
		assert_as_printf(
			ldexp((double)random_bits(&seed, 53), -(int)random_below(&seed, 70)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_map_matches_an_array),
		cmocka_unit_test(an_interner_matches_a_list),
		cmocka_unit_test(an_interner_tells_apart_keys_with_one_hash),
		cmocka_unit_test(a_cursor_stops_at_its_end),
		cmocka_unit_test(ranges_take_numbers_spans_and_open_ends),
		cmocka_unit_test(ranges_refuse_all_else),
		cmocka_unit_test(printable_text_escapes_controls_and_broken_utf8),
		cmocka_unit_test(any_bytes_become_printable_and_stay_so),
		cmocka_unit_test(arguments_are_quoted_for_a_shell),
		cmocka_unit_test(distance_counts_the_fewest_edits),
		cmocka_unit_test(sorting_by_key_keeps_equal_items_in_order),
		cmocka_unit_test(an_arena_keeps_its_pieces_apart),
		cmocka_unit_test(a_cell_rounds_as_printf_does),
	};

	return cmocka_run_group_tests_name("util", tests, NULL, NULL);
}
