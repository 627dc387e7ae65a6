// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/service/holdups.h"
#include "analysis/service/obstacles.h"

void holdup_describe(struct holdup *holdup, const struct call_sites *sites,
		     enum activity_state state, u32 stack, const struct wait *wait)
{
	struct call_site site = call_sites_find(sites, stack);
	u32 *labels = holdup->labels;

	labels[HOLDUP_STATE] = state;
	labels[HOLDUP_BLOCKED_IN] = name_or_unknown(sites->names, wait ? wait->syscall : 0);
	labels[HOLDUP_BLOCKED_ON] = wait ? wait_object_label(sites->names, wait) : NAME_UNKNOWN;
	labels[HOLDUP_FUNCTION] = site.function;
	labels[HOLDUP_CALLER] = site.caller;
}

u64 holdups_length(struct holdup_span span)
{
	u64 ns = 0;

	for (size_t i = 0; i < span.count; i++)
		ns += span.at[i].end - span.at[i].start;
	return ns;
}

struct holdup_span holdups_split(struct holdup_span span, enum holdup_label label, u32 value)
{
	struct holdup_span front = { span.at, 0 };

	for (size_t i = 0; i < span.count; i++) {
		struct holdup holdup = span.at[i];

		if (holdup.labels[label] != value)
			continue;
		span.at[i] = front.at[front.count];
		front.at[front.count++] = holdup;
	}
	return front;
}

u32 holdups_commonest(struct holdup_span span, enum holdup_label label)
{
	struct map times = {};
	u64 most = 0;
	u32 commonest = 0;

	for (size_t i = 0; i < span.count; i++) {
		u32 value = span.at[i].labels[label];
		u64 ns = map_get(&times, value) + span.at[i].end - span.at[i].start;

		map_set(&times, value, ns);
		if (ns > most) {
			most = ns;
			commonest = value;
		}
	}
	map_deinit(&times);
	return commonest;
}

u32 holdups_narrow(struct holdup_span *span, enum holdup_label label)
{
	u32 value = holdups_commonest(*span, label);

	*span = holdups_split(*span, label, value);
	return value;
}

struct occupation holdups_occupation(struct holdup_span span)
{
	struct occupation occupation = {};
	u64 ns;

	occupation.state = holdups_narrow(&span, HOLDUP_STATE);
	ns = holdups_length(span);
	occupation.syscall = holdups_narrow(&span, HOLDUP_BLOCKED_IN);
	occupation.site.function = holdups_narrow(&span, HOLDUP_FUNCTION);
	/* A function with a small part of that time would be a false lead. */
	if (holdups_length(span) < ns / 3)
		return (struct occupation){ .state = occupation.state };
	occupation.site.caller = holdups_narrow(&span, HOLDUP_CALLER);
	occupation.object = holdups_commonest(span, HOLDUP_BLOCKED_ON);
	return occupation;
}
