// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "cmd/completion.h"
#include "cmd/verbs.h"

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789-_"

/* What each shell offers for a value: a command for bash, and an action for _arguments. */
static const struct source {
	const char *name; /* of the value, or else of the option */
	const char *bash;
	const char *zsh;
} sources[] = {
	{ "FILE", "_wplat_paths -f", "_files" },
	{ "DIR", "_wplat_paths -d", "_files -/" },
	{ "USER", "_wplat_list \"$(compgen -u)\"", "_users" },
	{ "PIDS", "_wplat_list \"$(cd /proc && compgen -G '[0-9]*')\"", "_sequence _pids" },
	{ "cgroup", "_wplat_cgroups", "_path_files -/ -W /sys/fs/cgroup" },
};

static const struct source *find_source(const struct option_spec *spec)
{
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		if (!strcmp(sources[i].name, spec->value) ||
		    !strcmp(sources[i].name, spec->name ?: ""))
			return &sources[i];
	return NULL;
}

/* Without what is in parentheses or brackets. */
static char *without_asides(const char *text)
{
	char *plain = xformat("%s", text), *end = plain;

	for (int depth = 0; *text; text++) {
		depth += *text == '(' || *text == '[';
		if (!depth && strncmp(text, " (", 2) != 0)
			*end++ = *text;
		depth -= *text == ')' || *text == ']';
	}
	*end = 0;
	return plain;
}

/* The words that a help text lists, with spaces between, or NULL if it is no list. */
static char *find_choices(const char *help)
{
	auto_free char *plain = without_asides(help);
	const char *at = strstr(plain, ": ") ? strstr(plain, ": ") + 2 : plain;
	byte_vec words = {};

	while (islower((u8)*at)) {
		size_t length = strspn(at, WORD_LETTERS);
		bool is_first = !words.count;

		bytes_append(&words, at, length);
		at += length;
		*vec_push(&words) = *at ? ' ' : 0;
		if (!*at && !is_first)
			return (char *)words.at;
		if (!strncmp(at, ", ", 2))
			at += 2;
		else if (!strncmp(at, " or ", 4))
			at += 4;
	}
	vec_deinit(&words);
	return NULL;
}

static void put_spellings(FILE *out, const struct option_spec *spec, const char *between)
{
	if (option_has_letter(spec))
		fprintf(out, "-%c%s", spec->key, spec->name ? between : "");
	if (spec->name)
		fprintf(out, "--%s", spec->name);
}

static void put_verb_names(FILE *out)
{
	verb_for_each(verb)
		fprintf(out, "%s%s", verb == verbs[0] ? "" : " ", verb->name);
}

static const char bash_helpers[] =
	"# bash completion for wplat, from: wplat help --completion bash\n"
	"\n"
	"# Completes the last item of a list with commas.\n"
	"_wplat_list() {\n"
	"	mapfile -t COMPREPLY < <(compgen -P \"${cur%\"${cur##*,}\"}\" -W \"$1\" -- \"${cur##*,}\")\n"
	"}\n"
	"\n"
	"_wplat_paths() {\n"
	"	compopt -o filenames 2>/dev/null\n"
	"	mapfile -t COMPREPLY < <(compgen \"$1\" -- \"$cur\")\n"
	"}\n"
	"\n"
	"_wplat_cgroups() {\n"
	"	compopt -o nospace 2>/dev/null\n"
	"	mapfile -t COMPREPLY < <(cd /sys/fs/cgroup && compgen -d -- \"$cur\")\n"
	"}\n"
	"\n"
	"# Completes the recorded command, if the words have come to it. $1 is the options with values.\n"
	"_wplat_command() {\n"
	"	local at word\n"
	"	for ((at = 2; at <= COMP_CWORD; at++)); do\n"
	"		word=${COMP_WORDS[at]}\n"
	"		if [[ $word == -- ]] && ((at < COMP_CWORD)); then\n"
	"			((++at))\n"
	"			break\n"
	"		elif [[ $word == [=:] || \" $1 \" == *\" $word \"* ]]; then\n"
	"			[[ ${COMP_WORDS[at + 1]-} == = ]] || ((++at))\n"
	"		elif [[ $word != -* ]]; then\n"
	"			break\n"
	"		fi\n"
	"	done\n"
	"	((at <= COMP_CWORD)) || return 1\n"
	"	if declare -F _command_offset >/dev/null; then\n"
	"		_command_offset \"$at\"\n"
	"	elif ((at == COMP_CWORD)); then\n"
	"		_wplat_paths -c\n"
	"	else\n"
	"		_wplat_paths -f\n"
	"	fi\n"
	"	return 0\n"
	"}\n";

static const char bash_dispatch[] =
	"\n"
	"_wplat() {\n"
	"	local cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD - 1]}\n"
	"	# Readline splits --option=value into three words.\n"
	"	[[ $cur != = ]] || cur=\n"
	"	[[ $prev != = ]] || prev=${COMP_WORDS[COMP_CWORD - 2]}\n"
	"	COMPREPLY=()\n"
	"	if ((COMP_CWORD == 1)); then\n"
	"		_wplat_list \"$_wplat_verbs --help --version\"\n"
	"	elif declare -F \"_wplat_verb_${COMP_WORDS[1]}\" >/dev/null; then\n"
	"		\"_wplat_verb_${COMP_WORDS[1]}\"\n"
	"	fi\n"
	"}\n"
	"\n"
	"complete -F _wplat wplat\n";

