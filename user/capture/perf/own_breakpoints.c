// SPDX-License-Identifier: GPL-2.0-only
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "capture/perf/own_breakpoints.h"

static bool is_same_file(const char *path, int fd)
{
	struct stat a, b;

	return !stat(path, &a) && !fstat(fd, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A breakpoint is in a private copy of its page. Dropping that brings back the file's. */
static void restore_pages(const struct probe_set *set, size_t base, const Elf64_Phdr *segment)
{
	size_t page = getpagesize();

	vec_for_each(probe, &set->probes) {
		u64 within = probe->offset - segment->p_offset;

		if (within < segment->p_filesz)
			madvise((void *)((base + segment->p_vaddr + within) / page * page), page,
				MADV_DONTNEED);
	}
}

static int visit_object(struct dl_phdr_info *object, size_t size, void *context)
{
	const struct probe_set *set = context;

	if (!is_same_file(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", set->fd))
		return 0;
	for (int i = 0; i < object->dlpi_phnum; i++)
		if (object->dlpi_phdr[i].p_type == PT_LOAD &&
		    (object->dlpi_phdr[i].p_flags & (PF_X | PF_W)) == PF_X)
			restore_pages(set, object->dlpi_addr, &object->dlpi_phdr[i]);
	return 1;
}

void own_breakpoints_remove(const struct probe_set *set)
{
	dl_iterate_phdr(visit_object, (void *)set);
}
