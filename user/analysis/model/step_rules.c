// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "analysis/model/step_rules.h"
#include "util/file.h"
#include "util/path.h"

#define MAX_SHORT_BYTES 60
#define MAX_WRAPPERS 8

const char *const step_kind_names[NR_STEP_KINDS] = {
	"other", "compile", "link", "archive", "crate", "package", "script", "shell", "driver",
};

/* In this file, a list is words with a space between each two. */
static const char source_endings[] =
	"c cc cp cpp cxx c++ C CPP i ii m mm s S sx asm h hh hpp hxx cppm ixx cu f F f90 F90 f95 "
	"f03 f08 d adb ads go java kt scala swift zig";
static const char compiler_options_with_values[] =
	"-o -x -I -L -D -U -T -MF -MT -MQ -include -imacros -isystem -iquote -idirafter -Xclang "
	"-Xlinker -dumpbase -dumpbase-ext -dumpdir -auxbase -auxbase-strip -main-file-name "
	"-dependency-file -include-pch -MD -MMD";

/* It looks for the word's last letter, since all options have the same first one. */
static bool list_has(const char *list, const char *word, size_t length)
{
	for (const char *last = list; length && (last = strchr(last, word[length - 1])); last++) {
		size_t end = last + 1 - list;

		if ((!list[end] || list[end] == ' ') &&
		    (end == length || (end > length && list[end - length - 1] == ' ')) &&
		    !memcmp(list + end - length, word, length))
			return !memchr(word, ' ', length);
	}
	return false;
}

static bool is_one_of(const char *list, const char *word)
{
	return list_has(list, word, strlen(word));
}

static bool has_ending(const char *list, const char *word)
{
	const char *dot = *word == '-' ? NULL : strrchr(word, '.');

	return dot && is_one_of(list, dot + 1);
}

static u64 letter_bit(char letter)
{
	return 1ULL << (letter & 63);
}

/* A compiler has many words, and most can be told from these by the letter after the dash. */
static bool has_option(const struct command *command, const char *list)
{
	u64 letters = 0;

	for (const char *option = list; option; option = strchr(option, ' ')) {
		option += *option == ' ';
		letters |= letter_bit(option[1]);
	}
	for (const char *const *word = command->words + 1; *word; word++)
		if (**word && letters & letter_bit((*word)[1]) && is_one_of(list, *word))
			return true;
	return false;
}

/* As in -o app, -oapp, --output app or --output=app. The last one counts. */
static const char *value_of(const struct command *command, const char *option)
{
	size_t length = strlen(option);
	const char *value = NULL;

	for (const char *const *word = command->words + 1; *word; word++) {
		if (strncmp(*word, option, length) != 0)
			continue;
		if (!(*word)[length])
			value = word[1];
		else if ((*word)[length] == '=')
			value = *word + length + 1;
		else if (!value && !strcmp(option, "-o"))
			value = *word + length;
	}
	return value;
}

static char *shown_path(const struct command *command, const char *path)
{
	auto_free char *resolved = path_resolve(command->folder, path);

	return path_relative(command->base, resolved);
}

static void name_as(struct rule_match *match, enum step_kind kind, const char *subject)
{
	match->kind = kind;
	match->name = xformat("%s %s", step_kind_names[kind], subject);
}

static void name_by_path(struct rule_match *match, enum step_kind kind,
			 const struct command *command, const char *path)
{
	auto_free char *shown = path ? shown_path(command, path) : NULL;

	if (shown)
		name_as(match, kind, shown);
}

static char *shorten(const struct command *command, const char *first, const char *const *rest)
{
	byte_vec line = {};
	size_t end = MAX_SHORT_BYTES - 3;

	bytes_append(&line, first, strlen(first));
	for (; *rest && line.count <= MAX_SHORT_BYTES; rest++) {
		auto_free char *shown = **rest == '/' ? path_relative(command->base, *rest) : NULL;

		*vec_push(&line) = ' ';
		for (const char *at = shown ?: *rest; *at && line.count <= MAX_SHORT_BYTES; at++)
			if (!isspace((u8)*at) || line.at[line.count - 1] != ' ')
				*vec_push(&line) = isspace((u8)*at) ? ' ' : *at;
	}
	if (line.count > MAX_SHORT_BYTES) {
		while (end && (line.at[end] & 0xc0) == 0x80)
			end--;
		line.count = end;
		bytes_append(&line, "...", 3);
	}
	*vec_push(&line) = '\0';
	return (char *)line.at;
}