static void put_bash_spellings(FILE *out, const struct verb *verb, bool only_with_values)
{
	option_for_each(spec, verb) {
		if (spec->help && (!only_with_values || spec->value)) {
			put_spellings(out, spec, " ");
			fputc(' ', out);
		}
	}
}

static void put_bash_value(FILE *out, const struct option_spec *spec)
{
	auto_free char *choices = find_choices(spec->help);
	const struct source *source = find_source(spec);

	fputs("\t", out);
	put_spellings(out, spec, " | ");
	fputs(") ", out);
	if (option_value_is_optional(spec))
		fputs("[[ $cur == -* ]] || ", out);
	if (source)
		fprintf(out, "{ %s; return; } ;;\n", source->bash);
	else if (choices)
		fprintf(out, "{ _wplat_list '%s'; return; } ;;\n", choices);
	else
		fputs("return ;;\n", out);
}

static void put_bash_verb(FILE *out, const struct verb *verb)
{
	fprintf(out, "\n_wplat_verb_%s() {\n", verb->name);
	if (verb->takes_command) {
		fputs("\t_wplat_command '", out);
		put_bash_spellings(out, verb, true);
		fputs("' && return\n", out);
	}
	fputs("\tcase $prev in\n", out);
	option_for_each(spec, verb)
		if (spec->help && spec->value)
			put_bash_value(out, spec);
	fputs("\tesac\n\tif [[ $cur == -* ]]; then\n\t\t_wplat_list '", out);
	put_bash_spellings(out, verb, false);
	fprintf(out, "--help'\n\telse\n\t\t%s\n\tfi\n}\n",
		verb == &help_verb ? "_wplat_list \"$_wplat_verbs\"" : "_wplat_paths -f");
}

void completion_write_bash(FILE *out)
{
	fprintf(out, "%s\n_wplat_verbs='", bash_helpers);
	put_verb_names(out);
	fputs("'\n", out);
	verb_for_each(verb)
		put_bash_verb(out, verb);
	fputs(bash_dispatch, out);
}

/* For use inside single quotes, where zsh's completion functions give meaning to @special. */
static void put_zsh_text(FILE *out, const char *text, const char *special)
{
	for (; *text; text++) {
		if (*text == '\'')
			fputs("'\\''", out);
		else
			fprintf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
	}
}

static void put_zsh_option(FILE *out, const struct option_spec *spec)
{
	bool both = option_has_letter(spec) && spec->name;
	auto_free char *choices = spec->value ? find_choices(spec->help) : NULL;
	const struct source *source = spec->value ? find_source(spec) : NULL;

	fprintf(out, "\t\t\t'*'%s", both ? "{" : "");
	if (option_has_letter(spec))
		fprintf(out, "-%c%s%s", spec->key, spec->value ? "+" : "", both ? "," : "");
	if (spec->name)
		fprintf(out, "--%s%s", spec->name, spec->value ? "=" : "");
	fprintf(out, "%s'[", both ? "}" : "");
	put_zsh_text(out, spec->help, "[]\\");
	fputc(']', out);
	if (spec->value) {
		fputs(option_value_is_optional(spec) ? "::" : ":", out);
		put_zsh_text(out, spec->value, ":");
		if (!source && choices)
			fprintf(out, ":_sequence compadd - %s", choices);
		else
			fprintf(out, ":%s", source ? source->zsh : " ");
	}
	fputs("' \\\n", out);
}

static void put_zsh_verb(FILE *out, const struct verb *verb)
{
	fprintf(out, "\t%s)\n\t\t_arguments -s -S \\\n", verb->name);
	option_for_each(spec, verb)
		if (spec->help)
			put_zsh_option(out, spec);
	put_zsh_option(out, &help_option);
	fprintf(out, "\t\t\t'%s'\n\t\t;;\n",
		verb->takes_command ? "(-)1:command:_command_names -e' '*::argument:_normal" :
		verb == &help_verb  ? "1:verb:{_describe verb verbs}" :
				      "*:file:_files");
}

void completion_write_zsh(FILE *out)
{
	fputs("#compdef wplat\n# From: wplat help --completion zsh\n\n_wplat() {\n\tlocal -a verbs=(\n",
	      out);
	verb_for_each(verb) {
		fprintf(out, "\t\t'%s:", verb->name);
		put_zsh_text(out, verb->summary, "\\");
		fputs("'\n", out);
	}
	fputs("\t)\n"
	      "\tif ((CURRENT == 2)); then\n"
	      "\t\t_describe verb verbs || compadd - --help --version\n"
	      "\t\treturn\n"
	      "\tfi\n"
	      "\tshift words\n"
	      "\t((CURRENT--))\n"
	      "\tcase $words[1] in\n",
	      out);
	verb_for_each(verb)
		put_zsh_verb(out, verb);
	fputs("\tesac\n}\n\n"
	      "# It is either loaded from $fpath, or sourced.\n"
	      "if [[ $funcstack[1] == _wplat ]]; then _wplat \"$@\"; else compdef _wplat wplat; fi\n",
	      out);
}
