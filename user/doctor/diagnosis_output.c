// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/diagnosis_output.h"
#include "render/format/json.h"
#include "render/format/style.h"

#define TEXT_COLUMN 20

static const char *const severities[] = { "ok", "warning", "failure" };

static void put_result(FILE *out, const struct check_result *result, struct style style)
{
	auto_free char *fix = result->fix ? xformat("%s", result->fix) : NULL;
	const char *label = "fix: ";

	fprintf(out, "%s%-9s%-11s", result->severity ? style.bold : "",
		severities[result->severity], result->check);
	style_put_name(out, result->text, 0);
	fprintf(out, "%s\n", style.plain);
	for (char *rest = fix, *line; (line = strsep(&rest, "\n")); label = "") {
		fprintf(out, "%*s%-5s", TEXT_COLUMN, "", label);
		style_put_name(out, line, 0);
		fputc('\n', out);
	}
}

void diagnosis_write_text(FILE *out, const struct diagnosis *diagnosis)
{
	vec_for_each(result, &diagnosis->results)
		put_result(out, result, style_for(out));
	if (diagnosis->engine)
		fprintf(out, "\nwplat record would use the %s engine%s%s.\n", diagnosis->engine,
			diagnosis->proviso ? ", " : "", diagnosis->proviso ?: "");
	else
		fputs("\nwplat record would fail: neither engine is open to you.\n", out);
}

void diagnosis_write_json(FILE *out, const struct diagnosis *diagnosis)
{
	json_object *document = json_object_new_object(), *results;

	json_add_number(document, "format", JSON_FORMAT);
	json_add_text(document, "engine", diagnosis->engine ?: "none");
	results = json_add_array(document, "findings");
	vec_for_each(result, &diagnosis->results) {
		json_object *object = json_append_object(results);

		json_add_text(object, "check", result->check);
		json_add_text(object, "severity", severities[result->severity]);
		json_add_text(object, "text", result->text);
		if (result->problem) {
			json_add_text(object, "problem", result->problem);
			json_object_object_add(object, "fix", json_object_new_string(result->fix));
		}
	}
	json_write(out, document);
}
