// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/service/targets.h"

struct makeup {
	u64 compiling_ns;
	u64 staying_ns; /* the CPU time of programs that ran for half the time or more */
	u64 passing_ns; /* the lives of the others */
	bool has_driver;
};

static void add_account(struct makeup *makeup, struct selection *selection,
			const struct account *account)
{
	const struct scope *scope = &selection->rec->scopes.at[account->label.scope];
	enum step_kind kind = names_step(&selection->names, account)->kind;
	const struct program *program =
		&selection->names.steps->programs.all.at[names_program(&selection->names, account)];
	u64 life_ns = overlap(program->start, program->end, scope->began, scope_end(scope));

	makeup->has_driver |= kind == STEP_DRIVER;
	if (kind >= STEP_COMPILE && kind <= STEP_PACKAGE)
		makeup->compiling_ns += account->total.cpu_ns;
	if (life_ns >= scope->elapsed_ns / 2)
		makeup->staying_ns += account->total.cpu_ns;
	else if (account->label.tid == account->label.pid)
		makeup->passing_ns += life_ns;
}

enum target *targets_create(struct selection *selection)
{
	enum target *targets = xcalloc_array(selection->scopes.count, sizeof(*targets));
	auto_free struct makeup *makeups = xcalloc_array(selection->scopes.count, sizeof(*makeups));
	bool is_command = *recording_info(selection->rec, "command");

	vec_for_each(account, &selection->rec->accounts)
		if (selection_has_account(selection, account))
			add_account(&makeups[selection->place[account->label.scope] - 1], selection,
				    account);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		u64 cpu_ns = selection_scope(selection, place)->cpu_ns;

		if (makeups[place].has_driver || makeups[place].compiling_ns > cpu_ns / 10)
			targets[place] = TARGET_BUILD;
		else if (is_command && makeups[place].staying_ns < cpu_ns / 2 &&
			 makeups[place].passing_ns >
				 selection_scope(selection, place)->elapsed_ns / 3)
			targets[place] = TARGET_SCRIPT;
		else
			targets[place] = TARGET_SERVICE;
	}
	return targets;
}
