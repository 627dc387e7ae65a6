// SPDX-License-Identifier: GPL-2.0-only
#include "capture/module/inherited_rss.h"

void inherited_rss_take(struct inherited_rss *table, struct wplat_record *record)
{
	const struct wplat_record_exec *exec = (const void *)record;
	struct wplat_record_exit *exit = (void *)record;

	if (record->type == WPLAT_RECORD_EXEC) {
		map_set(&table->kib, exec->pid, exec->old_rss_kib);
	} else if (record->type == WPLAT_RECORD_EXIT && record->flags & WPLAT_EXIT_PROCESS) {
		if (exit->max_rss_kib == map_get(&table->kib, exit->pid))
			exit->max_rss_kib = 0;
		*vec_push(&table->exited) = exit->pid;
	}
}

void inherited_rss_sweep(struct inherited_rss *table)
{
	vec_for_each(pid, &table->exited)
		map_set(&table->kib, *pid, 0);
	table->exited.count = 0;
}

void inherited_rss_deinit(struct inherited_rss *table)
{
	map_deinit(&table->kib);
	vec_deinit(&table->exited);
}
