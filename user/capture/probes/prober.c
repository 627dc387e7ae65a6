// SPDX-License-Identifier: GPL-2.0-only
#include "capture/probes/overwrites.h"
#include "capture/probes/prober.h"
#include "capture/probes/search.h"
#include "capture/probes/target_files.h"

#define MAX_MESSAGES_OF_POINT 8
#define SCAN_INTERVAL NS_PER_S

struct prober {
	struct engine *engine;
	point_vec points;
	VEC(struct point_search) searches; /* one for each point */
	struct target_files files;
	struct file_table *table;
	probed_file_vec probed;
	probe_message_vec messages;
	size_t nr_probes;
	bool started;
	u64 next_scan;
	u64 unfired; /* a bit for each kind of span */
};

/* Takes over @text. With -a, any number of files may have the name. */
static void say(struct prober *prober, struct point_search *search, bool warning,
		struct error *text)
{
	if (search && search->nr_messages++ >= MAX_MESSAGES_OF_POINT)
		error_destroy(text);
	else
		*vec_push(&prober->messages) = (struct probe_message){ text, warning };
}

/* Where probes share an instruction, one span ends before the next begins, and no sooner. */
static int rank_at_instruction(const struct wplat_probe *probe)
{
	if (probe->flags & WPLAT_PROBE_RETURNED || probe->role == WPLAT_PROBE_END)
		return 0;
	return probe->role == WPLAT_PROBE_ENTRY || probe->role == WPLAT_PROBE_BEGIN ? 1 : 2;
}

static int compare_probes(const void *left, const void *right)
{
	const struct wplat_probe *a = left, *b = right;

	return COMPARE(a->offset, b->offset)				       ?:
		       COMPARE(rank_at_instruction(a), rank_at_instruction(b)) ?:
		       memcmp(a, b, sizeof(*a));
}

static struct error *submit(struct prober *prober, struct probe_set *set)
{
	struct error *error;
	size_t kept = 0;

	vec_sort(&set->probes, compare_probes);
	vec_for_each(probe, &set->probes)
		if (!kept || memcmp(probe, &set->probes.at[kept - 1], sizeof(*probe)) != 0)
			set->probes.at[kept++] = *probe;
	set->probes.count = kept;
	if (prober->nr_probes + kept > WPLAT_MAX_PROBES)
		return error_remedy(
			error_create(
				"cannot probe %s: that makes %zu probes, and a recording has room for %d",
				set->name, prober->nr_probes + kept, WPLAT_MAX_PROBES),
			"give fewer spans, or name each one's file: FILE:FUNCTION");
	prober->nr_probes += kept;
	error = kept ? prober->engine->type->probe(prober->engine, set) : NULL;
	if (!error)
		span_costs_note(&prober->engine->costs, set);
	return error;
}

static void note_placed(struct prober *prober, struct point_search *search,
			const struct code_file *file, struct sites *sites)
{
	const struct point *point = search->point;
	const char *name = point->kind == POINT_USDT ? point->text : sites->name;

	search->nr_files++;
	say(prober, search, false,
	    error_create(
		    "probing %s in %s%s", name, file->path,
		    prober->started ?
			    ", which was loaded after the start: its earliest spans may be missing" :
			    ""));
	vec_for_each(caveat, &sites->caveats)
		say(prober, search, true, *caveat);
	sites->caveats.count = 0;
}

/*
 * Before the start, a refusal ends the recording if it is of the first file with the name, and any
 * other is a warning.
 */
static struct error *search_file(struct prober *prober, struct code_file *file)
{
	auto_free struct sites *found = xcalloc_array(prober->searches.count, sizeof(*found));
	struct probe_set set = { .fd = file->fd, .name = file->path };
	struct error *error = NULL;

	for (size_t i = 0; i < prober->searches.count && !error; i++) {
		struct point_search *search = &prober->searches.at[i];

		if (point_search_wants(search, file))
			error = point_search_file(search, file, prober->started, &found[i]);
		if (error)
			found[i].probes.count = 0;
		if (error && (prober->started || search->nr_files)) {
			say(prober, search, true, error);
			error = NULL;
		}
		vec_for_each(probe, &found[i].probes)
			*vec_push(&set.probes) = *probe;
	}
	if (!error && set.probes.count)
		overwrites_watch(&prober->probed, file);
	error = error ?: submit(prober, &set);
	for (size_t i = 0; i < prober->searches.count; i++) {
		if (found[i].probes.count && !error)
			note_placed(prober, &prober->searches.at[i], file, &found[i]);
		prober->searches.at[i].refused |= found[i].probes.count && error;
		sites_deinit(&found[i]);
	}
	vec_deinit(&set.probes);
	return error;
}

static struct error *search_fresh_files(struct prober *prober)
{
	code_file_vec files = target_files_take(&prober->files);
	struct error *error = NULL;

	vec_for_each(file, &files) {
		error = error ?: search_file(prober, *file);
		if (error && prober->started) {
			say(prober, prober->searches.at, true, error);
			error = NULL;
		}
		code_file_destroy(*file);
	}
	vec_deinit(&files);
	return error;
}

static struct error *probe_kernel(struct prober *prober, struct point_search *search)
{
	const struct point *point = search->point;
	struct probe_set set = { .fd = -1, .name = point->name };
	struct error *error;