char *command_shorten(const struct command *command)
{
	return shorten(command, path_basename(*command->words), command->words + 1);
}

/* A compiler's -MD takes no value, and that of its passes does, but never a source file. */
static const char *first_source(const struct command *command, u32 *count)
{
	const char *first = NULL;

	for (const char *const *word = command->words + 1; *word; word++) {
		if (!has_ending(source_endings, *word))
			continue;
		if (is_one_of(compiler_options_with_values, word[-1]) &&
		    (!is_one_of("-MD -MMD", word[-1]) || has_ending("d", *word)))
			continue;
		first = first ?: *word;
		++*count;
	}
	return first;
}

static void name_sources(struct rule_match *match, const struct command *command)
{
	auto_free char *one = NULL;

	name_by_path(match, STEP_COMPILE, command, first_source(command, &match->nr_sources));
	if (match->nr_sources < 2)
		return;
	one = match->name;
	match->name = xformat("%s and %u more", one, match->nr_sources - 1);
}

static void name_link(struct rule_match *match, const struct command *command)
{
	const char *output = value_of(command, "--output") ?: value_of(command, "-o");

	for (const char *const *word = command->words + 1; !output && *word; word++)
		if (has_ending("o a", *word) || has_ending(source_endings, *word))
			output = "a.out";
	name_by_path(match, STEP_LINK, command, output);
}

static void add_suffix(struct rule_match *match, const char *word, const struct command *command,
		       const char *path)
{
	auto_free char *shown = path && !match->suffix ? shown_path(command, path) : NULL;

	if (shown)
		match->suffix = xformat(" %s %s", word, *shown ? shown : ".");
}

static void name_compiler(struct rule_match *match, const struct command *command)
{
	bool links = !has_option(command, "-c -S -E -M -MM -fsyntax-only -cc1 -cc1as --precompile");
	u32 nr_sources = 0;

	if (links)
		name_link(match, command);
	if (!first_source(command, &nr_sources))
		return;
	match->link = match->name;
	name_sources(match, command);
	/* A pass writes to a temporary file, so only the compiler's own output counts. */
	if (links || (has_option(command, "-c -S") && !has_option(command, "-cc1")))
		add_suffix(match, "-o", command, value_of(command, "-o"));
}

static void name_archive(struct rule_match *match, const struct command *command)
{
	for (const char *const *word = command->words + 1; *word && !match->name; word++)
		if (has_ending("a lib rlib", *word))
			name_by_path(match, STEP_ARCHIVE, command, *word);
}

/* Cargo keeps a package's build script in a folder named PACKAGE-HASH. */
static void name_build_script(struct rule_match *match, enum step_kind kind, const char *folder)
{
	const char *name = path_basename(folder), *dash = strrchr(name, '-');
	auto_free char *subject =
		xformat("%.*s/build.rs", (int)(dash ? (size_t)(dash - name) : strlen(name)), name);

	name_as(match, kind, subject);
}

static void name_crate(struct rule_match *match, const struct command *command)
{
	const char *name = value_of(command, "--crate-name"), *out = value_of(command, "--out-dir");

	if (name && out && !strncmp(name, "build_script_", strlen("build_script_")))
		name_build_script(match, STEP_CRATE, out);
	else if (name && strcmp(name, "___") != 0) /* cargo's question about the target */
		name_as(match, STEP_CRATE, name);
	for (const char *const *word = command->words + 1; *word && !match->name; word++)
		if (has_ending("rs", *word))
			name_by_path(match, STEP_CRATE, command, *word);
}

static void name_running_build_script(struct rule_match *match, const struct command *command)
{
	auto_free char *folder = path_resolve(*command->words, "..");

	name_build_script(match, STEP_SCRIPT, folder);
}

/* Every program's package is called main, so it goes by its folder. */
static char *main_package(const struct command *command)
{
	for (const char *const *word = command->words + 1; *word; word++) {
		auto_free char *parent = has_ending("go s", *word) ? xformat("%s/..", *word) : NULL;
		auto_free char *folder = parent ? shown_path(command, parent) : NULL;

		if (folder && *folder && !strchr("/.", *folder))
			return xformat("./%s", folder);
	}
	return xformat("main");
}

static void name_package(struct rule_match *match, const struct command *command)
{
	const char *name = value_of(command, "-p") ?: value_of(command, "-importpath");
	auto_free char *program = name && !strcmp(name, "main") ? main_package(command) : NULL;

	if (name)
		name_as(match, STEP_PACKAGE, program ?: name);
	if (program)
		match->makes = value_of(command, "-o");
	if (has_option(command, "-V=full"))
		match->flags |= RULE_QUESTION;
}

