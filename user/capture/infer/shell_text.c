// SPDX-License-Identifier: GPL-2.0-only
#include "capture/infer/shell_text.h"

static const char *skip_blanks(const char *at)
{
	while (*at == ' ' || *at == '\t' || (*at == '\\' && at[1] == '\n'))
		at += *at == '\\' ? 2 : 1;
	return at;
}

/* @at is at a $ or a backquote. */
static const char *skip_expansion(const char *at)
{
	const char *pair = at[1] == '(' ? "()" : "{}";
	size_t depth = 0;

	if (*at == '`') {
		at = strchrnul(at + 1, '`');
		return at + !!*at;
	}
	if (*++at != *pair)
		return at;
	do {
		depth += (*at == pair[0]) - (*at == pair[1]);
	} while (*++at && depth);
	return at;
}

static char *take_word(struct shell_text *text)
{
	const char *at = skip_blanks(text->rest);
	bool known = *at != '~';
	byte_vec word = {};
	char quote = 0;

	while (*at && (quote || !strchr(" \t\n;&|()<>", *at))) {
		if (quote ? *at == quote : *at == '\'' || *at == '"') {
			quote = quote ? '\0' : *at;
			at++;
		} else if (quote != '\'' && (*at == '$' || *at == '`')) {
			known = false;
			at = skip_expansion(at);
		} else if (*at == '\\' && at[1] &&
			   (!quote || (quote == '"' && strchr("$`\"\\\n", at[1])))) {
			if (at[1] != '\n')
				*vec_push(&word) = at[1];
			at += 2;
		} else {
			known &= quote || (*at != '*' && *at != '?');
			*vec_push(&word) = *at++;
		}
	}
	text->rest = at;
	if (!known || quote)
		word.count = 0;
	*vec_push(&word) = '\0';
	return (char *)word.at;
}

static enum shell_token take_redirection(struct shell_text *text, const char *at, char **word)
{
	bool is_here = at[0] == '<' && at[1] == '<', is_descriptor = at[1] == '&';

	text->rest = at + 1 + (at[1] && strchr("<>&|", at[1]));
	text->has_here_document |= is_here;
	*word = take_word(text);
	if (is_here || is_descriptor)
		**word = '\0';
	return *at == '<' ? SHELL_INPUT : SHELL_OUTPUT;
}

enum shell_token shell_text_next(struct shell_text *text, char **word)
{
	const char *at = skip_blanks(text->rest), *after_number = at + strspn(at, "0123456789");

	if (*after_number == '<' || *after_number == '>')
		return take_redirection(text, after_number, word);
	if (*at == '#')
		at = strchrnul(at, '\n');
	if (*at && !strchr("\n;&|()", *at)) {
		*word = take_word(text);
		return SHELL_WORD;
	}
	*word = xcalloc_array(1, 1);
	if (!*at || (*at == '\n' && text->has_here_document))
		return SHELL_DONE;
	text->rest = at + 1;
	if (*at == '(')
		return SHELL_OPEN;
	return *at == ')' ? SHELL_CLOSE : SHELL_END_OF_COMMAND;
}
