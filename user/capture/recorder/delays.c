// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/delays.h"

static char *name_of(struct cgroup_names *cgroups, const struct wplat_delay_share *share)
{
	const char *cgroup;

	if (share->flags & WPLAT_SHARE_THROTTLED)
		return xformat("[cpu.max]");
	if (!share->cgroup_id)
		return xformat("[idle]");
	cgroup = cgroup_names_get(cgroups, share->cgroup_id);
	return xformat("%s/%.*s", strcmp(cgroup, "/") != 0 ? cgroup : "", WPLAT_COMM_LEN,
		       share->comm);
}

void delays_write(struct details *details, struct cgroup_names *cgroups,
		  const struct wplat_record_delay *record)
{
	const struct wplat_delay_share *shares = (const void *)(record + 1);

	for (size_t i = 0; i < (record->header.size - sizeof(*record)) / sizeof(*shares); i++) {
		auto_free char *name = name_of(cgroups, &shares[i]);

		details_add_delay_share(
			details, &(struct delay_share){ record->resumed, shares[i].ns, record->tid,
							writer_string(details->writer, name) });
	}
}
