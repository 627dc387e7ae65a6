// SPDX-License-Identifier: GPL-2.0-only
#include "store/interpreter_frames.h"
#include "util/file.h"

/* What a DSO's code is, and where a stack has got to. */
enum place {
	PLACE_NATIVE, /* for a stack: it has no function of a script */
	PLACE_SCRIPT,
	PLACE_INTERPRETER,
	PLACE_SUPPORT,
	PLACE_EXTENSION
};

/* Generated code right below a script's function is the interpreter's own JIT, or a trampoline. */
static enum place place_of(const struct recording *rec, const struct dso *dso)
{
	static const char *const support[] = { "libc.",	   "libc-",	 "libm.",    "libm-",
					       "ld-linux", "libpthread", "ld-musl-", "[vdso]" };
	const char *name = path_basename(recording_string(rec, dso->path));

	if (dso->flags & (DSO_INTERPRETED | DSO_INTERPRETER))
		return dso->flags & DSO_INTERPRETED ? PLACE_SCRIPT : PLACE_INTERPRETER;
	for (size_t i = 0; i < ARRAY_SIZE(support); i++)
		if (!strncmp(name, support[i], strlen(support[i])))
			return PLACE_SUPPORT;
	return dso->flags & DSO_GENERATED ? PLACE_SUPPORT : PLACE_EXTENSION;
}

static bool has_scripts(const struct recording *rec)
{
	vec_for_each(dso, &rec->dsos)
		if (dso->flags & DSO_INTERPRETED)
			return true;
	return false;
}

static const struct symbol *symbol_of(const struct recording *rec, const struct stack *stack)
{
	return &rec->symbols.at[rec->frames.at[stack->frame].symbol];
}

/* A stripped interpreter names only its interface, such as the Py_FinalizeEx that calls these. */
static bool is_nameless_helper(const struct recording *rec, const struct stack *stack)
{
	const struct symbol *own = symbol_of(rec, stack);
	const struct symbol *caller = symbol_of(rec, &rec->stacks.at[stack->caller]);

	return !own->name && caller->name && caller->dso == own->dso;
}

/* A stack comes after its caller, so that one has been folded already. */
void interpreter_frames_fold(struct recording *rec)
{
	auto_free u8 *of_dso = NULL, *of_frame = NULL, *of_stack = NULL;

	if (!has_scripts(rec))
		return;
	of_dso = xcalloc_array(rec->dsos.count, 1);
	of_frame = xcalloc_array(rec->frames.count, 1);
	of_stack = xcalloc_array(rec->stacks.count, 1);
	for (size_t i = 0; i < rec->dsos.count; i++)
		of_dso[i] = place_of(rec, &rec->dsos.at[i]);
	for (size_t i = 0; i < rec->frames.count; i++)
		of_frame[i] = of_dso[rec->symbols.at[rec->frames.at[i].symbol].dso];
	for (size_t i = 1; i < rec->stacks.count; i++) {
		struct stack *stack = &rec->stacks.at[i];
		u8 own = of_frame[stack->frame];
		u8 outer = of_stack[stack->caller];

		if (own == PLACE_SCRIPT) {
			of_stack[i] = PLACE_SCRIPT;
		} else if (outer == PLACE_NATIVE) {
			if (own == PLACE_INTERPRETER && is_nameless_helper(rec, stack))
				*stack = rec->stacks.at[stack->caller];
		} else if (own == PLACE_INTERPRETER ||
			   (own == PLACE_SUPPORT && outer != PLACE_EXTENSION)) {
			of_stack[i] = PLACE_INTERPRETER;
			*stack = rec->stacks.at[stack->caller];
		} else {
			of_stack[i] = PLACE_EXTENSION;
		}
	}
}
