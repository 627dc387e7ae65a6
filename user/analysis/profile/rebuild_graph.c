// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/file_edges.h"
#include "analysis/profile/rebuild_graph.h"

struct pair {
	u32 item;
	u32 value;
};

typedef VEC(struct pair) pair_vec;

struct builder {
	struct rebuild_graph *graph;
	const struct recording *rec;
	const struct steps *steps;
	struct interner paths;
	u32 *file_of_string; /* + 1: one path can have several strings */
	struct map writes;   /* a set of files with the jobs that wrote them */
};

static void drop_repeats(struct adjacency *lists, size_t nr_items, size_t nr_values)
{
	auto_free u32 *latest = xcalloc_array(nr_values, sizeof(u32)); /* item + 1 */
	size_t kept = 0;

	for (size_t item = 0; item < nr_items; item++) {
		size_t first = kept;

		adjacency_for_each(value, lists, item) {
			if (latest[*value] == item + 1)
				continue;
			latest[*value] = item + 1;
			lists->values[kept++] = *value;
		}
		lists->starts[item] = first;
	}
	lists->starts[nr_items] = kept;
}

/* Frees @pairs. Their items and values are below the two counts. */
static void adjacency_init(struct adjacency *lists, pair_vec *pairs, size_t nr_items,
			   size_t nr_values)
{
	lists->starts = xcalloc_array(nr_items + 1, sizeof(size_t));
	lists->values = xcalloc_array(pairs->count, sizeof(u32));
	vec_for_each(pair, pairs)
		lists->starts[pair->item]++;
	for (size_t item = 0; item < nr_items; item++)
		lists->starts[item + 1] += lists->starts[item];
	vec_for_each(pair, pairs)
		lists->values[--lists->starts[pair->item]] = pair->value;
	vec_deinit(pairs);
	drop_repeats(lists, nr_items, nr_values);
}

static void adjacency_deinit(struct adjacency *lists)
{
	free(lists->starts);
	free(lists->values);
}

/* A program comes after the one that started it. */
static void find_jobs(u32 *job_of_step, const struct steps *steps)
{
	auto_free bool *driven = xcalloc_array(steps->programs.all.count, sizeof(bool));

	for (u32 i = 1; i < steps->programs.all.count; i++) {
		u32 parent = steps->programs.all.at[i].parent, step = steps->of_program[i];
		u32 job_above = driven[parent] ? job_of_step[steps->of_program[parent]] : 0;
		bool is_driver = steps->all.at[step].kind == STEP_DRIVER;

		driven[i] = driven[parent] || is_driver;
		if (!is_driver && !job_of_step[step])
			job_of_step[step] = job_above ?: step;
	}
}

static u32 file_of(struct builder *builder, u32 path)
{
	if (!builder->file_of_string[path]) {
		u32 file = interner_add_text(&builder->paths, recording_string(builder->rec, path));

		vec_slot(&builder->graph->files, file)->path = path;
		builder->file_of_string[path] = file + 1;
	}
	return builder->file_of_string[path] - 1;
}

static u32 job_of(const struct builder *builder, u32 program)
{
	return builder->graph->job_of_step[builder->steps->of_program[program]];
}

static void find_dependents(struct builder *builder)
{
	size_t nr_steps = builder->steps->all.count;
	file_edge_vec edges = {};
	pair_vec pairs = {};

	file_edges_find(builder->rec, builder->steps, &edges);
	vec_for_each(edge, &edges) {
		u32 writer = job_of(builder, edge->writer), reader = job_of(builder, edge->reader);
		u32 file = file_of(builder, edge->path);

		builder->graph->files.at[file].shared |= edge->shared;
		if (!edge->shared && writer && reader && writer != reader)
			*vec_push(&pairs) = (struct pair){ writer, reader };
	}
	vec_deinit(&edges);
	adjacency_init(&builder->graph->dependents, &pairs, nr_steps, nr_steps);
}

static void find_writes(struct builder *builder)
{
	vec_for_each(use, &builder->rec->file_uses) {
		u32 file, program;

		if (!(use->flags & FILE_WRITTEN))
			continue;
		file = file_of(builder, use->path);
		program = programs_find(&builder->steps->programs, use->pid, use->time);
		builder->graph->files.at[file].written = true;
		map_set(&builder->writes, (u64)file << 32 | job_of(builder, program), 1);
	}
}

static void find_readers(struct builder *builder)
{
	const struct steps *steps = builder->steps;
	struct rebuild_graph *graph = builder->graph;
	pair_vec pairs = {};

	vec_for_each(use, &builder->rec->file_uses) {
		u32 program = programs_find(&steps->programs, use->pid, use->time);
		u32 job = job_of(builder, program), index = file_of(builder, use->path);
		struct rebuild_file *file = &graph->files.at[index];

		if (use->flags & FILE_WRITTEN || !job || file->shared ||
		    (file->written && map_get(&builder->writes, (u64)index << 32 | job)))
			continue;
		file->base = file->base ?: steps->bases[program];
		*vec_push(&pairs) = (struct pair){ index, steps->of_program[program] };
	}
	adjacency_init(&graph->readers, &pairs, graph->files.count, steps->all.count);
}

void rebuild_graph_init(struct rebuild_graph *graph, const struct recording *rec,
			const struct steps *steps)
{
	auto_free u32 *file_of_string = xcalloc_array(rec->strings.count, sizeof(u32));
	struct builder builder = { graph, rec, steps, .file_of_string = file_of_string };

	*graph = (struct rebuild_graph){ .job_of_step =
						 xcalloc_array(steps->all.count, sizeof(u32)) };
	find_jobs(graph->job_of_step, steps);
	find_dependents(&builder);
	find_writes(&builder);
	find_readers(&builder);
	interner_deinit(&builder.paths);
	map_deinit(&builder.writes);
}

void rebuild_graph_deinit(struct rebuild_graph *graph)
{
	vec_deinit(&graph->files);
	free(graph->job_of_step);
	adjacency_deinit(&graph->readers);
	adjacency_deinit(&graph->dependents);
}
