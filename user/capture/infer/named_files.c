// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "capture/infer/depfile.h"
#include "capture/infer/local_file.h"
#include "capture/infer/named_files.h"
#include "capture/infer/response_files.h"
#include "capture/infer/shell_text.h"
#include "util/file.h"

#define MAX_DEPTH 8 /* of shells and subshells inside one another */
#define MAX_LIBRARY_LOOKUPS 1024

struct scan {
	named_file_vec *files;
	struct launch launch; /* its folder follows a shell's cd */
	u32 depth;
	word_list words;
	enum tool tool;
};

static void scan_command(struct scan scan, char *const *words, size_t count);

static void add(const struct scan *scan, const char *word, u32 role)
{
	bool fits = *word && strlen(word) < PATH_MAX && scan->files->count < MAX_NAMED_FILES;
	struct named_file file = { fits ? path_join(scan->launch.folder, word) : NULL, .role = role,
				   .since = scan->launch.time };

	if (!file.path)
		return;
	if (role & NAMED_DEPFILE && scan->launch.folder)
		file.folder = xformat("%s", scan->launch.folder);
	*vec_push(scan->files) = file;
}

/* It frees @word. */
static void add_made(const struct scan *scan, char *word, u32 role)
{
	add(scan, word, role);
	free(word);
}

static bool has_word(const struct scan *scan, const char *list)
{
	vec_for_each(word, &scan->words)
		if (word_is_in(list, *word))
			return true;
	return false;
}

/* The value if word @i is @option, as in "-o x", "-ox", "--out x" or "--out=x". Otherwise NULL. */
static const char *value_at(const struct scan *scan, size_t i, const char *option)
{
	const char *rest = word_after(scan->words.at[i], option);

	if (!rest)
		return NULL;
	if (!*rest)
		return i + 1 < scan->words.count ? scan->words.at[i + 1] : NULL;
	if (*rest == '=')
		return rest + 1;
	return option[1] == '-' ? NULL : rest;
}

static const char *last_value(const struct scan *scan, const char *option)
{
	const char *value = NULL;

	for (size_t i = 1; i < scan->words.count; i++)
		value = value_at(scan, i, option) ?: value;
	return value;
}

static bool add_if_there(const struct scan *scan, const char *folder, const char *name,
			 const char *ending)
{
	auto_free char *word = *name == ':' ? xformat("%s/%s", folder, name + 1) :
					      xformat("%s/lib%s%s", folder, name, ending);
	auto_free char *path = path_join(scan->launch.folder, word);
	struct local_file file;

	if (!path || !local_file_init(&file, path))
		return false;
	add(scan, file.path, NAMED_INPUT);
	local_file_deinit(&file);
	return true;
}

static void add_libraries(const struct scan *scan)
{
	bool is_static = has_word(scan, "-static");
	VEC(const char *) folders = {};
	u32 lookups = 0;

	for (size_t i = 1; i < scan->words.count; i++)
		if (value_at(scan, i, "-L"))
			*vec_push(&folders) = value_at(scan, i, "-L");
	for (size_t i = 1; folders.count && i < scan->words.count; i++) {
		const char *name = value_at(scan, i, "-l");

		if (word_is_in("-Bstatic -Bdynamic -Wl,-Bstatic -Wl,-Bdynamic", scan->words.at[i]))
			is_static = word_ends_with(scan->words.at[i], "static");
		for (size_t f = 0; name && f < folders.count && lookups++ < MAX_LIBRARY_LOOKUPS;
		     f++)
			if ((!is_static && add_if_there(scan, folders.at[f], name, ".so")) ||
			    add_if_there(scan, folders.at[f], name, ".a"))
				break;
	}
	vec_deinit(&folders);
}

static char *with_ending(const char *path, const char *ending)
{
	const char *dot = strrchr(path_basename(path), '.') ?: path + strlen(path);

	return xformat("%.*s%s", (int)(dot - path), path, ending);
}

