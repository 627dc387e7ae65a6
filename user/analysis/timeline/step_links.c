// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/timeline/step_links.h"

struct builder {
	struct step_links *links;
	const struct timelines *timelines;
	u32 place;
	struct map pairs;
};

/* Here both bars are an index + 1, or 0. The first reason that is given for a pair stays. */
static void add_link(struct builder *builder, struct step_link link)
{
	u64 pair = (u64)link.bar << 32 | link.on;

	if (!link.bar || !link.on || link.bar == link.on || map_get(&builder->pairs, pair))
		return;
	map_set(&builder->pairs, pair, 1);
	link.bar--;
	link.on--;
	*vec_push(&builder->links->all) = link;
}

static u32 bar_of_job(const struct builder *builder, const struct jobs *jobs, u32 job)
{
	return timelines_bar_of_step(builder->timelines, builder->place, job_step(jobs, job));
}

static void add_dependency(struct builder *builder, const struct jobs *jobs,
			   const struct dependency *dependency)
{
	add_link(builder, (struct step_link){ bar_of_job(builder, jobs, dependency->job),
					      bar_of_job(builder, jobs, dependency->on),
					      dependency->kind, dependency->barrier != NO_BARRIER,
					      dependency->file, dependency->time });
}

static void add_graph(struct builder *builder, const struct build_graph *graph)
{
	const struct dependencies *dependencies = &graph->dependencies;

	for (u32 job = 1; job < graph->jobs.all.count; job++) {
		for (enum certainty certainty = CERTAIN; certainty <= LIKELY; certainty++)
			dependency_for_each(dependency, dependencies, job)
				if (dependency->certainty == certainty)
					add_dependency(builder, &graph->jobs, dependency);
		if (dependencies->of_job[job].after.kind != AFTER_NOTHING)
			add_dependency(builder, &graph->jobs, &dependencies->of_job[job].after);
	}
}

static void add_path(struct builder *builder, const path_part_vec *parts)
{
	u32 before = 0;

	vec_for_each(part, parts) {
		u32 bar = part->account ? timelines_bar_of(builder->timelines, builder->place,
							   part->account) :
					  0;

		add_link(builder, (struct step_link){ bar, before, .kind = AFTER_NOTHING,
						      .time = part->start });
		if (bar)
			builder->links->path_ns.at[bar - 1] += part->end - part->start;
		before = bar;
	}
}

void step_links_init(struct step_links *links, const struct timelines *timelines, u32 place,
		     const struct predictor *predictor, const path_part_vec *parts)
{
	struct builder builder = { links, timelines, .place = place };
	size_t nr_bars = timelines->at[place].bars.count;

	*links = (struct step_links){ .path_ns = { xcalloc_array(nr_bars, sizeof(u64)), nr_bars,
						   nr_bars } };
	if (predictor_is_sound(predictor))
		add_graph(&builder, &predictor->graph);
	add_path(&builder, parts);
	map_deinit(&builder.pairs);
}

void step_links_deinit(struct step_links *links)
{
	vec_deinit(&links->all);
	vec_deinit(&links->path_ns);
}

const char *step_link_name(const struct step_link *link)
{
	if (link->kind == AFTER_NOTHING)
		return "path";
	return link->is_last_of_many ? "last" : dependency_kind_names[link->kind];
}