	*vec_push(&set.probes) =
		(struct wplat_probe){ .span = point->span,
				      .role = point->role == WPLAT_PROBE_ENTRY ? WPLAT_PROBE_CALL :
										 point->role };
	error = probe_set_argument(set.probes.at, point) ?: submit(prober, &set);
	vec_deinit(&set.probes);
	search->nr_files = !error;
	return error ? point_search_explain_kernel(search, error) : NULL;
}

/* A file that the user names need not be one that the target has mapped yet. */
static void add_named_file(struct prober *prober, struct point_search *search)
{
	const char *name = search->point->file;

	vec_for_each(file, &prober->files.fresh)
		if (!strchr(name, '/') && point_search_wants(search, *file))
			return;
	target_files_add_named(&prober->files, name, &search->named);
}

static struct error *check_placed(struct prober *prober, struct point_search *search)
{
	const struct point *point = search->point;
	struct error *error;
	char *message;

	if (search->nr_files)
		return NULL;
	error = point_search_explain(search);
	if (!prober->files.open_ended ||
	    (search->inlined_into && !prober->engine->options->target.machine) ||
	    (point->file && search->saw_file))
		return error;
	message = xformat("%s; it is probed if it turns up later", error->message);
	free(error->message);
	error->message = message;
	say(prober, NULL, true, error);
	return NULL;
}

static void take_mapping(const struct mapping_notice *notice, void *context)
{
	target_files_add_mapped(context, notice);
}

static struct error *probe_files(struct prober *prober, u32 held)
{
	struct error *error;

	target_files_init(&prober->files, prober->engine->options, held);
	vec_for_each(search, &prober->searches)
		if (search->point->file)
			add_named_file(prober, search);
	error = search_fresh_files(prober);
	vec_for_each(search, &prober->searches)
		error = error ?: check_placed(prober, search);
	prober->table->on_pin = take_mapping;
	prober->table->context = &prober->files;
	return error;
}

struct error *prober_create(struct engine *engine, u32 held, struct prober **created)
{
	struct prober *prober = *created = xnew(struct prober);
	struct error *error = points_parse(&prober->points, engine->options);
	bool needs_files = false;

	prober->engine = engine;
	prober->table = engine->files;
	if (!error && !engine->type->probe)
		return error_create("the %s engine has no probes", engine->type->name);
	vec_for_each(point, &prober->points) {
		*vec_push(&prober->searches) = (struct point_search){ .point = point };
		prober->unfired |= 1ULL << point->span;
		needs_files |= point->kind != POINT_KERNEL;
	}
	vec_for_each(search, &prober->searches)
		if (!error && search->point->kind == POINT_KERNEL)
			error = probe_kernel(prober, search);
	if (!error && needs_files)
		error = probe_files(prober, held);
	prober->started = true;
	return error;
}

void prober_step(struct prober *prober, const byte_vec *batch, bool stopped)
{
	if (!prober)
		return;
	batch_for_each(record, batch) {
		const struct wplat_record_span *span = (const void *)record;

		if (!prober->unfired)
			break;
		if (record->type == WPLAT_RECORD_SPAN && span->span < WPLAT_MAX_SPANS)
			prober->unfired &= ~(1ULL << span->span);
	}
	if (stopped || !prober->files.options)
		return;
	if (prober->engine->options->target.cgroups.count && clock_now() >= prober->next_scan) {
		target_files_scan(&prober->files);
		prober->next_scan = clock_now() + SCAN_INTERVAL;
	}
	error_destroy(search_fresh_files(prober));
}

bool prober_must_stop(struct prober *prober)
{
	const char *path = prober ? overwrites_check(&prober->probed) : NULL;

	if (path)
		say(prober, NULL, true,
		    error_remedy(
			    error_create(
				    "the recording ends here: %s is being written over, and its probes would break the new code",
				    path),
			    "build it before you record, or remove the old file before you write the new one"));
	return path;
}

bool prober_is_waiting(const struct prober *prober)
{
	for (size_t i = 0; prober && i < prober->searches.count; i++)
		if (!prober->searches.at[i].nr_files && !prober->searches.at[i].refused)
			return true;
	return false;
}

bool prober_finish(struct prober *prober)
{
	u64 unplaced = 0, placed = 0;

	if (!prober)
		return true;
	vec_for_each(search, &prober->searches) {
		if (!search->nr_files && !search->refused)
			say(prober, NULL, true, point_search_explain(search));
		if (!search->nr_files)
			unplaced |= 1ULL << search->point->span;
	}
	for (size_t i = 0; i < prober->engine->options->spans.count; i++) {
		if (unplaced >> i & 1)
			continue;
		placed++;
		if (prober->unfired >> i & 1)
			say(prober, NULL, true,
			    error_remedy(
				    error_create("the span '%s' had its probes, and never happened",
						 prober->engine->options->spans.at[i]),
				    "record while the target runs that code; a call that was inlined passes no probe"));
	}
	return placed;
}

probe_message_vec prober_take_messages(struct prober *prober)
{
	probe_message_vec messages = {};

	if (prober) {
		messages = prober->messages;
		prober->messages = (probe_message_vec){};
	}
	return messages;
}

void prober_destroy(struct prober *prober)
{
	if (!prober)
		return;
	prober->table->on_pin = NULL;
	overwrites_deinit(&prober->probed);
	vec_for_each(message, &prober->messages)
		error_destroy(message->text);
	vec_deinit(&prober->messages);
	vec_for_each(search, &prober->searches)
		point_search_deinit(search);
	vec_deinit(&prober->searches);
	target_files_deinit(&prober->files);
	points_deinit(&prober->points);
	free(prober);
}