/* What cc writes without being told a name. */
static void add_implied_outputs(const struct scan *scan)
{
	bool has_depfile = has_word(scan, "-MD -MMD") && !last_value(scan, "-MF");
	const char *output = last_value(scan, "-o");
	bool compiles = has_word(scan, "-c");

	if (output && has_depfile)
		add_made(scan, with_ending(output, ".d"), NAMED_OUTPUT | NAMED_DEPFILE);
	for (size_t i = 1; !output && compiles && i < scan->words.count; i++) {
		const char *name = path_basename(scan->words.at[i]), *dot = strrchr(name, '.');

		if (!dot || !word_is_in(".c .cc .cpp .cxx .C .m .mm .s .S .cu .f .f90", dot))
			continue;
		add_made(scan, with_ending(name, ".o"), NAMED_OUTPUT);
		if (has_depfile)
			add_made(scan, with_ending(name, ".d"), NAMED_OUTPUT | NAMED_DEPFILE);
	}
}

static void add_crate_outputs(const struct scan *scan)
{
	static const char *const endings[] = { "rmeta", "rlib", "so", "a" };
	const char *name = last_value(scan, "--crate-name"), *extra = "";
	const char *folder = last_value(scan, "--out-dir") ?: ".";

	if (!name)
		return;
	for (size_t i = 1; i < scan->words.count; i++)
		extra = word_after(value_at(scan, i, "-C") ?: "", "extra-filename=") ?: extra;
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		add_made(scan, xformat("%s/lib%s%s.%s", folder, name, extra, endings[i]),
			 NAMED_OUTPUT);
	add_made(scan, xformat("%s/%s%s", folder, name, extra), NAMED_OUTPUT);
	add_made(scan, xformat("%s/%s%s.d", folder, name, extra), NAMED_OUTPUT | NAMED_DEPFILE);
}

/* As in --emit=dep-info=a.d,link. */
static void add_emitted(const struct scan *scan, const char *list)
{
	auto_free char *copy = xformat("%s", list);

	for (char *rest = copy, *item; (item = strsep(&rest, ","));)
		if (strchr(item, '='))
			add(scan, strchr(item, '=') + 1,
			    NAMED_OUTPUT | (word_after(item, "dep-info=") ? NAMED_DEPFILE : 0));
}

static void add_imports(const struct scan *scan)
{
	const char *name = last_value(scan, "-importcfg");
	auto_free char *path = name ? path_join(scan->launch.folder, name) : NULL;
	auto_free char *text =
		path ? local_file_read(path, scan->launch.user, scan->launch.time) : NULL;
	word_list archives = {};

	importcfg_parse(text ?: "", &archives);
	vec_for_each(archive, &archives)
		add(scan, *archive, NAMED_INPUT | NAMED_LISTED);
	words_deinit(&archives);
}

/* As in -Wl,-T,link.ld or -Wp,-MD,a.d. */
static void add_passed_on(const struct scan *scan, const char *list)
{
	auto_free char *copy = xformat("%s", list);
	const char *before = "";

	for (char *rest = copy, *item; (item = strsep(&rest, ",")); before = item) {
		if (word_is_in("-MD -MMD -MF", before))
			add(scan, item, NAMED_OUTPUT | NAMED_DEPFILE);
		else if (strchr(item, '='))
			add(scan, strchr(item, '=') + 1, 0);
		else if (*item != '-' && !word_is_in("-soname -h -rpath -z", before))
			add(scan, item, 0);
	}
}

static bool is_build_tool(enum tool tool)
{
	return tool >= TOOL_COMPILER && tool <= TOOL_JAVAC;
}

static u32 role_of_operand(const struct scan *scan)
{
	if (scan->tool == TOOL_WRITER)
		return NAMED_OUTPUT;
	return scan->tool == TOOL_READER || scan->tool == TOOL_COPIER ? NAMED_INPUT : 0;
}

