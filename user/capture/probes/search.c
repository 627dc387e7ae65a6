// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/probes/inlined.h"
#include "capture/probes/search.h"
#include "symbols/kernel.h"
#include "util/file.h"
#include "util/path_walk.h"

/* Demangling every name of a larger file, only to offer candidates, would hold up the rest. */
#define MAX_QUICK_SYMBOLS 20000
/* For finding where a missing function was inlined, in each program. */
#define PATIENT_NS (2 * NS_PER_S)
#define HURRIED_NS (20 * NS_PER_MS)

/* "libssl" and "libssl.so.3" both name libssl.so.3.0.1. */
static bool has_name(const char *name, const char *wanted)
{
	size_t length = strlen(wanted);

	return name && !strncmp(name, wanted, length) &&
	       (!name[length] || !strncmp(name + length, ".so", 3) ||
		(name[length] == '.' && strstr(wanted, ".so")));
}

static bool is_at(const struct code_file *file, u32 pid, const char *path)
{
	auto_free char *real = pid ? NULL : realpath(path, NULL);
	auto_close int handle = path_walk(pid, real ?: path, NULL);
	struct stat status;

	return !fstat(handle, &status) && code_file_is(file, &status);
}

static bool is_named(const struct code_file *file, const char *wanted)
{
	if (!strchr(wanted, '/'))
		return has_name(path_basename(file->path), wanted) ||
		       has_name(code_file_dynamic_text(file, DT_SONAME, 0), wanted);
	return !strcmp(file->path, wanted) || is_at(file, 0, wanted) ||
	       (file->pid && *wanted == '/' && is_at(file, file->pid, wanted));
}

bool point_search_wants(const struct point_search *search, const struct code_file *file)
{
	const struct point *point = search->point;

	if (point->kind == POINT_KERNEL)
		return false;
	if (point->file)
		return code_file_is(file, &search->named) || is_named(file, point->file);
	if (point->kind == POINT_USDT)
		return true;
	/* An address means nothing in any other file than the one that it was read from. */
	if (!strncmp(point->name, "0x", 2))
		return file->program && !search->saw_file;
	return file->program || !search->in_program;
}

static void note_miss(struct point_search *search, struct code_file *file, bool hurried)
{
	const struct point *point = search->point;
	bool likely = file->program || point->file;

	if (search->nr_files || point->kind != POINT_FUNCTION || !file->binary)
		return;
	search->saw_stripped |= likely && file->binary->stripped && !file->go;
	if (file->symbols.count <= MAX_QUICK_SYMBOLS || (likely && !hurried))
		candidates_offer_functions(&search->candidates, file, point->name, !likely);
	/* A header may wrap a library's function in an inline one of the same name. */
	if (!likely || search->inlined_into || code_file_imports(file, point->name))
		return;
	search->inlined_into =
		inlined_into(file, point->name, 0, hurried ? HURRIED_NS : PATIENT_NS);
	search->in_program |= file->program && search->inlined_into && !hurried;
}

struct error *point_search_file(struct point_search *search, struct code_file *file, bool hurried,
				struct sites *sites)
{
	const struct point *point = search->point;
	struct error *error = point->kind == POINT_USDT ?
				      sites_of_usdt(sites, file, point, &search->candidates) :
				      sites_of_function(sites, file, point,
							hurried ? HURRIED_NS : PATIENT_NS / 10);

	search->saw_file = true;
	search->refused |= !!error;
	search->in_program |= file->program && (error || sites->probes.count);
	if (!error && !sites->probes.count)
		note_miss(search, file, hurried);
	return error;
}

struct error *point_search_explain_kernel(struct point_search *search, struct error *refusal)
{
	auto_free char *nearest = NULL;
	struct kernel_symbols kernel;

	kernel_symbols_init(&kernel, NULL);
	vec_for_each(function, &kernel.table.functions) {
		const char *name = function_name(&kernel.table, function);

		if (strncmp(name, "__pfx_", strlen("__pfx_")) != 0)
			candidates_offer(&search->candidates, search->point->name, name, name);
	}
	kernel_symbols_deinit(&kernel);
	nearest = candidates_join(&search->candidates);
	if (!nearest || !search->candidates.at->distance)
		return refusal;
	return error_remedy(refusal, "the nearest are: %s", nearest);
}

struct error *point_search_explain(const struct point_search *search)
{
	const struct point *point = search->point;
	auto_free char *nearest = candidates_join(&search->candidates), *remedy = NULL;
	auto_free char *line = nearest ? xformat("the nearest are: %s", nearest) : NULL;

	if (point->file && !search->saw_file && strchr(point->file, '/') &&
	    !access(point->file, F_OK))
		return error_remedy(
			error_create(
				"cannot read %s as a 64-bit program or library for this machine",
				point->file),
			"give the file that has the code, such as a script's interpreter");
	if (point->file && !search->saw_file)
		return error_remedy(
			error_create("found no program or library '%s' in the target", point->file),
			"give its path, or its name as /proc/PID/maps has it");
	if (search->inlined_into)
		return error_remedy(
			error_create("'%s' was inlined, and has no code of its own", point->name),
			"probe a function that it is in: %s\nor mark it noinline, and build again",
			search->inlined_into);
	if (line)
		list_append(&remedy, "\n", line);
	if (point->kind == POINT_USDT)
		list_append(&remedy, "\n", "to list a file's probes, run: readelf -n FILE");
	else if (search->saw_stripped)
		list_append(&remedy, "\n",
			    "a stripped program has few names: install its debug symbols");
	else if (!line)
		list_append(
			&remedy, "\n",
			"to see the functions' names, record without --span and run: wplat report -s dso,sym");
	if (!point->file)
		list_append(
			&remedy, "\n",
			point->kind == POINT_USDT ?
				"for a file that is loaded later, write usdt:PATH:PROVIDER:NAME" :
				"for a file that is loaded later, write PATH:NAME");
	return error_remedy(error_create("found no %s '%s' in %s",
					 point->kind == POINT_USDT ? "probe" : "function",
					 point->kind == POINT_USDT ? point->text : point->name,
					 point->file ?: "the target"),
			    "%s", remedy);
}

void point_search_deinit(struct point_search *search)
{
	candidates_deinit(&search->candidates);
	free(search->inlined_into);
}
