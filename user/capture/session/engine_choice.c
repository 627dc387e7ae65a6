// SPDX-License-Identifier: GPL-2.0-only
#include "capture/session/engine_choice.h"

/* Best first. */
static const struct engine_type *const types[] = { &module_engine, &perf_engine };

bool engine_exists(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcmp(types[i]->name, name))
			return true;
	return false;
}

struct error *engine_create(const struct capture_options *options, struct file_table *files,
			    struct engine **engine, struct error **passed_over)
{
	struct error *error = NULL;

	*passed_over = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (options->engine && strcmp(options->engine, types[i]->name) != 0)
			continue;
		*passed_over = error;
		*engine = xcalloc_array(1, types[i]->size);
		**engine = (struct engine){ .type = types[i],
					    .options = options,
					    .files = files,
					    .drain_interval = ENGINE_DRAIN_INTERVAL };
		*vec_push(&(*engine)->wakers) = (struct pollfd){ .fd = -1 };
		error = types[i]->init(*engine);
		if (!error)
			return NULL;
		engine_destroy(*engine);
	}
	*engine = NULL;
	return error;
}

void engine_destroy(struct engine *engine)
{
	if (!engine)
		return;
	engine->type->deinit(engine);
	error_destroy(engine->caveat);
	vec_deinit(&engine->wakers);
	free(engine);
}