/* Returns whether the next word is its value, and has been dealt with. */
static bool scan_option(const struct scan *scan, size_t i)
{
	static const char not_files[] =
		"-MT -MQ -I -L -l -D -U -x -isystem -iquote -dumpbase "
		"-dumpdir -dumpbase-ext -main-file-name -soname -rpath "
		"-p -buildid -trimpath -importcfg --crate-name --out-dir --cfg";
	const char *word = scan->words.at[i], *equals = strchr(word, '=');
	const char *output = value_at(scan, i, "--output") ?: value_at(scan, i, "-o");
	const char *depfile = value_at(scan, i, "-MF") ?: value_at(scan, i, "-dependency-file");
	const char *next = i + 1 < scan->words.count ? scan->words.at[i + 1] : NULL;

	if (scan->tool == TOOL_PASS && word_is_in("-MD -MMD", word))
		depfile = next;
	if (scan->tool == TOOL_READER)
		output = NULL;
	if (output || depfile) {
		add(scan, output ?: depfile, NAMED_OUTPUT | (depfile ? NAMED_DEPFILE : 0));
		return (output ?: depfile) == next;
	}
	if (scan->tool == TOOL_RUSTC && value_at(scan, i, "--emit")) {
		add_emitted(scan, value_at(scan, i, "--emit"));
		return !equals;
	}
	if (word[1] == 'W' && word[2] && word[3] == ',')
		add_passed_on(scan, word + 4);
	else if (equals && (word[1] == '-' || strpbrk(equals, "./")) &&
		 !(is_build_tool(scan->tool) && word[1] == 'D'))
		add(scan, equals + 1, role_of_operand(scan) & NAMED_INPUT);
	if (scan->tool == TOOL_WRITER)
		return word_is_in("-r -d -t", word);
	return is_build_tool(scan->tool) && word_is_in(not_files, word);
}

static void scan_words(const struct scan *scan, size_t end)
{
	bool wants_archive = scan->tool == TOOL_ARCHIVER;

	for (size_t i = 1; i < end; i++) {
		const char *word = scan->words.at[i], *equals = strchr(word, '=');

		if (*word == '-') {
			i += scan_option(scan, i);
		} else if (wants_archive && word_ends_with(word, ".a")) {
			add(scan, word, NAMED_INPUT | NAMED_OUTPUT);
			wants_archive = false;
		} else {
			add(scan, word, role_of_operand(scan));
			if (equals)
				add(scan, equals + 1, role_of_operand(scan));
		}
	}
}

static void scan_copy(const struct scan *scan)
{
	const char *target = scan->words.at[scan->words.count - 1];
	auto_free char *path = *target ? path_join(scan->launch.folder, target) : NULL;

	scan_words(scan, scan->words.count - 1);
	if (last_value(scan, "-t")) {
		add(scan, target, NAMED_INPUT);
	} else if (path && local_folder_exists(path)) {
		for (size_t i = 1; i + 1 < scan->words.count; i++)
			add_made(scan, xformat("%s/%s", path, path_basename(scan->words.at[i])),
				 NAMED_OUTPUT);
	} else {
		add(scan, target, NAMED_OUTPUT);
	}
}

/* The shell's folder was read some time after it started, so it may have made this move already. */
static char *folder_after_cd(const char *folder, const char *target)
{
	auto_free char *ending = xformat("/%s", target);
	char *path = *target ? path_join(folder, target) : NULL;

	if (!path || !folder || !word_ends_with(folder, ending) || local_folder_exists(path))
		return path;
	free(path);
	return xformat("%s", folder);
}

static size_t count_preamble(const word_list *words)
{
	static const char keywords[] = "if then elif else while until do ! { exec command time env";
	size_t count = 0;

	while (count < words->count &&
	       (word_is_in(keywords, words->at[count]) || strchr(words->at[count], '=')))
		count++;
	return count;
}

