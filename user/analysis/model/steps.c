// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/steps.h"
#include "util/file.h"

/* Under a script, a utility or a program with no rule must run this long to be a step. */
#define LONGEST_UTILITY NS_PER_S
#define LONGEST_PROBE (50 * NS_PER_MS)

/* What a program hands down to those that it starts. */
struct inherited {
	u32 flags;	 /* of its rule */
	u32 driver;	 /* the outermost one above it */
	u32 latest_pass; /* the step of the latest compiler pass that it started */
};

/* What is known of a step until all of its programs have been seen. */
struct draft {
	u32 flags;
	u32 nr_sources;
	u32 suffix;	 /* its id + 1 among the builder's, or 0 */
	u32 link;	 /* if it compiles and then links: the name of that step, + 1 */
	u32 nr_children; /* those of one name in a row count as one */
	u32 child;	 /* the latest */
};

typedef VEC(const char *) word_vec;

struct builder {
	struct steps *steps;
	const struct recording *rec;
	struct interner *texts;
	struct inherited *inherited;
	VEC(struct draft) drafts;
	struct interner suffixes;
	struct interner archives; /* of Go's programs */
	u32_vec packages;	  /* by archive: the name of the step that made it */
	struct map stored;	  /* from a step's number in a cut recording to its index */
	word_vec words;		  /* of the program in hand */
};

static struct command command_of(const struct steps *steps, const struct recording *rec, u32 index,
				 word_vec *words)
{
	const struct program *program = &steps->programs.all.at[index];
	const struct task_event *exec = program->exec ?: &(const struct task_event){};

	for (size_t at = 0; at < exec->args_size; at += strlen(exec->args + at) + 1)
		*vec_push(words) = exec->args + at;
	*vec_push(words) = NULL;
	/* An empty first word names nothing. */
	if (words->at[0] && !*words->at[0])
		words->at[0] = NULL;
	return (struct command){
		.program = path_basename(recording_string(rec, program->comm ?: exec->name)),
		.words = words->at,
		.folder = recording_string(rec, exec->cwd),
		.base = recording_string(rec, steps->bases[index]),
	};
}

char *steps_command_line(const struct steps *steps, const struct recording *rec, u32 program)
{
	word_vec words = {};
	struct command command = command_of(steps, rec, program, &words);
	struct rule_match match = step_rules_apply(&command);
	char *line;

	if (!*command.words)
		line = xformat("%s", command.program);
	else if (match.kind >= STEP_COMPILE && match.kind <= STEP_PACKAGE)
		line = xformat("%s: %s", path_basename(*command.words), match.name);
	else
		line = command_shorten(&command);
	rule_match_deinit(&match);
	vec_deinit(&words);
	return line;
}

/*
 * Paths are shown from where the outermost driver runs its commands, which -C makes differ from
 * where it started. Without a driver, they are shown from where the first program started.
 */
static void choose_base(struct builder *builder, u32 index)
{
	const struct program *program = &builder->steps->programs.all.at[index];
	u32 driver = builder->inherited[index].driver, *bases = builder->steps->bases;
	u32 folder = program->exec ? program->exec->cwd : 0;

	if (!driver) {
		bases[index] = bases[program->parent] ?: folder;
		return;
	}
	bases[driver] = bases[driver] ?: folder;
	bases[index] = bases[driver];
}

static u32 add_step(struct builder *builder, const struct rule_match *match, u32 name, u32 parent)
{
	u32 index = builder->steps->all.count;
	struct draft *above;

	*vec_push(&builder->steps->all) =
		(struct step){ .name = name, .plain_name = name, .kind = match->kind };
	*vec_push(&builder->drafts) =
		(struct draft){ .flags = match->flags, .nr_sources = match->nr_sources };
	if (match->suffix)
		builder->drafts.at[index].suffix =
			interner_add_text(&builder->suffixes, match->suffix) + 1;
	if (match->link)
		builder->drafts.at[index].link = interner_add_text(builder->texts, match->link) + 1;
	above = &builder->drafts.at[parent];
	above->nr_children += !above->child || builder->steps->all.at[above->child].name != name;
	above->child = index;
	return index;
}

