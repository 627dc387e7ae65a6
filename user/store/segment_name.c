// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "store/segment_name.h"

char *segment_name_format(u64 recorded_ms, time_t date, const char *suffix)
{
	char text[sizeof("YYYYMMDDTHHMMSSZ")] = "";
	struct tm parts = {};

	gmtime_r(&date, &parts);
	strftime(text, sizeof(text), "%Y%m%dT%H%M%SZ", &parts);
	return xformat("%014llu-%s%s", recorded_ms, text, suffix);
}

const char *segment_name_parse(const char *name, u64 *recorded_ms)
{
	static const char shape[] = "00000000000000-00000000T000000Z";

	for (size_t i = 0; shape[i]; i++)
		if (shape[i] == '0' ? !isdigit((u8)name[i]) : name[i] != shape[i])
			return NULL;
	*recorded_ms = strtoull(name, NULL, 10);
	return name + strlen(shape);
}

bool segment_name_is_valid(const char *name)
{
	u64 recorded_ms;
	const char *suffix = segment_name_parse(name, &recorded_ms);

	return suffix && !strcmp(suffix, SEGMENT_SUFFIX);
}
