// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "capture/probes/points.h"

#define FORMS                                                                       \
	"write FUNCTION, FILE:FUNCTION or kernel:FUNCTION; or A..B, where A and B " \
	"may also be usdt:PROVIDER:NAME"

/* The first place outside all brackets where @is_separator holds, or NULL. */
static char *find_outside_brackets(char *text, bool (*is_separator)(const char *, const char *))
{
	int depth = 0;

	for (char *at = text; *at; at++) {
		depth += !!strchr("([", *at) - !!strchr(")]", *at);
		if (depth <= 0 && is_separator(text, at))
			return at;
	}
	return NULL;
}

/* Not the name of a parent folder. */
static bool is_range(const char *text, const char *at)
{
	return !strncmp(at, "..", 2) && !(at[2] == '/' && (at == text || strchr("/:", at[-1])));
}

static bool is_single_colon(const char *text, const char *at)
{
	return *at == ':' && at[1] != ':' && (at == text || at[-1] != ':');
}

/* Takes the text up to a colon from *@rest. NULL if there is none. */
static char *take_field(char **rest)
{
	char *start = *rest, *colon = find_outside_brackets(start, is_single_colon);

	if (!colon)
		return NULL;
	*rest = colon + 1;
	return xstrndup_text(start, colon - start);
}

static struct error *parse_point(struct point *point)
{
	char *rest = point->text;

	if (!strncmp(rest, "usdt:", strlen("usdt:"))) {
		point->kind = POINT_USDT;
		rest += strlen("usdt:");
		point->file = take_field(&rest);
		point->provider = take_field(&rest);
		if (!point->provider) {
			point->provider = point->file;
			point->file = NULL;
		}
	} else if (!strncmp(rest, "kernel:", strlen("kernel:"))) {
		point->kind = POINT_KERNEL;
		rest += strlen("kernel:");
	} else {
		point->file = take_field(&rest);
	}
	point->name = xformat("%s", rest);
	if (!*rest || (point->file && !*point->file) ||
	    (point->kind == POINT_USDT && (!point->provider || !*point->provider)))
		return error_remedy(error_create("--span: '%s' names nothing", point->text), FORMS);
	if (point->kind == POINT_USDT && point->role == WPLAT_PROBE_ENTRY)
		return error_remedy(
			error_create("--span: '%s' is one moment, and has no length", point->text),
			"add the point where it ends: --span '%s..usdt:%s:NAME'", point->text,
			point->provider);
	return NULL;
}

static struct error *add_point(point_vec *points, const char *text, size_t length, u16 span,
			       enum wplat_probe_role role)
{
	struct point *point = vec_push(points);

	*point = (struct point){ .text = xstrndup_text(text, length),
				 .span = span,
				 .role = role,
				 .id_argument = NO_ID };
	return parse_point(point);
}

static struct error *add_span(point_vec *points, const char *typed, u16 span)
{
	auto_free char *text = xformat("%s", typed);
	/* Rust's older mangling writes "::" as two dots. */
	char *range = strstr(text, "$LT$") ? NULL : find_outside_brackets(text, is_range);

	if (strlen(text) > MAX_POINT_TEXT)
		return error_create("--span takes at most %d bytes", MAX_POINT_TEXT);
	if (!range)
		return add_point(points, text, strlen(text), span, WPLAT_PROBE_ENTRY);
	if (find_outside_brackets(range + 2, is_range))
		return error_remedy(error_create("--span: '%s' has more than two points", text),
				    "give each pair a --span of its own");
	return add_point(points, text, range - text, span, WPLAT_PROBE_BEGIN) ?:
		       add_point(points, range + 2, strlen(range + 2), span, WPLAT_PROBE_END);
}

/* "argN" or "argN:BYTES". Returns its end, or NULL. */
static const char *parse_argument(const char *text, struct point *point)
{
	char *end;

	if (strncmp(text, "arg", 3) != 0 || !isdigit((u8)text[3]))
		return NULL;
	point->id_argument = (int)strtoul(text + 3, &end, 10);
	if (end > text + 5)
		return NULL;
	if (*end != ':')
		return end;
	if (!end[1] || !strchr("1248", end[1]))
		return NULL;
	point->id_bytes = end[1] - '0';
	return end + 2;
}

static struct error *add_ids(point_vec *points, const char *text)
{
	bool paired = false;

	vec_for_each(point, points) {
		const char *rest;

		if (point->role != WPLAT_PROBE_BEGIN)
			continue;
		paired = true;
		rest = parse_argument(text, point);
		if (rest && (!*rest || !strncmp(rest, "..", 2)))
			rest = parse_argument(*rest ? rest + 2 : text, point + 1);
		if (!rest || *rest)
			return error_remedy(
				error_create("--span-id takes an argument, not '%s'", text),
				"write arg0 for the first, arg0..arg1 if the two points differ, or arg0:4 for its low 4 bytes");
	}
	return paired ?
		       NULL :
		       error_remedy(error_create("--span-id pairs two points, and no span has two"),
				    "name them: --span A..B");
}

struct error *points_parse(point_vec *points, const struct capture_options *options)
{
	struct error *error = NULL;

	if (options->spans.count > WPLAT_MAX_SPANS)
		return error_create("a recording has room for %d kinds of span, not %zu",
				    WPLAT_MAX_SPANS, options->spans.count);
	for (size_t i = 0; i < options->spans.count && !error; i++)
		error = add_span(points, options->spans.at[i], i);
	return error || !options->span_id ? error : add_ids(points, options->span_id);
}

void points_deinit(point_vec *points)
{
	vec_for_each(point, points) {
		free(point->text);
		free(point->file);
		free(point->provider);
		free(point->name);
	}
	vec_deinit(points);
}
