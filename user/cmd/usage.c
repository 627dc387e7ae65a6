// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/usage.h"
#include "cmd/verbs.h"

#define HELP_COLUMN 28
#define LINE_COLUMNS 100

void usage_write_overview(FILE *out)
{
	fprintf(out, "wplat: %s\n\nExamples:\n%s\nUsage: wplat %s\n\n", overview.summary,
		overview.examples, overview.usage);
	verb_for_each(verb)
		fprintf(out, "  %-8s %s\n", verb->name, verb->summary);
	fputs("\nEach verb has its own --help, and a man page: man wplat-record\n", out);
}

static void put_wrapped(FILE *out, const char *text, int column)
{
	int gap = MAX(HELP_COLUMN - column, 2);

	while (*text) {
		int length = strcspn(text, " ");

		if (column + gap + length > LINE_COLUMNS) {
			fputc('\n', out);
			column = 0;
			gap = HELP_COLUMN;
		}
		column += fprintf(out, "%*s%.*s", gap, "", length, text);
		text += length + strspn(text + length, " ");
		gap = 1;
	}
	fputc('\n', out);
}

void usage_write(FILE *out, const struct verb *verb)
{
	fprintf(out, "wplat %s: %s\n\nExamples:\n%s\nUsage: wplat %s %s\n\n", verb->name,
		verb->summary, verb->examples, verb->name, verb->usage);
	option_for_each(spec, verb) {
		int width;

		if (!spec->help)
			continue;
		width = option_has_letter(spec) ?
				fprintf(out, "  -%c%s", spec->key, spec->name ? ", " : "") :
				fprintf(out, "      ");
		if (spec->name)
			width += fprintf(out, "--%s", spec->name);
		if (spec->value)
			width += fprintf(out, " %s", spec->value);
		put_wrapped(out, spec->help, width);
	}
}
