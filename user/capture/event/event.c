// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdint.h>
#include <wplat/uapi.h>

#include "capture/event/names.h"
#include "capture/event/pfm.h"
#include "capture/event/sysfs.h"
#include "util/perf_abi.h"

#define MODIFIERS "ukp"
#define MAX_PRECISE 3
#define SYNTAX "write a list such as: -e 'page-faults,{cycles,instructions}:u'"

static struct error *bad_modifier(const char *text)
{
	return error_remedy(
		error_create("the event '%s' has an unknown modifier", text),
		"use :u for user mode, :k for kernel mode, :p to :ppp for less skid, and on a group :S");
}

/* Where the modifiers begin. The parts of libpfm4's and tracepoints' names have colons too. */
static size_t name_length(const char *text)
{
	const char *slash = strrchr(text, '/'), *colon;
	size_t length = strlen(text);

	if (slash)
		return slash + 1 - text;
	while ((colon = memrchr(text, ':', length)) && !colon[strspn(colon, ":" MODIFIERS)])
		length = colon - text;
	return length;
}

static struct error *apply_modifiers(struct event *event, const char *modifiers)
{
	unsigned int precise = 0;

	for (const char *at = modifiers; *at; at++)
		precise += *at == 'p';
	if (modifiers[strspn(modifiers, ":" MODIFIERS)] || precise > MAX_PRECISE)
		return bad_modifier(event->name);
	event->precise = precise;
	if (strpbrk(modifiers, "uk")) {
		event->exclude_user = !strchr(modifiers, 'u');
		event->exclude_kernel = !strchr(modifiers, 'k');
	}
	return NULL;
}

static struct error *resolve(struct event *event, const char *name)
{
	auto_free char *head = xstrndup_text(name, strcspn(name, ":"));
	auto_free char *terms = NULL;
	struct error *error;

	if (strchr(name, '/'))
		return event_from_terms(event, EVENT_PMU_FOLDER, name);
	if (event_from_name(event, head))
		return strcmp(head, name) != 0 ? bad_modifier(event->name) : NULL;
	if (event_from_tracepoint(event, name))
		return NULL;
	terms = event_find_alias(EVENT_PMU_FOLDER, name);
	if (terms)
		return event_from_terms(event, EVENT_PMU_FOLDER, terms);
	if (event_from_pfm(event, name, &error))
		return error;
	error = error_create("there is no event '%s'", name);
	if (event_name_near(head))
		return error_remedy(error, "did you mean: %s", event_name_near(head));
	return error_remedy(
		error,
		"use one of perf's names, such as cpu-clock or cycles; a raw code, such as r01c2;\n"
		"libpfm4's name for an event of this CPU; or, with sudo, a tracepoint");
}

/* Whether @term is "@key=NUMBER", up to a comma or a slash. */
static bool read_term(const char *term, const char *key, u64 *value)
{
	const char *digits = term + strlen(key) + 1;
	char *end;

	if (strncmp(term, key, strlen(key)) != 0 || digits[-1] != '=')
		return false;
	*value = strtoull(digits, &end, 0);
	if (!isdigit((u8)*digits) || (*end != ',' && *end != '/'))
		*value = 0;
	return true;
}

/* Takes the rate out of @name's terms, and the slashes too if no other term is left. */
static struct error *take_rate(struct event *event, char *name)
{
	char *first = strchr(name, '/');

	for (char *term = first ? first + 1 : NULL; term && *term && *term != '/';) {
		size_t length = strcspn(term, ",/");
		u64 value;
		bool is_period = read_term(term, "period", &value);

		length += term[length] == ',';
		if (!is_period && !read_term(term, "freq", &value)) {
			term += length;
			continue;
		}
		if (!value || value > (is_period ? INT64_MAX : WPLAT_MAX_FREQ))
			return error_remedy(
				error_create("the event '%s' has an impossible rate", event->name),
				"give period=N with N from 1, or freq=N with N from 1 to %d",
				WPLAT_MAX_FREQ);
		event->period = is_period ? value : 0;
		event->frequency = is_period ? 0 : value;
		if (term[-1] == ',' && term[length] == '/')
			term--, length++;
		memmove(term, term + length, strlen(term + length) + 1);
		if (!strcmp(first, "//")) {
			*first = 0;
			break;
		}
	}
	return NULL;
}