static void name_go_link(struct rule_match *match, const struct command *command)
{
	const char *output = value_of(command, "-o");

	if (has_option(command, "-V=full"))
		match->flags |= RULE_QUESTION;
	if (!output || !value_of(command, "-importcfg"))
		return;
	name_as(match, STEP_LINK, path_basename(output));
	for (const char *const *word = command->words + 1; *word; word++)
		if (has_ending("a", *word) && !strcmp(path_basename(output), "a.out"))
			match->links = *word;
}

static void name_driver(struct rule_match *match, const struct command *command)
{
	name_as(match, STEP_DRIVER, path_basename(*command->words));
}

static void name_cmake(struct rule_match *match, const struct command *command)
{
	name_by_path(match, STEP_SCRIPT, command, value_of(command, "-P"));
	if (has_option(command, "-E"))
		match->flags |= RULE_WRAPPER;
	else if (!match->name)
		name_driver(match, command);
}

static const struct rule *rule_for(const char *path);
static void apply(struct rule_match *match, const struct command *command);

/*
 * The first word that is no option. @with_values are the options that take the next word, and
 * one whose last letter is in @inline_letters means that the program is on the command line.
 */
static const char *const *operand(const struct command *command, const char *with_values,
				  const char *inline_letters)
{
	const char *const *word = command->words + 1;

	for (; *word && (**word == '-' || **word == '+') && (*word)[1]; word++) {
		if ((*word)[1] != '-' && strchr(inline_letters, (*word)[strlen(*word) - 1]) &&
		    strlen(*word) <= 5)
			return word;
		if (is_one_of(with_values, *word) && word[1])
			word++;
	}
	return word;
}

/* A script can be a tool that has a rule, as meson and libtool are. */
static void name_script(struct rule_match *match, const struct command *command,
			const char *const *word)
{
	struct command inner = *command;

	if (!*word || **word == '-')
		return;
	inner.words = word;
	if (rule_for(*word))
		apply(match, &inner);
	if (!match->name)
		name_by_path(match, STEP_SCRIPT, command, *word);
}

static void name_interpreter(struct rule_match *match, const struct command *command)
{
	name_script(match, command, operand(command, "-I -W -X -r --require", "cemp"));
}

/* Its options can be joined to one another and to their values, as in -umpip. */
static void name_python(struct rule_match *match, const struct command *command)
{
	const char *const *word = command->words + 1;

	for (; *word && **word == '-' && (*word)[1]; word++) {
		const char *letter = *word + 1 + strspn(*word + 1, "bBdEiIOPqsSuvx");
		const char *value;

		if (!*letter || !strchr("cmWX", *letter))
			continue;
		value = letter[1] ? letter + 1 : *++word;
		if (value && *letter == 'm')
			name_as(match, STEP_SCRIPT, value);
		if (!value || strchr("cm", *letter))
			return;
	}
	name_script(match, command, word);
}

static void name_awk(struct rule_match *match, const struct command *command)
{
	name_by_path(match, STEP_SCRIPT, command, value_of(command, "-f"));
}

static void name_shell(struct rule_match *match, const struct command *command)
{
	const char *const *word = operand(command, "-o +o -O +O", "c");

	if (!*word || **word != '-' || !word[1]) {
		match->flags &= ~RULE_WRAPPER;
		name_script(match, command, word);
		return;
	}
	match->kind = STEP_SHELL;
	match->name = shorten(command, step_kind_names[STEP_SHELL],
			      (const char *const[]){ word[1], NULL });
}

/* A cache may never start the compiler, so the step is named from the cache's own arguments. */
static void name_cached(struct rule_match *match, const struct command *command)
{
	struct command inner = *command;

	inner.words++;
	if (*inner.words && **inner.words != '-')
		apply(match, &inner);
}

