// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/regions.h"
#include "util/proc_memory.h"

/* A line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH". */
static void add_line(region_vec *regions, char *line)
{
	struct region region = { .start = strtoull(line, &line, 16) };

	if (*line != '-')
		return;
	region.end = strtoull(line + 1, &line, 16);
	if (strnlen(line, 6) == 6 && line[4] == 's') {
		region.offset = strtoull(line + 5, &line, 16);
		region.device = 1ULL << 63 | strtoull(line, &line, 16) << 32;
		region.device |= strtoull(line + !!*line, &line, 16);
		region.inode = strtoull(line, NULL, 10);
	}
	*vec_push(regions) = region;
}

bool regions_read(region_vec *regions, u32 pid)
{
	auto_free char *maps = proc_read_maps(pid);

	if (!maps || !*maps)
		return false;
	regions->count = 0;
	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));)
		add_line(regions, line);
	return true;
}

const struct region *regions_find(const region_vec *regions, u64 address)
{
	size_t index = vec_count_leading(region, regions, region->end <= address);

	return index < regions->count && regions->at[index].start <= address ? &regions->at[index] :
									       NULL;
}