/* The modifiers of a group go to each event in it. */
static struct error *add_event(event_vec *events, const char *text, size_t length,
			       const char *shared, bool grouped)
{
	struct event *event = vec_push(events);
	auto_free char *name = NULL;

	*event = (struct event){ .name = xformat("%.*s%s", (int)length, text, shared),
				 .grouped = grouped };
	name = xstrndup_text(event->name, name_length(event->name));
	if (!length || !*name)
		return error_remedy(error_create("an event has no name"), SYNTAX);
	return take_rate(event, name)	    ?:
		       resolve(event, name) ?:
		       apply_modifiers(event, event->name + name_length(event->name));
}

/* Up to the next of @ends, but for those among a PMU's terms. */
static size_t span_to(const char *text, const char *ends)
{
	bool in_terms = false;
	size_t length = 0;

	for (; text[length] && (in_terms || !strchr(ends, text[length])); length++)
		in_terms ^= text[length] == '/';
	return length;
}

/* Takes any S out of a group's modifiers, since it is no part of the events' names. */
static bool take_leader_sampling(char *modifiers)
{
	char *end = modifiers;

	if (*modifiers != ':' || !strchr(modifiers, 'S'))
		return false;
	for (const char *at = modifiers; *at; at++)
		if (*at != 'S')
			*end++ = *at;
	while (end > modifiers && end[-1] == ':')
		end--;
	*end = 0;
	return true;
}

static struct error *add_group(event_vec *events, const char **at)
{
	const char *first = *at + 1, *close = first + span_to(first, "{}");
	auto_free char *shared = NULL;
	struct error *error = NULL;
	bool leader_sampled;

	if (*close != '}')
		return error_remedy(
			error_create("the group '%.*s' is not closed", (int)(close - *at), *at),
			SYNTAX);
	shared = xstrndup_text(close + 1, strcspn(close + 1, ","));
	*at = close + 1 + strlen(shared);
	leader_sampled = take_leader_sampling(shared);
	if (*shared && (*shared != ':' || shared[strspn(shared, ":" MODIFIERS)]))
		return bad_modifier(first - 1);
	for (const char *member = first; !error && member <= close;) {
		size_t length = span_to(member, ",}");

		error = add_event(events, member, length, shared, member != first);
		events->at[events->count - 1].leader_sampled = leader_sampled;
		member += length + 1;
	}
	return error;
}

struct error *events_parse(event_vec *events, const char *text)
{
	auto_free char *compact = xcalloc_array(strlen(text) + 1, 1);
	const char *at = compact;
	struct error *error;

	for (char *end = compact; *text; text++)
		if (!strchr(" \t\r\n", *text))
			*end++ = *text;
	do {
		size_t length = span_to(at, ",");

		if (*at == '{') {
			error = add_group(events, &at);
		} else {
			error = add_event(events, at, length, "", false);
			at += length;
		}
	} while (!error && *at++);
	return error;
}

void events_deinit(event_vec *events)
{
	vec_for_each(event, events)
		free(event->name);
	vec_deinit(events);
}

static bool is(const struct event *event, u32 type, u64 config)
{
	return event->type == type && *event->config == config;
}

bool event_is_clock(const struct event *event)
{
	return is(event, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK) ||
	       is(event, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
}

bool event_needs_kernel(const struct event *event)
{
	return event->type == PERF_TYPE_TRACEPOINT ||
	       is(event, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
	       is(event, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS) ||
	       is(event, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES);
}

bool event_always_ticks(const struct event *event)
{
	return !event->exclude_user && (is(event, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES) ||
					is(event, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS));
}
