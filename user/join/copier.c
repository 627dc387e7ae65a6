// SPDX-License-Identifier: GPL-2.0-only
#include "join/copier.h"

#define TAG_BIT(tag) (1ULL << (tag))
#define CARRIED_TAGS \
	((TAG_BIT(TAG_EVENT_SAMPLES + 1) - 1) | TAG_BIT(TAG_BREAK) | TAG_BIT(TAG_IDLE_PERIOD))

u32 copier_foreign_type(const struct recording *rec)
{
	return rec->tags & ~CARRIED_TAGS ? __builtin_ctzll(rec->tags & ~CARRIED_TAGS) : 0;
}

static void clear(u32_vec *ids, size_t count)
{
	ids->count = 0;
	vec_reach(ids, count);
}

static void count_namesakes(struct copier *copier)
{
	const struct recording *rec = copier->rec;
	struct interner names = {};
	struct map counts = {};

	clear(&copier->namesakes, rec->wait_objects.count);
	for (size_t id = 1; id < rec->wait_objects.count; id++) {
		const struct wait_object *object = &rec->wait_objects.at[id];
		u64 key = (u64)object->kind << 32 |
			  interner_add_text(&names, recording_string(rec, object->name));

		copier->namesakes.at[id] = map_get(&counts, key);
		map_set(&counts, key, copier->namesakes.at[id] + 1);
	}
	interner_deinit(&names);
	map_deinit(&counts);
}

/* Kinds of one name are one kind, unless a single source has both. */
static struct error *copy_span_kinds(struct copier *copier)
{
	for (u32 i = 0; i < recording_nr_span_kinds(copier->rec); i++) {
		struct span_kind kind = *recording_span_kind(copier->rec, i);
		u32 key[2] = { copier_string(copier, kind.name) };
		bool added;

		for (u32 before = 0; before < i; before++)
			key[1] += recording_span_kind(copier->rec, before)->name == kind.name;
		kind.name = key[0];
		copier->span_kinds[i] = interner_add(&copier->kind_names, key, sizeof(key), &added);
		if (copier->span_kinds[i] >= WPLAT_MAX_SPANS)
			return error_remedy(
				error_create("the runs have more than %d kinds of spans",
					     WPLAT_MAX_SPANS),
				"read fewer of them at once, with --time");
		if (added)
			writer_span_kind(copier->writer, &kind);
		else
			writer_replace_span_kind(copier->writer, copier->span_kinds[i], &kind);
	}
	return NULL;
}

static char *describe_events(const struct recording *rec)
{
	char *text = xformat("%s", "");

	for (u32 id = 0; recording_declares_events(rec) && id < recording_nr_events(rec); id++) {
		const struct event_spec *spec = &recording_event(rec, id)->spec;
		auto_free char *before = text;

		text = xformat("%s%s%s", before,
			       !id	       ? "" :
			       spec->is_member ? " with " :
						 ", ",
			       spec->name);
	}
	return text;
}

/* A recording declares all its events before its first sample, or none. */
static struct error *copy_events(struct copier *copier)
{
	const struct recording *rec = copier->rec;
	auto_free char *events = describe_events(rec);

	if (copier->events && strcmp(copier->events, events) != 0)
		return error_remedy(error_create("the runs sampled different events: %s, then %s",
						 *copier->events ? copier->events : "a clock",
						 *events ? events : "a clock"),
				    "read one of them, with --time");
	for (u32 id = 0; *events && id < recording_nr_events(rec); id++) {
		const struct sampled_event *event = recording_event(rec, id);

		if (!copier->events)
			writer_event(copier->writer, &event->spec);
		if (event->ns_per_count > 0)
			writer_event_time(copier->writer, id, event->ns_per_count);
	}
	copier->events = copier->events ?: xformat("%s", events);
	return NULL;
}

struct error *copier_turn_to(struct copier *copier, const struct recording *rec)
{
	copier->rec = rec;
	clear(&copier->strings, rec->strings.count);
	clear(&copier->stacks, rec->stacks.count);
	clear(&copier->dsos.of_source, rec->dsos.count);
	clear(&copier->symbols.of_source, rec->symbols.count);
	clear(&copier->frames.of_source, rec->frames.count);
	clear(&copier->objects.of_source, rec->wait_objects.count);
	count_namesakes(copier);
	return copy_events(copier) ?: copy_span_kinds(copier);
}

static void copied_ids_deinit(struct copied_ids *ids)
{
	vec_deinit(&ids->of_source);
	interner_deinit(&ids->known);
}

void copier_deinit(struct copier *copier)
{
	vec_deinit(&copier->strings);
	vec_deinit(&copier->stacks);
	copied_ids_deinit(&copier->dsos);
	copied_ids_deinit(&copier->symbols);
	copied_ids_deinit(&copier->frames);
	copied_ids_deinit(&copier->objects);
	vec_deinit(&copier->namesakes);
	interner_deinit(&copier->kind_names);
	free(copier->events);
	vec_deinit(&copier->path);
}

u32 copier_string(struct copier *copier, u32 id)
{
	if (id && !copier->strings.at[id])
		copier->strings.at[id] =
			writer_string(copier->writer, recording_string(copier->rec, id));
	return copier->strings.at[id];
}