static u32 name_of(struct builder *builder, const struct program *program,
		   const struct command *command, const struct rule_match *match)
{
	bool missed = program->exec && program->exec->flags & TASK_ARGS_MISSED;
	auto_free char *plain =
		missed && !match->name ? xformat("%s (arguments missed)", command->program) : NULL;

	return interner_add_text(builder->texts, match->name ?: plain ?: command->program);
}

/* gcc compiles each of its files with one cc1 and then one as, and may link them last. */
static u32 step_of_pass(struct builder *builder, const struct rule_match *match, u32 name,
			const char *program, u32 compiler)
{
	u32 step = builder->steps->of_program[compiler];
	u32 *latest = &builder->inherited[compiler].latest_pass;

	if (!strcmp(program, "as") && *latest)
		return *latest;
	if (match->kind == STEP_LINK && builder->drafts.at[step].link)
		return add_step(builder, match, builder->drafts.at[step].link - 1, step);
	if (builder->drafts.at[step].nr_sources == 1 || !match->name || match->kind == STEP_OTHER ||
	    builder->steps->all.at[step].name == name)
		return step;
	*latest = add_step(builder, match, name, step);
	return *latest;
}

static bool is_part_of_parent(const struct program *program, const struct rule_match *match,
			      enum step_kind kind_above, u32 flags_above)
{
	u64 length = program->end - program->start;

	if (match->flags & RULE_QUESTION && kind_above == STEP_DRIVER)
		return length < LONGEST_UTILITY;
	if (match->flags & RULE_DELAY)
		return kind_above == STEP_SCRIPT;
	if (match->flags & RULE_UTILITY)
		return length < LONGEST_UTILITY &&
		       (kind_above == STEP_SCRIPT || flags_above & RULE_WRAPPER);
	return kind_above == STEP_SCRIPT && length < LONGEST_PROBE &&
	       (match->kind == STEP_OTHER || !match->name);
}

static u32 stored_step(struct builder *builder, const struct task_event *exec)
{
	struct rule_match match = { .kind = exec->step_kind < NR_STEP_KINDS ? exec->step_kind :
									      STEP_OTHER };
	const char *name = recording_string(builder->rec, exec->step_name);

	if (!map_get(&builder->stored, exec->step))
		map_set(&builder->stored, exec->step,
			add_step(builder, &match, interner_add_text(builder->texts, name), 0));
	return map_get(&builder->stored, exec->step);
}

static u32 choose_step(struct builder *builder, u32 index, const struct command *command,
		       const struct rule_match *match)
{
	const struct program *all = builder->steps->programs.all.at, *program = &all[index];
	u32 parent = program->parent, above = builder->steps->of_program[parent];
	u32 name = name_of(builder, program, command, match),
	    flags = builder->inherited[parent].flags;
	const struct step *step = &builder->steps->all.at[above];

	if (flags & RULE_SEALED)
		return above;
	if (flags & RULE_COMPILER && match->flags & RULE_PASS)
		return step_of_pass(builder, match, name, command->program,
				    all[parent].exec ? parent : all[parent].parent);
	if (above && step->name == name && match->kind != STEP_DRIVER)
		return above;
	if (is_part_of_parent(program, match, step->kind, flags))
		return above;
	return add_step(builder, match, name, above);
}

/* A Go program's link takes its name from the package that it links. */
static void connect_archives(struct builder *builder, struct rule_match *match)
{
	const char *archive = match->makes ?: match->links, *package;
	u32 index = archive ? interner_add_text(&builder->archives, archive) : 0;

	if (match->makes)
		*vec_slot(&builder->packages, index) =
			interner_add_text(builder->texts, match->name);
	if (!match->links || !*vec_slot(&builder->packages, index))
		return;
	package = interner_get(builder->texts, builder->packages.at[index]);
	free(match->name);
	match->name = xformat("%s%s", step_kind_names[STEP_LINK], strchr(package, ' '));
}

