// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <time.h>
#include <wplat/version.h>

#include "cmd/manual.h"
#include "cmd/verbs.h"

/* Writes the UTF-8 sequence at @text as an escape, and returns how many bytes followed its first. */
static int put_wide(FILE *out, const u8 *text)
{
	int more = 1 + (*text >= 0xe0) + (*text >= 0xf0);
	u32 code = *text & (0x3f >> more);

	for (int i = 1; i <= more; i++)
		code = code << 6 | (text[i] & 0x3f);
	fprintf(out, "\\[u%04X]", code);
	return more;
}

/* So that what is shown can be pasted into a shell. */
static void put_text(FILE *out, const char *text)
{
	static const char *const escapes[] = {
		['-'] = "\\-",	 ['\\'] = "\\e",  ['\''] = "\\(aq", ['"'] = "\\(dq",
		['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
	};

	if (*text == '.')
		fputs("\\&", out);
	for (const u8 *at = (const u8 *)text; *at; at++) {
		if (!isascii(*at))
			at += put_wide(out, at);
		else if (*at < ARRAY_SIZE(escapes) && escapes[*at])
			fputs(escapes[*at], out);
		else
			fputc(*at, out);
	}
}

static void put_line(FILE *out, const char *text)
{
	put_text(out, text);
	fputc('\n', out);
}

static void put_in_font(FILE *out, char font, const char *text)
{
	fprintf(out, "\\f%c", font);
	put_text(out, text);
	fputs("\\fR", out);
}

static void put_lines(FILE *out, const char *text, void (*put)(FILE *out, char *line))
{
	auto_free char *copy = xformat("%s", text);

	for (char *rest = copy; rest && *rest;)
		put(out, strsep(&rest, "\n"));
}

static void put_verbatim(FILE *out, char *line)
{
	put_line(out, line);
}

static void put_paragraph(FILE *out, char *line)
{
	fputs(".PP\n", out);
	put_line(out, line);
}

static void put_example(FILE *out, char *line)
{
	char *command = line + strspn(line, " "), *gap = strstr(command, "  ");

	if (gap)
		*gap++ = 0;
	fputs(".TP\n", out);
	put_in_font(out, 'B', command);
	fputc('\n', out);
	put_line(out, gap ? gap + strspn(gap, " ") : "");
}

static void put_option(FILE *out, const struct option_spec *spec)
{
	auto_free char *letter = xformat("-%c", spec->key);
	auto_free char *name = xformat("--%s", spec->name ?: "");

	fputs(".TP\n", out);
	if (option_has_letter(spec)) {
		put_in_font(out, 'B', letter);
		fputs(spec->name ? ", " : "", out);
	}
	if (spec->name)
		put_in_font(out, 'B', name);
	if (spec->value) {
		fputc(' ', out);
		put_in_font(out, 'I', spec->value);
	}
	fputc('\n', out);
	put_line(out, spec->help);
}

static void put_options(FILE *out, const struct verb *verb)
{
	fputs(".SH OPTIONS\n", out);
	option_for_each(spec, verb)
		if (spec->help)
			put_option(out, spec);
	put_option(out, &help_option);
}

static void put_verbs(FILE *out)
{
	fputs(".SH VERBS\n", out);
	verb_for_each(verb) {
		fprintf(out, ".TP\n.BR wplat\\-%s (1)\n", verb->name);
		put_line(out, verb->summary);
	}
}

static void put_heading(FILE *out, const struct verb *verb)
{
	auto_free char *page = verb->name ? xformat("wplat-%s", verb->name) : xformat("wplat");
	const char *epoch = getenv("SOURCE_DATE_EPOCH");
	time_t when = epoch ? strtoll(epoch, NULL, 10) : time(NULL);
	struct tm day = {};

	gmtime_r(&when, &day);
	fputs(".TH ", out);
	for (const char *letter = page; *letter; letter++)
		fputc(toupper((u8)*letter), out);
	fprintf(out, " 1 %d-%02d-%02d \"wplat %s\" \"wplat manual\"\n", day.tm_year + 1900,
		day.tm_mon + 1, day.tm_mday, WPLAT_VERSION);
	fputs(".nh\n.ad l\n.SH NAME\n", out);
	put_text(out, page);
	fputs(" \\- ", out);
	put_line(out, verb->summary);
	fprintf(out, ".SH SYNOPSIS\n.B wplat%s%s\n", verb->name ? " " : "", verb->name ?: "");
	put_lines(out, verb->usage, put_verbatim);
}

static void put_description(FILE *out, const char *description)
{
	auto_free char *first = xstrndup_text(description, strcspn(description, "\n"));
	const char *others = description + strlen(first);

	fputs(".SH DESCRIPTION\n", out);
	put_line(out, first);
	put_lines(out, others + !!*others, put_paragraph);
}

void manual_write(FILE *out, const struct verb *verb)
{
	put_heading(out, verb);
	if (verb->description)
		put_description(out, verb->description);
	fputs(".SH EXAMPLES\n", out);
	put_lines(out, verb->examples, put_example);
	if (verb->sample) {
		fputs(".PP\n.EX\n", out);
		put_lines(out, verb->sample, put_verbatim);
		fputs(".EE\n", out);
	}
	if (verb->name)
		put_options(out, verb);
	else
		put_verbs(out);
	fprintf(out, ".SH SEE ALSO\n.BR %s (1)\n", verb->name ? "wplat" : "perf");
}
