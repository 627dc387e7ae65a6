// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/carried_infos.h"

void carried_infos_set(struct carried_infos *infos, const char *key, const char *value)
{
	u32 id = interner_add_text(&infos->keys, key);
	char **slot = vec_slot(&infos->values, id);

	free(*slot);
	*slot = xformat("%s", value);
}

void carried_infos_repeat(const struct carried_infos *infos, struct writer *writer)
{
	for (u32 id = 0; id < infos->values.count; id++)
		writer_info(writer, interner_get(&infos->keys, id), infos->values.at[id]);
}

void carried_infos_deinit(struct carried_infos *infos)
{
	vec_for_each(value, &infos->values)
		free(*value);
	vec_deinit(&infos->values);
	interner_deinit(&infos->keys);
}
