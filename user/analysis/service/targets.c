// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/service/targets.h"

struct cpu_use {
	u64 compiling_ns;
	u64 staying_ns; /* by programs that ran for half the time or more */
	bool has_driver;
};

static void add_account(struct cpu_use *use, struct selection *selection,
			const struct account *account)
{
	const struct scope *scope = &selection->rec->scopes.at[account->label.scope];
	enum step_kind kind = names_step(&selection->names, account)->kind;
	const struct program *program =
		&selection->names.steps->programs.all.at[names_program(&selection->names, account)];

	use->has_driver |= kind == STEP_DRIVER;
	if (kind >= STEP_COMPILE && kind <= STEP_PACKAGE)
		use->compiling_ns += account->total.cpu_ns;
	if (overlap(program->start, program->end, scope->began, scope_end(scope)) >=
	    scope->elapsed_ns / 2)
		use->staying_ns += account->total.cpu_ns;
}

enum target *targets_create(struct selection *selection)
{
	enum target *targets = xcalloc_array(selection->scopes.count, sizeof(*targets));
	auto_free struct cpu_use *uses = xcalloc_array(selection->scopes.count, sizeof(*uses));
	bool is_command = *recording_info(selection->rec, "command");

	vec_for_each(account, &selection->rec->accounts)
		if (selection_has_account(selection, account))
			add_account(&uses[selection->place[account->label.scope] - 1], selection,
				    account);
	for (u32 place = 0; place < selection->scopes.count; place++) {
		u64 cpu_ns = selection_scope(selection, place)->cpu_ns;

		if (uses[place].has_driver || uses[place].compiling_ns > cpu_ns / 10)
			targets[place] = TARGET_BUILD;
		else if (is_command && uses[place].staying_ns < cpu_ns / 2)
			targets[place] = TARGET_SCRIPT;
		else
			targets[place] = TARGET_SERVICE;
	}
	return targets;
}
