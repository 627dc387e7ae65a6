// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/script_names.h"
#include "util/file.h"

#define MAX_FOLDERS 16

/* Takes in one more folder. */
static const char *widen(const char *path, const char *end)
{
	const char *slash = end > path + 1 ? memrchr(path, '/', end - path - 1) : NULL;

	return slash ? slash + 1 : path;
}

/* These names of files say nothing without their package's. */
static const char *shortest_end(const char *path)
{
	const char *end = path_basename(path);

	return !strcmp(end, "__init__.py") || !strcmp(end, "__main__.py") ? widen(path, end) : end;
}

static char *spell(const struct recording *rec, const struct symbol *symbol, const char *end)
{
	return xformat("%s (%s)", recording_string(rec, symbol->name), end);
}

static void add(struct script_names *names, const struct recording *rec,
		const struct symbol *symbol)
{
	u32 path_id = rec->dsos.at[symbol->dso].path;
	const char *path = recording_string(rec, path_id), *end = shortest_end(path);

	for (int i = 0; i < MAX_FOLDERS; i++, end = widen(path, end)) {
		auto_free char *name = spell(rec, symbol, end);
		bool added;
		u32 id = interner_add(&names->names, name, strlen(name), &added);

		if (added)
			*vec_push(&names->paths) = path_id;
		else if (names->paths.at[id] != path_id)
			names->paths.at[id] = 0;
		if (end == path)
			return;
	}
}

char *script_names_get(struct script_names *names, const struct recording *rec,
		       const struct symbol *symbol)
{
	const char *path = recording_string(rec, rec->dsos.at[symbol->dso].path);
	const char *end = shortest_end(path);

	if (*recording_string(rec, symbol->name) == '[')
		return xformat("%s", recording_string(rec, symbol->name));
	if (!names->paths.count)
		vec_for_each(each, &rec->symbols)
			if (rec->dsos.at[each->dso].flags & DSO_INTERPRETED)
				add(names, rec, each);
	for (int i = 0; i < MAX_FOLDERS && end != path; i++, end = widen(path, end)) {
		char *name = spell(rec, symbol, end);

		if (names->paths.at[interner_add_text(&names->names, name)])
			return name;
		free(name);
	}
	return spell(rec, symbol, path);
}

void script_names_deinit(struct script_names *names)
{
	interner_deinit(&names->names);
	vec_deinit(&names->paths);
}

size_t script_name_length(const char *shown)
{
	size_t length = strcspn(shown, " ");

	return length && shown[length] && shown[length + 1] == '(' &&
			       shown[strlen(shown) - 1] == ')' ?
		       length :
		       0;
}
