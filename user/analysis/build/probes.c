// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/build/probes.h"

#define LEAST_PROBES 5

/* What CMake, Meson and Kbuild call theirs. Autoconf's are known by being repeated. */
static const char *const marks[] = { "cmTC_", "CMakeScratch", "CMakeTmp", "meson-private",
				     "/dev/null" };

static const struct step *step_of(const struct jobs *jobs, u32 process)
{
	return &jobs->steps->all.at[jobs->processes.at[process].step];
}

static bool starts_a_compiler(const struct jobs *jobs, u32 index)
{
	const struct task_event *exec =
		jobs->steps->programs.all.at[jobs->processes.at[index].program].exec;
	const struct step *step = step_of(jobs, index);

	/* Without their arguments, all compiles have one name. */
	return (step->kind == STEP_COMPILE || step->kind == STEP_LINK) && exec && exec->args_size &&
	       step != step_of(jobs, jobs->processes.at[index].parent);
}

static bool is_marked(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (strstr(name, marks[i]))
			return true;
	return false;
}

/* The script that asked, or the driver. CMake asks each question through a make of its own. */
static u32 asker_of(const struct jobs *jobs, u32 index)
{
	u32 job = jobs->processes.at[index].job, above = jobs->processes.at[index].parent;

	while (job && jobs->all.at[job].process == index) {
		index = job_driver(jobs, job)->process;
		above = jobs->processes.at[index].parent ?: index;
		job = jobs->processes.at[index].job;
	}
	return above;
}

static void add_step(struct finding *finding, u32 name)
{
	for (u32 i = 0; i < finding->nr_steps; i++)
		if (finding->steps[i] == name)
			return;
	if (finding->nr_steps < MAX_FINDING_STEPS)
		finding->steps[finding->nr_steps++] = name;
}

struct finding probes_find(const struct jobs *jobs, const struct names *names, struct pace *paces)
{
	auto_free u32 *runs = xcalloc_array(interner_count(&names->texts), sizeof(u32));
	struct finding finding = { .kind = FINDING_PROBES };

	for (u32 index = 1; index < jobs->processes.count; index++)
		runs[step_of(jobs, index)->name] += starts_a_compiler(jobs, index);
	for (u32 index = 1; index < jobs->processes.count; index++) {
		const struct process *process = &jobs->processes.at[index];
		u32 name = step_of(jobs, index)->name;

		paces[index] = paces[process->parent];
		if (paces[index].cpu == 0 || !starts_a_compiler(jobs, index) ||
		    (runs[name] < LEAST_PROBES && !is_marked(names_text(names, name))))
			continue;
		paces[index] = (struct pace){ 0, 0 };
		finding.count++;
		finding.measure.cost.wall_ns += process_length(process);
		if (asker_of(jobs, index))
			add_step(&finding, step_of(jobs, asker_of(jobs, index))->name);
		add_step(&finding, name);
	}
	if (finding.count < LEAST_PROBES)
		finding.measure.cost.wall_ns = 0;
	return finding;
}