static const struct rule {
	const char *programs;
	enum step_kind kind; /* where the arguments are unknown */
	u32 flags;
	void (*name)(struct rule_match *match,
		     const struct command *command); /* it may give none */
} rules[] = {
	{ "cc c++ c89 c99 gcc g++ cpp clang clang++ gfortran flang gdc icx icpx nvcc tcc",
	  STEP_COMPILE, RULE_COMPILER, name_compiler },
	{ "cc1 cc1plus cc1obj cc1objplus f951 d21 gnat1", STEP_COMPILE, RULE_PASS, name_sources },
	{ "as nasm yasm", STEP_COMPILE, RULE_PASS, name_sources },
	{ "javac kotlinc scalac swiftc", STEP_COMPILE, 0, name_sources },
	{ "ld ld.bfd ld.gold ld.lld ld.mold ld64.lld lld mold wasm-ld collect2 lto-wrapper lto1",
	  STEP_LINK, RULE_PASS | RULE_SEALED, name_link },
	{ "ar ranlib", STEP_ARCHIVE, RULE_SEALED, name_archive },
	{ "rustc clippy-driver", STEP_CRATE, 0, name_crate },
	{ "build-script-build build-script-main", STEP_SCRIPT, 0, name_running_build_script },
	{ "compile asm cgo", STEP_OTHER, 0, name_package },
	{ "link", STEP_OTHER, 0, name_go_link },
	{ "python pypy", STEP_SCRIPT, 0, name_python },
	{ "perl ruby node nodejs lua php tclsh Rscript", STEP_SCRIPT, 0, name_interpreter },
	{ "awk gawk mawk", STEP_OTHER, RULE_UTILITY, name_awk },
	{ "sh bash dash ash ksh mksh zsh", STEP_SHELL, RULE_WRAPPER, name_shell },
	{ "ccache sccache distcc icecc", STEP_COMPILE, RULE_SEALED, name_cached },
	{ "env nice ionice nohup time timeout taskset chrt setsid stdbuf flock sudo fakeroot libtool",
	  STEP_OTHER, RULE_WRAPPER, NULL },
	{ "make gmake bmake ninja samu cargo go bazel buck2 meson scons gradle gradlew mvn ant dune",
	  STEP_DRIVER, 0, name_driver },
	{ "cmake", STEP_DRIVER, 0, name_cmake },
	{ "sleep usleep", STEP_OTHER, RULE_DELAY, NULL },
	{ "[ basename cat chmod cmp cp cut date dd diff dirname echo egrep expr false fgrep grep head "
	  "hostname ln ls mkdir mktemp mv nm printf pwd readlink realpath rm rmdir sed sort tail tee "
	  "test touch tr true uname uniq wc which fixdep",
	  STEP_OTHER, RULE_UTILITY, NULL },
};

static const struct rule *rule_named(const char *name, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (list_has(rules[i].programs, name, length))
			return &rules[i];
	return NULL;
}

/* A name can have a version after it, and a compiler's tool a target or a maker before it. */
static const struct rule *rule_for(const char *path)
{
	const char *name = path_basename(path), *dash;
	const struct rule *rule = rule_named(name, strlen(name));
	size_t length = strlen(name);

	while (length && strchr("0123456789.-", name[length - 1]))
		length--;
	rule = rule ?: rule_named(name, length);
	dash = memrchr(name, '-', length);
	if (rule || !dash)
		return rule;
	rule = rule_named(dash + 1, name + length - dash - 1);
	return rule && rule->kind >= STEP_COMPILE && rule->kind <= STEP_ARCHIVE ? rule : NULL;
}

static bool has_response_file(const struct command *command)
{
	for (const char *const *word = command->words + 1; *word; word++)
		if (**word == '@')
			return true;
	return false;
}

/* Wrappers and interpreters call this again for the command that they run. */
static void apply(struct rule_match *match, const struct command *command)
{
	const struct rule *rule = rule_for(*command->words);

	if (!rule || match->depth++ > MAX_WRAPPERS)
		return;
	match->flags |= rule->flags;
	if (rule->name)
		rule->name(match, command);
	if (!match->name && rule->kind >= STEP_COMPILE && rule->kind <= STEP_CRATE &&
	    !has_response_file(command))
		match->flags |= RULE_QUESTION;
}

struct rule_match step_rules_apply(const struct command *command)
{
	struct rule_match match = {};
	const struct rule *rule;

	if (*command->words) {
		apply(&match, command);
		if (match.kind == STEP_SCRIPT && *command->folder)
			add_suffix(&match, "in", command, command->folder);
		match.name = match.name ?: command_shorten(command);
		return match;
	}
	rule = rule_for(command->program);
	if (rule)
		match = (struct rule_match){ .kind = rule->kind, .flags = rule->flags };
	if (match.kind == STEP_DRIVER)
		name_as(&match, STEP_DRIVER, command->program);
	return match;
}

void rule_match_deinit(struct rule_match *match)
{
	free(match->name);
	free(match->suffix);
	free(match->link);
}
