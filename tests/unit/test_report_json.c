// SPDX-License-Identifier: GPL-2.0-only
#include "reports.h"

#include "render/format/json.h"
#include "render/text/report_json.h"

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
	auto_free char *text = render(rec, report_json_write, (struct typed){ .keys = keys });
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

static void names_cannot_break_json(void **state)
{
	struct tape tape;

	assert_json(awkward_names(&tape), "comm",
		    "{'scopes': [{'name': '\\\\x1b[2J',"
		    " 'rows': [{'comm': 'a\\\\x0a\"%s\\\\xff'}, {'comm': '日本'}]}]}");
	tape_deinit(&tape);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(json_has_the_documented_fields),
		cmocka_unit_test(json_tells_of_losses_and_of_a_cut),
		cmocka_unit_test(names_cannot_break_json),
	};

	return cmocka_run_group_tests_name("report as JSON", tests, NULL, NULL);
}
