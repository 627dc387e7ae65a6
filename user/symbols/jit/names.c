// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/jit/names.h"
#include "util/file.h"

/* Further along a line the code is minified, and only the column tells functions apart. */
#define MAX_PLAIN_COLUMN 200
#define FILE_URL "file://"
#define DIGITS "0123456789"

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/* Cuts ":NUMBER" off the end. Returns 0 if there is none. */
static u32 cut_number(char *text)
{
	char *colon = strrchr(text, ':');

	if (!colon || !colon[1] || colon[1 + strspn(colon + 1, DIGITS)])
		return 0;
	*colon = 0;
	return strtoul(colon + 1, NULL, 10);
}

/* Both a function's name, as in "get size", and a path may hold spaces. */
static char *space_before_script(char *text)
{
	char *space = strstr(text, " file:") ?: strstr(text, " /");

	return space ?: strrchr(text, ' ');
}

/* What follows the kind and the tier, which has an "o" if it is entered from a loop; or NULL. */
static const char *after_v8_kind(const char *listed)
{
	static const char *const kinds[] = { "JS:",	"LazyCompile:", "Function:",
					     "Script:", "Eval:",	"InterpretedFunction:" };
	const char *rest = NULL, *tier;

	for (size_t i = 0; !rest && i < ARRAY_SIZE(kinds); i++)
		rest = after(listed, kinds[i]);
	if (!rest)
		return NULL;
	tier = rest + (*rest == 'o');
	return *tier && strchr("~^+*", *tier) ? tier + 1 + (tier[1] == '\'') : rest;
}

bool jit_name_is_javascript(const char *listed)
{
	return after_v8_kind(listed);
}

static const char *short_script(const char *script)
{
	if (!*script)
		return "<eval>";
	return *script == '/' ? path_basename(script) : script;
}

/* "KIND:[TIER]FUNCTION SCRIPT:LINE[:COLUMN]" */
static bool parse_v8(struct jit_name *name, const char *listed)
{
	auto_free char *text = NULL, *column_text = NULL;
	const char *rest = after_v8_kind(listed), *script;
	u32 last, first;
	char *space;

	if (!rest)
		return false;
	text = xformat("%s", rest);
	last = cut_number(text);
	first = cut_number(text);
	space = last ? space_before_script(text) : NULL;
	if (!space) {
		name->function = xformat("%s", *rest ? rest : listed);
		return true;
	}
	*space = 0;
	script = after(space + 1, FILE_URL) ?: space + 1;
	name->line = first ?: last;
	name->file = *script ? xformat("%s", script) : NULL;
	column_text = first && last > MAX_PLAIN_COLUMN ? xformat(":%u", last) : NULL;
	name->function = xformat("%s (%s:%u%s)", *text ? text : "<anonymous>", short_script(script),
				 name->line, column_text ?: "");
	return true;
}

/* A lambda's class and its like end in numbers that differ from run to run. */
char *jit_name_of_java(const char *holder, const char *method)
{
	auto_free char *text = xformat("%s", holder);
	char *lambda = strstr(text, "$$Lambda");
	char *hidden = strstr(text, "+0x") ?: strstr(text, "/0x");

	if (lambda)
		lambda[strlen("$$Lambda")] = 0;
	else if (hidden)
		*hidden = 0;
	for (char *slash = text; (slash = strchr(slash, '/'));)
		*slash = '.';
	return xformat("%s.%s", text, method);
}

/* "TYPE CLASS.METHOD(TYPE, TYPE)" */
static bool parse_java(struct jit_name *name, const char *listed)
{
	const char *start = strchr(listed, ' '), *end = strchr(listed, '(');
	auto_free char *text = NULL;
	char *dot;

	if (!start || !end || end < start || listed[strlen(listed) - 1] != ')' ||
	    strchr(listed, ':'))
		return false;
	text = xstrndup_text(start + 1, end - start - 1);
	dot = strrchr(text, '.');
	if (!dot || strchr(text, ' '))
		return false;
	*dot = 0;
	name->function = jit_name_of_java(text, dot + 1);
	return true;
}

void jit_name_init(struct jit_name *name, const char *listed)
{
	*name = (struct jit_name){};
	if (!parse_v8(name, listed) && !parse_java(name, listed))
		name->function = xformat("%s", listed);
}

/* A spoiled name is taken for the function's own file if all that is left of it agrees. */
void jit_name_set_line(struct jit_name *name, const char *file, u32 line)
{
	size_t length = strlen(file), kept = length - MIN(length, JIT_SPOILED_BYTES);
	size_t own = name->file ? strlen(name->file) : 0;

	if (*file != JIT_SPOILED) {
		free(name->file);
		name->file = xformat("%s", after(file, FILE_URL) ?: file);
		name->line = line;
	} else if (own && (length == own || length == own + strlen(FILE_URL)) &&
		   !strcmp(file + length - kept, name->file + own - kept)) {
		name->line = line;
	}
}

void jit_name_deinit(struct jit_name *name)
{
	free(name->function);
	free(name->file);
}