static void place_program(struct builder *builder, u32 index)
{
	struct steps *steps = builder->steps;
	const struct program *program = &steps->programs.all.at[index];
	const struct inherited *above = &builder->inherited[program->parent];
	struct inherited *own = &builder->inherited[index];
	struct command command;
	struct rule_match match;

	*own = (struct inherited){ .flags = above->flags, .driver = above->driver };
	choose_base(builder, index);
	if (!program->exec && program->parent) {
		steps->of_program[index] = steps->of_program[program->parent];
		return;
	}
	builder->words.count = 0;
	command = command_of(steps, builder->rec, index, &builder->words);
	match = step_rules_apply(&command);
	connect_archives(builder, &match);
	steps->of_program[index] = program->exec && program->exec->step ?
					   stored_step(builder, program->exec) :
					   choose_step(builder, index, &command, &match);
	own->flags = match.flags | (above->flags & RULE_SEALED);
	if (match.kind == STEP_DRIVER && !own->driver) {
		own->driver = index;
		steps->bases[index] = 0;
	}
	rule_match_deinit(&match);
}

/* A step comes after the one that started it, so the innermost wrappers are settled first. */
static void merge_wrappers(struct builder *builder)
{
	struct steps *steps = builder->steps;
	auto_free u32 *target = xcalloc_array(steps->all.count, sizeof(u32));

	for (u32 i = steps->all.count; --i;) {
		const struct draft *draft = &builder->drafts.at[i];

		target[i] = draft->flags & RULE_WRAPPER && draft->nr_children == 1 ?
				    target[draft->child] :
				    i;
	}
	for (size_t i = 0; i < steps->programs.all.count; i++)
		steps->of_program[i] = target[steps->of_program[i]];
}

/* Steps of one name get their suffixes only if those differ. */
static void tell_apart(struct builder *builder)
{
	const u64 several = ~0ULL;
	struct map suffixes = {};

	vec_for_each(step, &builder->steps->all) {
		u32 suffix = builder->drafts.at[step - builder->steps->all.at].suffix;
		u64 seen = map_get(&suffixes, step->name);

		if (suffix)
			map_set(&suffixes, step->name, !seen || seen == suffix ? suffix : several);
	}
	vec_for_each(step, &builder->steps->all) {
		u32 suffix = builder->drafts.at[step - builder->steps->all.at].suffix;
		auto_free char *name = NULL;

		if (!suffix || map_get(&suffixes, step->name) != several)
			continue;
		name = xformat("%s%s", interner_get(builder->texts, step->name),
			       interner_get(&builder->suffixes, suffix - 1));
		step->name = interner_add_text(builder->texts, name);
	}
	map_deinit(&suffixes);
}

static void time_steps(struct steps *steps)
{
	const struct program *all = steps->programs.all.at;

	/* Backwards, so that each step's first program has the last word. */
	for (u32 i = steps->programs.all.count; --i;) {
		struct step *step = &steps->all.at[steps->of_program[i]];

		step->start = all[i].start;
		step->end = MAX(step->end, all[i].end);
		step->status = all[all[i].process].status;
	}
}

void steps_init(struct steps *steps, const struct recording *rec, struct interner *texts)
{
	struct builder builder = { .steps = steps, .rec = rec, .texts = texts };
	size_t count;

	*steps = (struct steps){};
	programs_init(&steps->programs, rec);
	count = steps->programs.all.count;
	steps->of_program = xcalloc_array(count, sizeof(u32));
	steps->bases = xcalloc_array(count, sizeof(u32));
	builder.inherited = xcalloc_array(count, sizeof(*builder.inherited));
	*vec_push(&steps->all) = (struct step){ .status = STATUS_UNKNOWN };
	*vec_push(&builder.drafts) = (struct draft){};
	for (u32 i = 1; i < count; i++)
		place_program(&builder, i);
	merge_wrappers(&builder);
	tell_apart(&builder);
	time_steps(steps);
	free(builder.inherited);
	vec_deinit(&builder.drafts);
	interner_deinit(&builder.suffixes);
	interner_deinit(&builder.archives);
	vec_deinit(&builder.packages);
	map_deinit(&builder.stored);
	vec_deinit(&builder.words);
}

void steps_deinit(struct steps *steps)
{
	programs_deinit(&steps->programs);
	vec_deinit(&steps->all);
	free(steps->of_program);
	free(steps->bases);
}
