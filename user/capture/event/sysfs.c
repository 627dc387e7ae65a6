// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>

#include "capture/event/sysfs.h"
#include "util/file.h"
#include "util/ranges.h"

static const char *const words[] = { "config", "config1", "config2" };

/* Without its newline. NULL if there is no such file. */
static char *read_line(const char *pmu, const char *prefix, const char *name)
{
	char *text = file_read(NULL, "%s/%s%s", pmu, prefix, name);

	if (text)
		text[strcspn(text, "\n")] = 0;
	return text;
}

static u64 *word_named(struct event *event, const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(words); i++)
		if (!strcmp(name, words[i]))
			return &event->config[i];
	return NULL;
}

/* A format such as "config:0-7,32-35" gives the places of a value's bits, the lowest first. */
static bool deposit(struct event *event, char *format, u64 value)
{
	u64 *word = word_named(event, strsep(&format, ":"));
	range_vec ranges = {};

	if (!word || !format || !ranges_parse(format, &ranges))
		return false;
	vec_for_each(range, &ranges)
		for (u32 bit = range->first; bit <= MIN(range->last, 63); bit++, value >>= 1)
			*word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
	vec_deinit(&ranges);
	return !value;
}

static struct error *apply_terms(struct event *event, const char *pmu, char *terms, bool typed);

static struct error *apply_term(struct event *event, const char *pmu, char *value, bool typed)
{
	const char *name = strsep(&value, "=");
	auto_free char *format = read_line(pmu, "format/", name);
	auto_free char *alias = typed && !value ? read_line(pmu, "events/", name) : NULL;
	u64 *word = word_named(event, name), number = 1;
	char *end = "";

	if (alias)
		return apply_terms(event, pmu, alias, false);
	if (!word && !format)
		return error_remedy(error_create("the PMU %s has no term or event '%s'",
						 path_basename(pmu), name),
				    "see the files in %s/format and %s/events", pmu, pmu);
	errno = 0;
	if (value)
		number = strtoull(value, &end, !strncmp(value, "0x", 2) ? 16 : 10);
	if (value && (*end || errno || !isdigit((u8)*value)))
		return error_remedy(
			error_create("the term %s takes a number, not '%s'", name, value),
			"write it as 60 or as 0x3c");
	if (word)
		*word = number;
	else if (!deposit(event, format, number))
		return error_remedy(error_create("%#llx does not fit in the term %s", number, name),
				    "its bits are listed in %s/format/%s", pmu, name);
	return NULL;
}

static struct error *apply_terms(struct event *event, const char *pmu, char *terms, bool typed)
{
	struct error *error = NULL;

	for (char *term; !error && (term = strsep(&terms, ","));)
		error = apply_term(event, pmu, term, typed);
	return error;
}

struct error *event_from_terms(struct event *event, const char *folder, const char *text)
{
	auto_free char *copy = xformat("%s", text);
	char *rest = copy, *name = strsep(&rest, "/"), *terms = strsep(&rest, "/");
	auto_free char *pmu = xformat("%s/%s", folder, name);
	auto_free char *type = read_line(pmu, "", "type"), *shared = read_line(pmu, "", "cpumask");

	if (!rest || *rest)
		return error_remedy(error_create("the event '%s' needs two slashes", text),
				    "write it as in: cpu/event=0x3c,umask=0/");
	if (!type)
		return error_remedy(error_create("this machine has no PMU '%s'", name),
				    "those that it has are in %s", folder);
	if (shared)
		return error_remedy(
			error_create("the PMU %s counts for whole chips, and not for threads",
				     name),
			EVENT_SHARED_REMEDY);
	event->type = strtoul(type, NULL, 10);
	return apply_terms(event, pmu, terms, true);
}

char *event_find_alias(const char *folder, const char *name)
{
	struct dirent **pmus = NULL;
	int count = scandir(folder, &pmus, NULL, alphasort);
	char *found = NULL;

	for (int i = 0; i < count; i++) {
		auto_free char *terms =
			file_read(NULL, "%s/%s/events/%s", folder, pmus[i]->d_name, name);

		if (terms && !found)
			found = xformat("%s/%s/", pmus[i]->d_name, name);
		free(pmus[i]);
	}
	free(pmus);
	return found;
}

bool event_from_tracepoint(struct event *event, const char *name)
{
	static const char *const mounts[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };
	const char *colon = strchr(name, ':');

	for (size_t i = 0; colon && i < ARRAY_SIZE(mounts); i++) {
		auto_free char *id = file_read(NULL, "%s/events/%.*s/%s/id", mounts[i],
					       (int)(colon - name), name, colon + 1);

		if (!id)
			continue;
		event->type = PERF_TYPE_TRACEPOINT;
		*event->config = strtoull(id, NULL, 10);
		return true;
	}
	return false;
}
