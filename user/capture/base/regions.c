// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/regions.h"
#include "util/proc_maps.h"
#include "util/proc_memory.h"

bool regions_read(region_vec *regions, u32 pid)
{
	auto_free char *maps = proc_read_maps(pid);
	maps_line_vec lines = {};

	if (!maps || !*maps)
		return false;
	regions->count = 0;
	maps_parse(maps, &lines);
	vec_for_each(line, &lines) {
		struct region region = { .start = line->start, .end = line->end };

		if (line->shared) {
			region.device = 1ULL << 63 | line->device;
			region.inode = line->inode;
			region.offset = line->offset;
		}
		*vec_push(regions) = region;
	}
	vec_deinit(&lines);
	return true;
}

const struct region *regions_find(const region_vec *regions, u64 address)
{
	size_t index = vec_count_leading(region, regions, region->end <= address);

	return index < regions->count && regions->at[index].start <= address ? &regions->at[index] :
									       NULL;
}
