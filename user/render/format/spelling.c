// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "render/format/spelling.h"
#include "util/text.h"

const char *spelling_of(struct spelling *spelling, u32 name)
{
	if (!*vec_slot(&spelling->texts, name))
		spelling->texts.at[name] = spelling->spell(names_text(spelling->names, name));
	return spelling->texts.at[name];
}

void spelling_deinit(struct spelling *spelling)
{
	vec_for_each(text, &spelling->texts)
		free(*text);
	vec_deinit(&spelling->texts);
}

char *spell_plain(const char *name)
{
	return text_printable(*name ? name : "[unnamed]");
}

char *spell_field(const char *name)
{
	char *text = spell_plain(name);

	if (*text == ' ' || *text == '#')
		*text = '_';
	for (char *space = text; (space = strchr(space, ' ')); space++)
		if (!space[1] || isdigit((u8)space[1]))
			*space = '_';
	return text;
}

char *spell_markup(const char *name)
{
	static const char *const entities[] = {
		['"'] = "&quot;", ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;"
	};
	auto_free char *plain = spell_plain(name);
	byte_vec text = {};

	for (const u8 *c = (const u8 *)plain; *c; c++) {
		if (*c < ARRAY_SIZE(entities) && entities[*c])
			bytes_append(&text, entities[*c], strlen(entities[*c]));
		else
			*vec_push(&text) = *c;
	}
	*vec_push(&text) = 0;
	return (char *)text.at;
}

char *spell_replacing(char *text, char from, char to)
{
	for (char *found = text; (found = strchr(found, from)); found++)
		*found = to;
	return text;
}
