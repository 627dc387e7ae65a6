// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "capture/probes/command_files.h"
#include "util/file.h"
#include "util/program.h"

#define MAX_WORDS 64
#define MAX_FILES 512
#define MAX_SCRIPT_LINE 256
#define SHELL_SEPARATORS " \t\n;&|()<>'\"`"

struct library_search {
	code_file_vec *files;
	char *cache; /* what ldconfig -p prints, once it is needed */
};

/* Takes over @file, and returns whether it is one. */
static bool add_file(code_file_vec *files, struct code_file *file)
{
	bool known = !file || files->count >= MAX_FILES;

	vec_for_each(other, files)
		known = known || code_file_is(*other, &file->status);
	if (known)
		code_file_destroy(file);
	else
		*vec_push(files) = file;
	return file;
}

static bool add_program(code_file_vec *files, const char *word)
{
	auto_free char *path = program_find(word);

	return path && add_file(files, code_file_open(path, 0));
}

static void add_words(code_file_vec *files, const char *text, size_t *budget)
{
	auto_free char *copy = xformat("%s", text);

	for (char *rest = copy, *word; *budget && (word = strsep(&rest, SHELL_SEPARATORS));) {
		if (!*word || *word == '-')
			continue;
		add_program(files, word);
		--*budget;
	}
}

static void add_interpreter(code_file_vec *files, const char *script, size_t *budget)
{
	auto_free char *path = program_find(script);
	auto_close int handle = path ? open(path, O_PATH | O_CLOEXEC) : -1;
	auto_close int fd = handle < 0 ? -1 : file_reopen_regular(handle);
	char line[MAX_SCRIPT_LINE] = {};

	if (fd < 0 || read(fd, line, sizeof(line) - 1) < 2 || strncmp(line, "#!", 2) != 0)
		return;
	*strchrnul(line, '\n') = 0;
	add_words(files, line + 2, budget);
}

bool command_files_add_programs(code_file_vec *files, char *const *command)
{
	bool is_program = add_program(files, *command);
	size_t budget = MAX_WORDS;

	if (!is_program)
		add_interpreter(files, *command, &budget);
	else if (!code_file_may_load_code(*files->at))
		return true;
	while (*++command)
		add_words(files, *command, &budget);
	return is_program;
}

/* @folders has colons between them, and may be NULL. $ORIGIN stands for the folder of @user. */
static bool add_from_folders(code_file_vec *files, const char *folders, const char *user,
			     const char *name)
{
	auto_free char *copy = folders ? xformat("%s", folders) : NULL;

	for (char *rest = copy, *folder; (folder = strsep(&rest, ":"));) {
		size_t origin = !strncmp(folder, "$ORIGIN", 7)	 ? 7 :
				!strncmp(folder, "${ORIGIN}", 9) ? 9 :
								   0;
		auto_free char *path =
			xformat("%.*s%s/%s", origin ? (int)(path_basename(user) - user) : 0, user,
				*folder ? folder + origin : ".", name);

		if (add_file(files, code_file_open(path, 0)))
			return true;
	}
	return false;
}

/* A line is "\tNAME (FLAGS) => PATH". */
static bool add_from_cache(struct library_search *search, const char *name)
{
	auto_free char *start = xformat("\t%s (", name);

	if (!search->cache)
		search->cache =
			program_output((char *[]){ "ldconfig", "-p", NULL }) ?: xformat("\n");
	for (const char *at = search->cache;
	     (at = strstr(at, start)) && (at = strstr(at, " => "));) {
		auto_free char *path = xstrndup_text(at + 4, strcspn(at + 4, "\n"));

		if (add_file(search->files, code_file_open(path, 0)))
			return true;
	}
	return false;
}

/* @user may be NULL. */
static bool add_library(struct library_search *search, const struct code_file *user,
			const char *name)
{
	code_file_vec *files = search->files;
	const struct code_file *program = files->count ? *files->at : user;
	const char *run_path = user ? code_file_dynamic_text(user, DT_RUNPATH, 0) : NULL;

	if (strchr(name, '/'))
		return add_file(files, code_file_open(name, 0));
	if (user && !run_path &&
	    (add_from_folders(files, code_file_dynamic_text(user, DT_RPATH, 0), user->path, name) ||
	     add_from_folders(files, code_file_dynamic_text(program, DT_RPATH, 0), program->path,
			      name)))
		return true;
	return add_from_folders(files, getenv("LD_LIBRARY_PATH"), "", name) ||
	       add_from_folders(files, run_path, user ? user->path : "", name) ||
	       add_from_cache(search, name) ||
	       add_from_folders(files, "/lib64:/usr/lib64:/lib:/usr/lib", "", name);
}

void command_files_add_libraries(code_file_vec *files)
{
	auto_free char *preloaded = xformat("%s", getenv("LD_PRELOAD") ?: "");
	struct library_search search = { .files = files };
	struct interner seen = {};

	for (char *rest = preloaded, *name; (name = strsep(&rest, ": "));)
		if (*name)
			add_library(&search, NULL, name);
	for (size_t i = 0; i < files->count; i++) {
		const struct code_file *user = files->at[i];
		const char *name;
		bool added;

		for (u32 n = 0;
		     n < MAX_FILES && (name = code_file_dynamic_text(user, DT_NEEDED, n)); n++) {
			interner_add(&seen, name, strlen(name), &added);
			if (added)
				add_library(&search, user, name);
		}
	}
	interner_deinit(&seen);
	free(search.cache);
}

struct code_file *command_files_find(const struct code_file *user, const char *name)
{
	code_file_vec files = {};
	struct library_search search = { .files = &files };
	struct code_file *file;

	if (!add_library(&search, user, name) && !add_file(&files, code_file_open(name, 0)))
		add_program(&files, name);
	file = files.count ? *files.at : NULL;
	vec_deinit(&files);
	free(search.cache);
	return file;
}
