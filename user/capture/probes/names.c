// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdint.h>
#include <wplat/uapi.h>

#include "capture/probes/names.h"
#include "util/demangle.h"
#include "util/file.h"
#include "util/text.h"

#define MAX_LISTED 8
#define MAX_TYPOS 3

/* Best first. */
enum match {
	MATCH_SYMBOL,
	MATCH_WHOLE,
	MATCH_WITHOUT_TYPES, /* those of a template, in <> or in Go's [] */
	MATCH_END,
	MATCH_NONE,
};

void list_append(char **list, const char *separator, const char *item)
{
	auto_free char *before = *list;

	*list = xformat("%s%s%s", before ?: "", before ? separator : "", item);
}

/* Drops the spaces and, with @types, all in <> and []. The caller frees it. */
static char *simplify(const char *name, bool types)
{
	char *simple = xformat("%s", name), *to = simple;
	int depth = 0;

	types &= !strstr(name, "operator");
	for (const char *at = name; *at; at++) {
		/* Rust's "<Type as Trait>::method" has no types to drop at its start. */
		if (types && (*at == '[' || (*at == '<' && at > name)))
			depth++;
		else if (depth && (*at == ']' || *at == '>'))
			depth--;
		else if (!depth && *at != ' ')
			*to++ = *at;
	}
	*to = 0;
	return simple;
}

static bool is_word_character(char character)
{
	return isalnum((u8)character) || character == '_';
}

/* Where its list of parameters begins, or else its end. Go's "(*T)." is no such list. */
static size_t length_before_parameters(const char *name)
{
	const char *close = strrchr(name, ')');
	int depth = 0;

	if (!close || strpbrk(close, ".:>"))
		return strlen(name);
	for (const char *at = close; at > name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth)
			return at - name;
	}
	return strlen(name);
}

char *name_last_word(const char *typed)
{
	auto_free char *bare = xstrndup_text(typed, length_before_parameters(typed));
	auto_free char *simple = simplify(bare, true);
	size_t end = strlen(simple), start = end;

	while (start && is_word_character(simple[start - 1]))
		start--;
	return xstrndup_text(simple + start, strstr(typed, "operator") ? 0 : end - start);
}

static bool ends_in(const char *name, const char *end)
{
	size_t length = strlen(name), before = length - strlen(end);

	return length > strlen(end) && !strcmp(name + before, end) &&
	       strchr(":./", name[before - 1]);
}

/* Demangled, and with its parameters only if @typed has some. The caller frees it. */
static char *shown_as(const char *typed, const char *symbol)
{
	auto_free char *base = xstrndup_text(symbol, symbol_base_length(symbol));

	return typed[length_before_parameters(typed)] ? demangle_with_parameters(base) :
							demangle(base);
}

static enum match match_of(const char *typed, const char *symbol)
{
	auto_free char *base = xstrndup_text(symbol, symbol_base_length(symbol));
	auto_free char *name = NULL, *wanted = NULL, *whole = NULL, *plain = NULL;

	if (!strcmp(typed, base) || !strcmp(typed, symbol))
		return MATCH_SYMBOL;
	name = shown_as(typed, symbol);
	wanted = simplify(typed, false);
	whole = simplify(name, false);
	if (!strcmp(wanted, whole))
		return MATCH_WHOLE;
	plain = simplify(name, true);
	if (!strcmp(wanted, plain))
		return MATCH_WITHOUT_TYPES;
	return ends_in(whole, wanted) || ends_in(plain, wanted) ? MATCH_END : MATCH_NONE;
}

bool name_matches(const char *typed, const char *name)
{
	return match_of(typed, name) != MATCH_NONE;
}

static char *full_name(const struct named_function *symbol)
{
	auto_free char *base = xstrndup_text(symbol->name, symbol_base_length(symbol->name));

	return demangle_with_parameters(base);
}

/* Two static functions may share a name. A function's versions and clones are one function. */
static bool has_namesake(const named_function_vec *found, const struct named_function *symbol)
{
	for (const struct named_function *other = found->at; other < symbol; other++)
		if ((symbol->local || other->local) && !strcmp(symbol->name, other->name))
			return true;
	return false;
}

/* The instances of a generic function are one function in Go, as Rust's names make them. */
static char *identity_of(const struct named_function *symbol, bool go)
{
	return go ? simplify(symbol->name, true) : full_name(symbol);
}

static bool differ(const named_function_vec *found)
{
	bool go = found->at->go;
	auto_free char *first = identity_of(found->at, go);

	vec_for_each(symbol, found) {
		auto_free char *name = identity_of(symbol, go);

		if (strcmp(name, first) != 0 || (!go && has_namesake(found, symbol)))
			return true;
	}
	return false;
}

static char *describe(struct code_file *file, const struct named_function *symbol)
{
	auto_free char *name = full_name(symbol);
	source_place_vec places = {};
	char *text;

	binary_places(file->binary, symbol->start, &places);
	text = places.at->file ? xformat("0x%llx  %s  (%s:%u)", symbol->start, name,
					 places.at->file, places.at->line) :
				 xformat("0x%llx  %s", symbol->start, name);
	vec_deinit(&places);
	return text;
}

