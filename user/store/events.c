// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "store/event_table.h"

const char *event_unit_name(enum event_unit unit)
{
	static const char *const names[NR_EVENT_UNITS] = { "events", "nanoseconds", "cycles" };

	return names[unit];
}

static bool starts_with_core_pmu(const char *name)
{
	static const char *const patterns[] = { "cpu_core/*/*", "cpu_atom/*/*", "cpu_lowpower/*/*",
						"armv[789]_*/*/*", "apple_*_pmu/*/*" };

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], name, FNM_PATHNAME))
			return true;
	return false;
}

char *event_name_without_core(const char *name)
{
	const char *terms, *modifiers;

	if (!starts_with_core_pmu(name))
		return NULL;
	terms = strchr(name, '/') + 1;
	modifiers = strchr(terms, '/') + 1;
	/* One code can mean different things on two kinds of core. */
	if (terms[strcspn(terms, ",=/")] == '=' ||
	    (*terms == 'r' && strchr(",:/", terms[1 + strspn(terms + 1, "0123456789abcdefx")])))
		return NULL;
	return xformat("%.*s%s%s", (int)(modifiers - 1 - terms), terms,
		       *modifiers && *modifiers != ':' ? ":" : "", modifiers);
}

static struct event_table *table_of(struct recording *rec)
{
	return rec->events = rec->events ?: xnew(struct event_table);
}

void event_table_load_event(struct recording *rec, struct cursor *in)
{
	struct event_table *table = table_of(rec);
	struct cursor name = cursor_take(in, cursor_varint(in));
	struct sampled_event event = { .leader = table->events.count };
	u64 unit = cursor_varint(in);

	event.spec.unit = unit < NR_EVENT_UNITS ? unit : UNIT_EVENTS;
	event.spec.is_member = cursor_varint(in) & 1;
	event.spec.frequency = cursor_varint(in);
	event.spec.period = cursor_varint(in);
	in->failed |= table->has_samples || table->events.count == FORMAT_MAX_EVENTS ||
		      name.left > FORMAT_MAX_EVENT_NAME ||
		      (event.spec.is_member && !table->events.count);
	if (in->failed)
		return;
	if (event.spec.is_member) {
		event.leader = table->events.at[table->events.count - 1].leader;
		in->failed |= ++table->events.at[event.leader].nr_members == FORMAT_MAX_GROUP;
	}
	event.spec.name = xstrndup_text(name.left ? (const char *)name.at : "", name.left);
	*vec_push(&table->events) = event;
	table->declared = true;
}

static struct sampled_event *field_event(struct recording *rec, struct cursor *in)
{
	struct event_table *table = table_of(rec);
	u64 id = cursor_varint(in);

	in->failed |= id >= table->events.count;
	return in->failed ? NULL : &table->events.at[id];
}

void event_table_load_time(struct recording *rec, struct cursor *in)
{
	struct sampled_event *event = field_event(rec, in);

	if (event)
		event->ns_per_count = (double)cursor_varint(in) / (1ULL << EVENT_TIME_SHIFT);
}

struct sampled_event *event_table_begin_samples(struct recording *rec, struct cursor *in)
{
	struct sampled_event *event = field_event(rec, in);

	rec->events->has_samples = true;
	in->failed |= event && event->spec.is_member;
	return in->failed ? NULL : event;
}

static void add_only_event(struct recording *rec)
{
	struct sampled_event event = { .is_shown = true };
	bool counts = recording_counts_events(rec);

	event.spec = (struct event_spec){
		.name = xformat("%s", recording_info(rec, "event")),
		.unit = counts || recording_says(rec, "clock", "no") ? UNIT_EVENTS :
								       UNIT_NANOSECONDS,
		.frequency = strtoull(recording_info(rec, "frequency"), NULL, 10),
		.period = strtoull(recording_info(rec, "period"), NULL, 10),
	};
	vec_for_each(account, &rec->accounts) {
		event.nr_samples += account->labelled ? account->nr_samples : 0;
		event.count += counts ? account->total.cpu_ns : 0;
	}
	*vec_push(&rec->events->events) = event;
}

/* Returns how many times @text has been seen, with this one. */
static u32 times_seen(struct interner *texts, u32_vec *times, const char *text)
{
	u32 id = interner_add_text(texts, text);

	return ++*vec_slot(times, id);
}

/* An event that was asked for twice on each kind of core makes two families. */
static void name_events(struct event_table *table)
{
	struct interner names = {}, families = {};
	u32_vec times = {}, firsts = {};

	vec_for_each(event, &table->events) {
		auto_free char *plain = event_name_without_core(event->spec.name);
		u32 seen = times_seen(&names, &times, event->spec.name);
		auto_free char *number = seen > 1 ? xformat("#%u", seen) : xformat("%s", "");
		bool added;
		u32 family, *first;

		event->name = xformat("%s%s", event->spec.name, number);
		event->plain_name = xformat("%s%s", plain ?: event->spec.name, number);
		event->family = event - table->events.at;
		if (!plain)
			continue;
		family = interner_add(&families, event->plain_name, strlen(event->plain_name),
				      &added);
		first = vec_slot(&firsts, family);
		*first = added ? event->family : *first;
		event->family = *first;
	}
	interner_deinit(&names);
	interner_deinit(&families);
	vec_deinit(&times);
	vec_deinit(&firsts);
}

bool event_table_finish(struct recording *rec)
{
	struct event_table *table = table_of(rec);
	u64 nr_plain = 0;

	if (!table->declared) {
		add_only_event(rec);
	} else {
		vec_for_each(account, &rec->accounts)
			nr_plain |= account->nr_samples;
	}
	name_events(table);
	return !nr_plain;
}

void event_table_destroy(struct event_table *table)
{
	if (!table)
		return;
	vec_for_each(event, &table->events) {
		free((char *)event->spec.name);
		free((char *)event->name);
		free((char *)event->plain_name);
	}
	vec_deinit(&table->events);
	event_view_destroy(table->view);
	free(table);
}

bool recording_declares_events(const struct recording *rec)
{
	return rec->events && rec->events->declared;
}

u32 recording_nr_events(const struct recording *rec)
{
	return rec->events->events.count;
}

const struct sampled_event *recording_event(const struct recording *rec, u32 id)
{
	return &rec->events->events.at[id];
}
