// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <time.h>

#include "cmd/window.h"

#define FORMS \
	"a start and an end, such as 2,5 or 1.5s, or 10%-50% or 2026-03-01T03:12,+5m, or a part such as 10%/3"
#define CLOCK_FORMS                                                              \
	"a start and an end with a comma between, such as 03:12:00,03:12:30 or " \
	"03:12,+2s or 2026-03-01T03:12:00Z,+5m"

/* Z, or an offset such as +01, +0100 or +01:00. Returns whether that is all of @text. */
static bool parse_zone(const char *text, struct moment *moment)
{
	struct tm fields = {};
	const char *end;

	text += strspn(text, " ");
	if (!*text)
		return true;
	end = strcasecmp(text, "z") != 0 && strcasecmp(text, "UTC") != 0 ?
		      strptime(text, "%z", &fields) :
		      "";
	moment->has_zone = true;
	moment->zone_s = (int)fields.tm_gmtoff;
	return end && !*end;
}

/* HH:MM, with any seconds, their fraction and a zone. */
static bool parse_time_of_day(const char *text, struct tm *fields, struct moment *moment)
{
	const char *at = strptime(text, "%H:%M", fields);

	if (at && *at == ':')
		at = strptime(at, ":%S", fields);
	if (at && *at == '.' && isdigit((u8)at[1]))
		for (u64 worth = NS_PER_S / 10; isdigit((u8) * ++at); worth /= 10)
			moment->ns += (*at - '0') * worth;
	return at && parse_zone(at, moment);
}

/* As in ISO 8601, an end that names no zone is in that of its @start. */
static struct moment parse_clock(const struct cmdline *line, const char *text,
				 const struct moment *start)
{
	struct moment moment = { .kind = MOMENT_TIME_OF_DAY,
				 .has_zone = start && start->has_zone,
				 .zone_s = start ? start->zone_s : 0 };
	struct tm fields = { .tm_isdst = -1 };
	const char *time = strptime(text, "%Y-%m-%d", &fields);
	int day = fields.tm_mday;
	time_t seconds;

	if ((time && (!*time || !strchr("Tt ", *time))) ||
	    !parse_time_of_day(time ? time + 1 : text, &fields, &moment))
		cmdline_refuse_value(line, CLOCK_FORMS);
	if (!time) {
		moment.ns +=
			((fields.tm_hour * 60ULL + fields.tm_min) * 60 + fields.tm_sec) * NS_PER_S;
		return moment;
	}
	seconds = moment.has_zone ? timegm(&fields) - moment.zone_s : mktime(&fields);
	/* The library turns 30 February into a day in March. */
	if (seconds < 0 || seconds >= 1LL << 33 || fields.tm_mday != day)
		cmdline_refuse_value(line, "a date that there is, from 1970 on");
	moment.kind = MOMENT_DATE;
	moment.ns += seconds * NS_PER_S;
	return moment;
}

/* @start is NULL for the start itself. */
static struct moment parse_moment(const struct cmdline *line, char *text,
				  const struct moment *start)
{
	struct moment moment = {};
	size_t length;

	text += strspn(text, " ");
	for (length = strlen(text); length && text[length - 1] == ' ';)
		text[--length] = '\0';
	if (!length)
		return (struct moment){ .fraction = !!start };
	if (strchr(text, ':'))
		return parse_clock(line, text, start);
	moment.kind = start && *text == '+' ? MOMENT_LATER : MOMENT_OFFSET;
	if (text[length - 1] == '%')
		moment.fraction = cmdline_percent(line, text) / 100;
	else
		moment.ns = cmdline_duration(line, text);
	return moment;
}

struct window window_parse(const struct cmdline *line)
{
	auto_free char *from = xformat("%s", line->value);
	/* A date has dashes of its own, and so may a zone. */
	bool has_clock = strchr(from, ':');
	const char *signs = has_clock ? ",/" : ",-/";
	char *to = strpbrk(from, signs);
	double share;
	u64 turn;
	char sign;

	if (!to || strpbrk(to + 1, signs))
		cmdline_refuse_value(line, has_clock ? CLOCK_FORMS : FORMS);
	sign = *to;
	*to++ = '\0';
	if (sign != '/' || has_clock) {
		struct moment start = parse_moment(line, from, NULL);

		return (struct window){ true, start, parse_moment(line, to, &start) };
	}
	share = cmdline_percent(line, from) / 100;
	turn = cmdline_number(line, to, 1, 1000000);
	return (struct window){ true,
				{ .fraction = MIN(share * (double)(turn - 1), 1) },
				{ .fraction = MIN(share * (double)turn, 1) } };
}
