// SPDX-License-Identifier: GPL-2.0-only
#include "render/diagnosis.h"
#include "render/json.h"
#include "render/style.h"

#define TEXT_COLUMN 20

static const char *const severities[] = { "ok", "warning", "failure" };

static void put_finding(FILE *out, const struct finding *finding, struct style style)
{
	auto_free char *fix = finding->fix ? xformat("%s", finding->fix) : NULL;
	const char *label = "fix: ";

	fprintf(out, "%s%-9s%-11s", finding->severity ? style.bold : "",
		severities[finding->severity], finding->check);
	style_put_name(out, finding->text, 0);
	fprintf(out, "%s\n", style.plain);
	for (char *rest = fix, *line; (line = strsep(&rest, "\n")); label = "") {
		fprintf(out, "%*s%-5s", TEXT_COLUMN, "", label);
		style_put_name(out, line, 0);
		fputc('\n', out);
	}
}

void diagnosis_write_text(FILE *out, const struct diagnosis *diagnosis)
{
	vec_for_each(finding, &diagnosis->findings)
		put_finding(out, finding, style_for(out));
	if (diagnosis->engine)
		fprintf(out, "\nwplat record would use the %s engine%s%s.\n", diagnosis->engine,
			diagnosis->proviso ? ", " : "", diagnosis->proviso ?: "");
	else
		fputs("\nwplat record would fail: neither engine is open to you.\n", out);
}

void diagnosis_write_json(FILE *out, const struct diagnosis *diagnosis)
{
	json_object *document = json_object_new_object(), *findings;

	json_add_number(document, "format", JSON_FORMAT);
	json_add_text(document, "engine", diagnosis->engine ?: "none");
	findings = json_add_array(document, "findings");
	vec_for_each(finding, &diagnosis->findings) {
		json_object *object = json_append_object(findings);

		json_add_text(object, "check", finding->check);
		json_add_text(object, "severity", severities[finding->severity]);
		json_add_text(object, "text", finding->text);
		if (finding->problem) {
			json_add_text(object, "problem", finding->problem);
			json_object_object_add(object, "fix", json_object_new_string(finding->fix));
		}
	}
	json_write(out, document);
}