static struct error *refuse_ambiguous(struct code_file *file, const char *typed,
				      const named_function_vec *found)
{
	auto_free char *list = NULL;

	for (size_t i = 0; i < MIN(found->count, MAX_LISTED); i++) {
		auto_free char *line = describe(file, &found->at[i]);

		list_append(&list, "\n  ", line);
	}
	return error_remedy(error_create("'%s' is ambiguous: it names %zu functions in %s", typed,
					 found->count, file->path),
			    "give one by its full name, or as FILE:ADDRESS:\n  %s%s", list,
			    found->count > MAX_LISTED ? "\n  ..." : "");
}

static void add_once(named_function_vec *found, const struct named_function *symbol)
{
	vec_for_each(known, found)
		if (known->start == symbol->start)
			return;
	*vec_push(found) = *symbol;
}

/* An address is good only if a symbol or an unwind table says that a function starts there. */
static void find_address(struct code_file *file, const char *typed, named_function_vec *found)
{
	char *end;
	u64 address = strtoull(typed, &end, 16);
	const struct function *function = *end ? NULL : binary_extent(file->binary, address);

	if (!function || function->start != address)
		return;
	vec_for_each(symbol, &file->symbols)
		if (symbol->start == address)
			add_once(found, symbol);
	add_once(found, &(struct named_function){ .name = "", .start = address });
}

struct error *names_find(struct code_file *file, const char *typed, bool loosely,
			 named_function_vec *found)
{
	auto_free char *word = name_last_word(typed);
	enum match best = loosely ? MATCH_END : MATCH_WITHOUT_TYPES;

	if (!code_file_load(file))
		return NULL;
	if (!strncmp(typed, "0x", 2)) {
		find_address(file, typed, found);
		return NULL;
	}
	vec_for_each(symbol, &file->symbols) {
		enum match match =
			strstr(symbol->name, word) ? match_of(typed, symbol->name) : MATCH_NONE;

		if (match > best || (!symbol->go && symbol_has_suffix(symbol->name, "cold")))
			continue;
		if (match < best)
			found->count = 0;
		best = match;
		if (found->count < WPLAT_MAX_PROBES)
			add_once(found, symbol);
	}
	return found->count && differ(found) ? refuse_ambiguous(file, typed, found) : NULL;
}

/* A name that only contains the typed one comes after those with a typing mistake. */
static size_t distance_between(const char *typed, const char *name)
{
	size_t length = strlen(typed), other = strlen(name);
	size_t allowed = MIN(MAX_TYPOS, (length + 1) / 3), distance = SIZE_MAX;

	if (MAX(length, other) - MIN(length, other) <= allowed)
		distance = text_distance(typed, name);
	if (distance <= allowed)
		return distance;
	if ((length > 2 && strcasestr(name, typed)) ||
	    (other > length / 2 && strcasestr(typed, name)))
		return MAX_TYPOS + MAX(length, other) - MIN(length, other);
	return SIZE_MAX;
}

void candidates_add(struct candidates *candidates, const char *shown, size_t distance)
{
	size_t place = 0;

	if (distance == SIZE_MAX)
		return;
	for (size_t i = 0; i < candidates->count; i++) {
		if (!strcmp(candidates->at[i].name, shown))
			return;
		place += candidates->at[i].distance <= distance;
	}
	if (place == MAX_CANDIDATES)
		return;
	if (candidates->count == MAX_CANDIDATES)
		free(candidates->at[--candidates->count].name);
	memmove(candidates->at + place + 1, candidates->at + place,
		(candidates->count++ - place) * sizeof(*candidates->at));
	candidates->at[place] = (struct candidate){ xformat("%s", shown), distance };
}

void candidates_offer(struct candidates *candidates, const char *typed, const char *name,
		      const char *shown)
{
	candidates_add(candidates, shown, distance_between(typed, name));
}

/* Demangling is slow, and a mistake seldom spoils both ends of a word. */
static bool may_be_near(const char *symbol, const char *word)
{
	size_t length = strlen(word), part = MIN(length / 2, 3);

	return *symbol != '_' || memmem(symbol, strlen(symbol), word, part) ||
	       strstr(symbol, word + length - part);
}

static void offer_function(struct candidates *candidates, const char *typed, const char *wanted,
			   const char *symbol, const char *file)
{
	auto_free char *name = shown_as(typed, symbol);
	auto_free char *word = name_last_word(name), *shown = NULL;

	if (!file) {
		candidates_offer(candidates, *wanted ? wanted : typed, *wanted ? word : name, name);
	} else if (distance_between(wanted, word) < MAX_TYPOS) {
		shown = xformat("%s:%s", path_basename(file), name);
		candidates_offer(candidates, wanted, word, shown);
	}
}

void candidates_offer_functions(struct candidates *candidates, struct code_file *file,
				const char *typed, bool with_file)
{
	auto_free char *wanted = name_last_word(typed);

	vec_for_each(symbol, &file->symbols)
		if (!(with_file && symbol->local) && may_be_near(symbol->name, wanted))
			offer_function(candidates, typed, wanted, symbol->name,
				       with_file ? file->path : NULL);
}

char *candidates_join(const struct candidates *candidates)
{
	char *list = NULL;

	for (size_t i = 0; i < candidates->count; i++)
		list_append(&list, ", ", candidates->at[i].name);
	return list;
}

void candidates_deinit(struct candidates *candidates)
{
	while (candidates->count)
		free(candidates->at[--candidates->count].name);
}
