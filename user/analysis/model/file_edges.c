// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/file_edges.h"

/* An archive is written by ar and then by ranlib, and a program by its linker and by strip. */
#define MOST_WRITERS 3

struct write {
	u32 file;
	u32 program;
	u64 time;
	bool shared;
};

struct finder {
	const struct recording *rec;
	const struct steps *steps;
	struct interner paths;
	u32 *file_of_string; /* + 1: one path can have several strings */
	VEC(struct write) writes;
};

static u32 file_of(struct finder *finder, u32 path)
{
	if (!finder->file_of_string[path])
		finder->file_of_string[path] =
			interner_add_text(&finder->paths, recording_string(finder->rec, path)) + 1;
	return finder->file_of_string[path] - 1;
}

static int compare_writes(const void *left, const void *right)
{
	const struct write *a = left, *b = right;

	return COMPARE(a->file, b->file) ?: COMPARE(a->time, b->time);
}

static void find_writes(struct finder *finder)
{
	const struct steps *steps = finder->steps;

	vec_for_each(use, &finder->rec->file_uses) {
		u32 program = use->flags & FILE_WRITTEN ?
				      programs_find(&steps->programs, use->pid, use->time) :
				      0;

		if (program && steps->all.at[steps->of_program[program]].kind != STEP_DRIVER)
			*vec_push(&finder->writes) = (struct write){ file_of(finder, use->path),
								     program, use->time, false };
	}
	vec_sort(&finder->writes, compare_writes);
}

static void mark_shared(struct finder *finder)
{
	const u32 *step_of = finder->steps->of_program;
	struct write *all = finder->writes.at;

	for (size_t first = 0, end; first < finder->writes.count; first = end) {
		u32 writers = 1;

		for (end = first + 1;
		     end < finder->writes.count && all[end].file == all[first].file; end++)
			writers += step_of[all[end].program] != step_of[all[end - 1].program];
		for (size_t i = first; i < end; i++)
			all[i].shared = writers > MOST_WRITERS;
	}
}

void file_edges_find(const struct recording *rec, const struct steps *steps, file_edge_vec *edges)
{
	auto_free u32 *file_of_string = xcalloc_array(rec->strings.count, sizeof(u32));
	struct finder finder = { rec, steps, .file_of_string = file_of_string };
	size_t nr_written;

	find_writes(&finder);
	mark_shared(&finder);
	nr_written = interner_count(&finder.paths);
	vec_for_each(use, &rec->file_uses) {
		struct write read = { file_of(&finder, use->path), .time = use->time };
		const struct write *write;
		size_t before;

		if (use->flags & FILE_WRITTEN || read.file >= nr_written)
			continue;
		before = vec_count_leading(item, &finder.writes, compare_writes(item, &read) <= 0);
		write = before ? &finder.writes.at[before - 1] : NULL;
		read.program = programs_find(&steps->programs, use->pid, use->time);
		if (write && write->file == read.file && read.program &&
		    steps->of_program[write->program] != steps->of_program[read.program])
			*vec_push(edges) =
				(struct file_edge){ write->program, read.program, write->time,
						    use->path, write->shared };
	}
	interner_deinit(&finder.paths);
	vec_deinit(&finder.writes);
}
