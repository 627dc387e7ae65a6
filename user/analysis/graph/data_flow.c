// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/graph/data_flow.h"
#include "analysis/model/file_edges.h"
#include "util/path.h"

static bool ends_with(const char *text, const char *ending)
{
	size_t length = strlen(text), wanted = strlen(ending);

	return length >= wanted && !strcmp(text + length - wanted, ending);
}

static u32 enclosing_job(const struct jobs *jobs, u32 job)
{
	return jobs->processes.at[job_driver(jobs, job)->process].job;
}

/* Moves both out to the jobs of one driver that they lie in. A script's steps need no edge. */
static bool find_siblings(const struct jobs *jobs, u32 *a, u32 *b)
{
	const struct job *all = jobs->all.at;

	while (*a && *b && all[*a].driver != all[*b].driver) {
		u32 *deeper = all[*a].depth > all[*b].depth ? a : b;

		*deeper = enclosing_job(jobs, *deeper);
	}
	return *a && *b && *a != *b;
}

static void add_file(struct dependencies *dependencies, const struct jobs *jobs,
		     const struct file_edge *edge, struct map *seen)
{
	u32 writer = jobs->process_of[edge->writer];
	struct dependency dependency = {
		.job = jobs->processes.at[jobs->process_of[edge->reader]].job,
		.on = jobs->processes.at[writer].job,
		.file = edge->path,
		.kind = AFTER_FILE,
		.certainty = edge->shared ? POSSIBLE : CERTAIN,
	};
	u64 start, key;

	if (!find_siblings(jobs, &dependency.job, &dependency.on) || dependency.on > dependency.job)
		return;
	start = job_process(jobs, dependency.job)->start;
	dependency.time = job_process(jobs, dependency.on)->end;
	if (edge->written > start)
		return;
	/* With one slot, nothing shows that cargo would have gone on at the metadata. */
	if (dependency.time > start ||
	    ends_with(recording_string(jobs->rec, edge->path), ".rmeta")) {
		dependency.writer = writer;
		dependency.time = MIN(MAX(edge->written, jobs->processes.at[writer].start),
				      jobs->processes.at[writer].end);
	}
	key = (u64)dependency.job << 32 | dependency.on;
	if (map_get(seen, key))
		return;
	if (!dependency.writer && !edge->shared)
		map_set(seen, key, 1);
	*vec_push(&dependencies->all) = dependency;
}

static void mark_writers(struct dependencies *dependencies, const struct jobs *jobs)
{
	vec_for_each(use, &jobs->rec->file_uses) {
		u32 program = use->flags & FILE_WRITTEN ?
				      programs_find(&jobs->steps->programs, use->pid, use->time) :
				      0;

		for (u32 job = jobs->processes.at[jobs->process_of[program]].job;
		     job && !dependencies->of_job[job].wrote; job = enclosing_job(jobs, job))
			dependencies->of_job[job].wrote = true;
	}
}

/* The file that rustc was given, or else a name in the folder where the job ran. */
static char *source_of(const struct jobs *jobs, u32 job)
{
	const struct task_event *exec =
		jobs->steps->programs.all.at[job_process(jobs, job)->program].exec;
	const char *source = "build.rs";

	if (!exec || !exec->cwd)
		return NULL;
	for (size_t at = 0; at < exec->args_size; at += strlen(exec->args + at) + 1)
		if (ends_with(exec->args + at, ".rs"))
			source = exec->args + at;
	return path_resolve(recording_string(jobs->rec, exec->cwd), source);
}

struct packages {
	struct interner keys;
	u32_vec latest; /* by key: a job */
};

static u32 *latest_of(struct packages *packages, const char *key)
{
	u32 id = interner_add_text(&packages->keys, key);

	return vec_slot(&packages->latest, id);
}

/* A build script speaks to cargo through a pipe. The crates under its folder wait for it. */
static u32 script_before(struct packages *packages, const struct jobs *jobs, u32 job,
			 const char *name)
{
	auto_free char *path = source_of(jobs, job);
	char *slash = path ? strrchr(path, '/') : NULL;
	u32 before = 0;

	if (slash && ends_with(name, "/build.rs")) {
		*slash = '\0';
		before = *latest_of(packages, path);
		*latest_of(packages, path) = job;
		return before;
	}
	for (; slash && !before; slash = strrchr(path, '/')) {
		*slash = '\0';
		before = *latest_of(packages, path);
	}
	return before;
}

/* Go makes one package with several programs in turn. */
static void connect_packages(struct dependencies *dependencies, const struct jobs *jobs,
			     const struct driver *driver, const struct interner *names)
{
	struct packages packages = {};

	for (u32 job = driver->first_job; job; job = jobs->all.at[job].next) {
		const struct step *step = job_step(jobs, job);
		const char *name = interner_get(names, step->plain_name);
		u32 before = 0;

		if (step->kind == STEP_PACKAGE) {
			before = *latest_of(&packages, name);
			*latest_of(&packages, name) = job;
		} else if (step->kind == STEP_CRATE || step->kind == STEP_SCRIPT) {
			before = script_before(&packages, jobs, job, name);
		}
		if (before && job_process(jobs, before)->end <= job_process(jobs, job)->start)
			*vec_push(&dependencies->all) =
				(struct dependency){ job, before, job_process(jobs, before)->end,
						     .kind = AFTER_SEQUENCE };
	}
	interner_deinit(&packages.keys);
	vec_deinit(&packages.latest);
}

void data_flow_find(struct dependencies *dependencies, const struct jobs *jobs,
		    const struct interner *names)
{
	file_edge_vec edges = {};
	struct map seen = {};

	if (jobs->all.count < 2)
		return;
	mark_writers(dependencies, jobs);
	file_edges_find(jobs->rec, jobs->steps, &edges);
	vec_for_each(edge, &edges)
		add_file(dependencies, jobs, edge, &seen);
	vec_deinit(&edges);
	map_deinit(&seen);
	vec_for_each(driver, &jobs->drivers)
		if (driver->rule && driver->rule->names_inputs)
			connect_packages(dependencies, jobs, driver, names);
}