/* Up to the end of the text, or of the subshell that it is in. */
static void scan_shell_text(struct scan scan, struct shell_text *text)
{
	auto_free char *moved_to = NULL;
	enum shell_token token;
	word_list words = {};

	if (++scan.depth > MAX_DEPTH) {
		text->rest = "";
		return;
	}
	do {
		auto_free char *word = NULL;
		size_t first;

		token = shell_text_next(text, &word);
		if (token == SHELL_WORD)
			*vec_push(&words) = xformat("%s", word);
		else if (token == SHELL_INPUT || token == SHELL_OUTPUT)
			add(&scan, word, token == SHELL_INPUT ? NAMED_INPUT : NAMED_OUTPUT);
		if (token == SHELL_WORD || token == SHELL_INPUT || token == SHELL_OUTPUT)
			continue;
		first = count_preamble(&words);
		if (first < words.count && word_is_in("cd pushd popd", words.at[first])) {
			char *folder =
				folder_after_cd(scan.launch.folder,
						first + 1 < words.count ? words.at[first + 1] : "");

			free(moved_to);
			scan.launch.folder = moved_to = folder;
		} else if (first < words.count) {
			scan_command(scan, words.at + first, words.count - first);
		}
		words_deinit(&words);
		if (token == SHELL_OPEN)
			scan_shell_text(scan, text);
	} while (token != SHELL_DONE && token != SHELL_CLOSE);
}

/* The word after -c, or after a group of options such as -ec. */
static const char *inline_script(const struct scan *scan)
{
	for (size_t i = 1; i + 1 < scan->words.count; i++) {
		const char *word = scan->words.at[i];

		if (*word == '-' && word[1] != '-' && word_ends_with(word, "c"))
			return scan->words.at[i + 1];
		if (*word != '-' && !word_ends_with(scan->words.at[i - 1], "o"))
			break;
	}
	return NULL;
}

static void scan_tool(const struct scan *scan)
{
	const char *script = scan->tool == TOOL_SHELL ? inline_script(scan) : NULL;
	const word_list *words = &scan->words;

	if (script)
		scan_shell_text(*scan, &(struct shell_text){ .rest = script });
	else if (scan->tool == TOOL_CMAKE && words->count > 2 && !strcmp(words->at[1], "-E"))
		scan_command(*scan, words->at + 2, words->count - 2);
	else if (scan->tool == TOOL_COPIER && words->count > 2)
		scan_copy(scan);
	else if (scan->tool != TOOL_NO_FILES)
		scan_words(scan, words->count);
	if (scan->tool == TOOL_COMPILER)
		add_implied_outputs(scan);
	if (scan->tool == TOOL_COMPILER || scan->tool == TOOL_PASS)
		add_libraries(scan);
	if (scan->tool == TOOL_RUSTC)
		add_crate_outputs(scan);
	if (scan->tool == TOOL_GO)
		add_imports(scan);
}

static void scan_command(struct scan scan, char *const *words, size_t count)
{
	if (!count || ++scan.depth > MAX_DEPTH)
		return;
	scan.words = (word_list){};
	scan.tool = tool_of(*words);
	for (size_t i = 0; i < count; i++) {
		*vec_push(&scan.words) = xformat("%s", words[i]);
		if (*words[i] == '@')
			add(&scan, words[i] + 1, NAMED_INPUT);
	}
	if (strchr(*words, '/'))
		add(&scan, *words, NAMED_INPUT | NAMED_LISTED);
	response_files_expand(&scan.words, scan.launch);
	scan_tool(&scan);
	words_deinit(&scan.words);
}

void named_files_add(named_file_vec *files, const word_list *words, struct launch launch)
{
	scan_command((struct scan){ .files = files, .launch = launch }, words->at, words->count);
}

void named_files_deinit(named_file_vec *files)
{
	vec_for_each(file, files) {
		free(file->path);
		free(file->folder);
	}
	vec_deinit(files);
}