/* Both the table and the writer number things in the order of first sight. */
static bool is_new(struct copied_ids *ids, u32 id, const void *thing, size_t size)
{
	bool added;

	ids->of_source.at[id] = interner_add(&ids->known, thing, size, &added) + 1;
	return added;
}

static u32 copy_dso(struct copier *copier, u32 id)
{
	if (id && !copier->dsos.of_source.at[id]) {
		struct dso dso = copier->rec->dsos.at[id];

		dso.path = copier_string(copier, dso.path);
		dso.build_id = copier_string(copier, dso.build_id);
		if (is_new(&copier->dsos, id, &dso, sizeof(dso)))
			writer_dso(copier->writer, &dso);
	}
	return copier->dsos.of_source.at[id];
}

static u32 copy_symbol(struct copier *copier, u32 id)
{
	if (id && !copier->symbols.of_source.at[id]) {
		struct symbol symbol = copier->rec->symbols.at[id];

		symbol.dso = copy_dso(copier, symbol.dso);
		symbol.name = copier_string(copier, symbol.name);
		if (is_new(&copier->symbols, id, &symbol, sizeof(symbol)))
			writer_symbol(copier->writer, &symbol);
	}
	return copier->symbols.of_source.at[id];
}

static u32 copy_frame(struct copier *copier, u32 id)
{
	if (!copier->frames.of_source.at[id]) {
		struct frame frame = copier->rec->frames.at[id];

		frame.symbol = copy_symbol(copier, frame.symbol);
		frame.file = copier_string(copier, frame.file);
		if (is_new(&copier->frames, id, &frame, sizeof(frame)))
			writer_frame(copier->writer, &frame);
	}
	return copier->frames.of_source.at[id];
}

static u32 copy_stack(struct copier *copier, u32 id)
{
	const struct stack *stacks = copier->rec->stacks.at;
	u32 *outermost;

	if (!id || copier->stacks.at[id])
		return copier->stacks.at[id];
	vec_reach(&copier->path, FORMAT_MAX_DEPTH);
	outermost = copier->path.at + FORMAT_MAX_DEPTH;
	for (u32 stack = id; stack; stack = stacks[stack].caller)
		*--outermost = stacks[stack].frame;
	for (u32 *frame = outermost; frame < copier->path.at + FORMAT_MAX_DEPTH; frame++)
		*frame = copy_frame(copier, *frame);
	copier->stacks.at[id] = writer_stack(copier->writer, outermost,
					     copier->path.at + FORMAT_MAX_DEPTH - outermost);
	return copier->stacks.at[id];
}

static u32 copy_wait_object(struct copier *copier, u32 id)
{
	if (id && !copier->objects.of_source.at[id]) {
		const struct wait_object *source = &copier->rec->wait_objects.at[id];
		struct wait_object object = { .kind = source->kind,
					      .name = copier_string(copier, source->name) };
		const u64 identity[] = { copier->boot, object.kind, object.name,
					 source->key ?: copier->namesakes.at[id] };

		if (is_new(&copier->objects, id, identity, sizeof(identity)))
			writer_wait_object(copier->writer, &object);
	}
	return copier->objects.of_source.at[id];
}

struct account_label copier_label(struct copier *copier, const struct account_label *label)
{
	struct account_label copy = *label;

	copy.comm = copier_string(copier, label->comm);
	copy.cgroup = copier_string(copier, label->cgroup);
	return copy;
}

struct plain_walk {
	event_sample_visitor *visit;
	void *context;
};

static void visit_plain(const struct sample *sample, void *context)
{
	const struct plain_walk *walk = context;

	walk->visit(sample, 0, NULL, 0, walk->context);
}

void copier_for_each_sample(const struct copier *copier, event_sample_visitor *visit, void *context)
{
	if (recording_declares_events(copier->rec))
		recording_for_each_event_sample(copier->rec, visit, context);
	else
		recording_for_each_sample(copier->rec, visit_plain,
					  &(struct plain_walk){ visit, context });
}

void copier_write_sample(struct copier *copier, struct sample sample, u32 event, const u64 *counts,
			 u32 nr_counts)
{
	sample.stack = copy_stack(copier, sample.stack);
	sample.syscall = copier_string(copier, sample.syscall);
	if (counts)
		writer_event_sample(copier->writer, &sample, event, counts, nr_counts);
	else
		writer_sample(copier->writer, &sample);
}

struct wait copier_wait(struct copier *copier, const struct wait *wait)
{
	struct wait copy = *wait;

	copy.waker = copier_string(copier, wait->waker);
	copy.stack = copy_stack(copier, wait->stack);
	copy.syscall = copier_string(copier, wait->syscall);
	copy.object = copy_wait_object(copier, wait->object);
	copy.holder = copier_string(copier, wait->holder);
	return copy;
}

struct task_event copier_task_event(struct copier *copier, const struct task_event *event)
{
	struct task_event copy = *event;

	copy.name = copier_string(copier, event->name);
	copy.cwd = copier_string(copier, event->cwd);
	copy.step_name = copier_string(copier, event->step_name);
	return copy;
}

struct wplat_waits copier_account_waits(const struct copier *copier, const struct account *account)
{
	struct wplat_waits waits = account->waits ? *account->waits : (struct wplat_waits){};
	const char *waker = recording_string(copier->rec, account->waker);

	memcpy(waits.waker_comm, waker, strnlen(waker, sizeof(waits.waker_comm)));
	return waits;
}
