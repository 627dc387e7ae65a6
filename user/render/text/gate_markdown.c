// SPDX-License-Identifier: GPL-2.0-only
#include "render/text/gate_markdown.h"
#include "render/text/gate_words.h"
#include "util/text.h"

#define MAX_SCOPES 5
#define MAX_NAME_BYTES 160

/* Printable, and cut between two characters. The caller frees it. */
static char *shortened(const char *name)
{
	auto_free char *text = text_printable(name);
	int length = (int)strnlen(text, MAX_NAME_BYTES);

	while ((text[length] & 0xc0) == 0x80)
		length--;
	return xformat("%.*s%s", length, text, text[length] ? "..." : "");
}

/* In a code span nothing is markup, a link or a mention. Only a table looks inside, for bars. */
static void put_code(FILE *out, const char *name, bool in_table)
{
	auto_free char *text = shortened(name);
	char fence[MAX_NAME_BYTES + 2] = "`";
	bool padded = strchr(text, '`') || (*text == ' ' && text[strspn(text, " ")]);

	if (!*text)
		return;
	for (size_t length = 1; strstr(text, fence); length++)
		fence[length] = '`';
	fprintf(out, "%s%s", fence, padded ? " " : "");
	for (const char *at = text; *at; at++) {
		if (in_table && *at == '|')
			fputs("\\|", out);
		else if (in_table && *at == '\\' && at[1] == '|')
			fputs("\\x5c", out); /* renderers differ on whether it escapes the escape */
		else
			fputc(*at, out);
	}
	fprintf(out, "%s%s", padded ? " " : "", fence);
}

static void put_name(FILE *out, const char *name)
{
	put_code(out, name, false);
}

static void put_figures(FILE *out, const struct contrast *contrast, const char *verdict)
{
	fprintf(out, "| %s | %s | %s | %s | %s |\n", gate_time_text(contrast->means[BEFORE]).text,
		gate_time_text(contrast->means[AFTER]).text,
		gate_change_text(contrast->change).text, gate_interval_text(contrast).text,
		verdict);
}

static void put_row(FILE *out, const struct run_set *set, const struct gate_change *row)
{
	for (size_t column = 0; column < set->keys.count; column++) {
		auto_free char *text = gate_cell_text(set, row->series, column);

		fputs("| ", out);
		put_code(out, text, true);
		if (row->series->former && set->keys.at[column] == KEY_STEP) {
			fputs(" (was ", out);
			put_code(out, interner_get(&set->texts, row->series->former - 1), true);
			fputc(')', out);
		}
		fputc(' ', out);
	}
	put_figures(out, &row->elapsed,
		    row->verdict == CHANGE_SLOWER ? "**slower**" : gate_verdict_text(row).text);
}

static void put_extra(FILE *out, const struct run_set *set, const char *title,
		      const struct contrast *contrast)
{
	for (size_t column = 0; column < set->keys.count; column++)
		fprintf(out, "| %s ", column ? "" : title);
	put_figures(out, contrast, "");
}

static void put_table(FILE *out, const struct run_set *set, const struct gate_scope *scope)
{
	for (size_t column = 0; column < set->keys.count; column++)
		fprintf(out, "| %s ", key_infos[set->keys.at[column]].title);
	fputs("| Before | After | Change | Interval | Verdict |\n", out);
	for (size_t column = 0; column < set->keys.count; column++)
		fputs("|---", out);
	fputs("|--:|--:|--:|--:|---|\n", out);
	vec_for_each(row, &scope->rows)
		put_row(out, set, row);
	if (scope->nr_omitted)
		put_extra(out, set, gate_omitted_text(scope).text, &scope->omitted);
	put_extra(out, set, "**Elapsed time**", &scope->whole.elapsed);
	put_extra(out, set, "CPU time", &scope->whole.cpu);
}

static void put_scope(const struct gate_printer *printer, const struct gate_scope *scope)
{
	FILE *out = printer->out;

	fputs("### ", out);
	put_name(out, scope->name);
	fputs(": ", out);
	gate_put_change(printer, scope);
	fputs("\n\n", out);
	if (printer->gate->limit.text) {
		fprintf(out, "**%s:** ", gate_outcome_title(scope->outcome));
		gate_put_outcome(printer, scope);
		fputs("\n\n", out);
	}
	put_table(out, printer->gate->set, scope);
	fputs("\n- From ", out);
	gate_put_counts(printer, scope);
	fputs(".\n", out);
	gate_put_notes(printer, scope);
	fputc('\n', out);
}

static void put_differences(FILE *out, const struct run_set *set)
{
	vec_for_each(difference, &set->differences) {
		fprintf(out, "**Warning:** the recordings differ in %s: ", difference->fact->title);
		put_name(out, interner_get(&set->texts, difference->values[0]));
		fputs(", then ", out);
		put_name(out, interner_get(&set->texts, difference->values[1]));
		fputs(" in ", out);
		put_name(out, set->runs.at[difference->run].path);
		fputs(".\n\n", out);
	}
}

void gate_markdown_write(FILE *out, const struct gate *gate)
{
	struct gate_printer printer = { out, gate, put_name, "- " };
	size_t shown = 0;

	for (int outcome = GATE_FAIL; outcome >= GATE_PASS; outcome--)
		vec_for_each(scope, &gate->scopes)
			if ((int)scope->outcome == outcome && shown++ < MAX_SCOPES)
				put_scope(&printer, scope);
	if (shown > MAX_SCOPES)
		fprintf(out, "These are %d of %zu scopes.\n\n", MAX_SCOPES, shown);
	put_differences(out, gate->set);
}
