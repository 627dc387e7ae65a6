// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/python_loop.h"

static void add_part(struct python_loop *loop, u64 start, u64 size)
{
	if (!size || loop->count == PYTHON_LOOP_MAX_PARTS || python_loop_holds(loop, start))
		return;
	loop->parts[loop->count].start = start;
	loop->parts[loop->count++].size = size;
}

void python_loop_add(struct python_loop *loop, const char *name, u64 start, u64 size)
{
	size_t length = strlen(PYTHON_LOOP_NAME);

	if (name[0] == '_' && name[1] == 'P' && !strncmp(name, PYTHON_LOOP_NAME, length) &&
	    strchr(".@", name[length]))
		add_part(loop, start, size);
}

/* gcc writes a cold part's rules right after the hot one's. Unlike a function, it starts framed. */
void python_loop_complete(struct python_loop *loop, struct cfi *cfi)
{
	const struct unwind_rule *rule;
	struct function next;

	if (loop->count != 1 || !cfi_function_after(cfi, loop->parts->start, &next))
		return;
	rule = cfi_rule(cfi, next.start);
	if (rule && rule->frame_address.offset > (int)sizeof(u64))
		add_part(loop, next.start, next.size);
}
