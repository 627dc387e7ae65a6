// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/window.h"

#define FORMS "a start and an end, such as 2,5 or 1.5s, or 10%-50%, or a slice such as 10%/3"

static struct moment parse_moment(const struct cmdline *line, char *text, double otherwise)
{
	size_t length;

	text += strspn(text, " ");
	for (length = strlen(text); length && text[length - 1] == ' ';)
		text[--length] = '\0';
	if (!length)
		return (struct moment){ .fraction = otherwise };
	if (text[length - 1] == '%')
		return (struct moment){ .fraction = cmdline_percent(line, text) / 100 };
	return (struct moment){ .ns = cmdline_duration(line, text) };
}

struct window window_parse(const struct cmdline *line)
{
	auto_free char *from = xformat("%s", line->value);
	char *to = strpbrk(from, ",-/");
	double share;
	u64 turn;
	char sign;

	if (!to || strpbrk(to + 1, ",-/"))
		cmdline_refuse_value(line, FORMS);
	sign = *to;
	*to++ = '\0';
	if (sign != '/')
		return (struct window){ true, parse_moment(line, from, 0),
					parse_moment(line, to, 1) };
	share = cmdline_percent(line, from) / 100;
	turn = cmdline_number(line, to, 1, 1000000);
	return (struct window){ true,
				{ .fraction = MIN(share * (double)(turn - 1), 1) },
				{ .fraction = MIN(share * (double)turn, 1) } };
}
