// SPDX-License-Identifier: GPL-2.0-only
#include "store/totals.h"

struct scope_totals *totals_scope(struct totals *totals, u32 id)
{
	if (!map_get(&totals->places, id)) {
		*vec_push(&totals->scopes) = (struct scope_totals){ .id = id };
		map_set(&totals->places, id, totals->scopes.count);
	}
	return &totals->scopes.at[map_get(&totals->places, id) - 1];
}

void scope_totals_name(struct scope_totals *scope, const char *name)
{
	free(scope->name);
	scope->name = xformat("%s", name);
}

void scope_totals_add_levels(struct scope_totals *scope, const u64 *levels, size_t count)
{
	for (size_t k = 0; k < count; k++) {
		if (k == scope->levels.count)
			*vec_push(&scope->levels) = 0;
		scope->levels.at[k] += levels[k];
	}
}

void totals_add(struct totals *sum, const struct totals *more)
{
	vec_for_each(part, &more->scopes) {
		struct scope_totals *scope = totals_scope(sum, part->id);

		scope_totals_name(scope, part->name);
		scope_totals_add_levels(scope, part->levels.at, part->levels.count);
		scope->elapsed_ns += part->elapsed_ns;
		scope->cpu_ns += part->cpu_ns;
		scope->switches += part->switches;
	}
	for (size_t i = 0; i < more->counts.count; i++) {
		const struct count *part = &more->counts.at[i];

		if (i == sum->counts.count) {
			*vec_push(&sum->counts) = *part;
			continue;
		}
		sum->counts.at[i].value += part->value;
		sum->counts.at[i].enabled_ns += part->enabled_ns;
		sum->counts.at[i].running_ns += part->running_ns;
	}
}

void totals_deinit(struct totals *totals)
{
	vec_for_each(scope, &totals->scopes) {
		free(scope->name);
		vec_deinit(&scope->levels);
	}
	vec_deinit(&totals->scopes);
	vec_deinit(&totals->counts);
	map_deinit(&totals->places);
}
