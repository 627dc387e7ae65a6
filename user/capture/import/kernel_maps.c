// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>
#include <time.h>

#include "capture/import/kernel_maps.h"
#include "util/file.h"
#include "util/perf_abi.h"

#define KERNEL_MAPPING "[kernel.kallsyms]"
#define MAX_RANGES (1 << 20)

bool kernel_maps_has(const struct perf_record *record)
{
	u32 type = record->header->type,
	    mode = record->header->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	return type == PERF_RECORD_KSYMBOL ||
	       ((type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) &&
		(mode == PERF_RECORD_MISC_KERNEL || mode == PERF_RECORD_MISC_GUEST_KERNEL));
}

/* It takes over @owner. */
static void add_range(struct kernel_source *kernel, u64 start, u64 size, char *owner,
		      const char *name)
{
	if (kernel->ranges.count < MAX_RANGES && start + size > start)
		*vec_push(&kernel->ranges) =
			(struct kernel_range){ start, start + size, owner,
					       name ? xformat("%s", name) : NULL };
	else
		free(owner);
}

/* As kallsyms has it: "[hid_generic]" for ".../hid-generic.ko.xz". */
static char *module_name(const char *path)
{
	const char *base = path_basename(path);
	char *name = *base == '[' ? xformat("%s", base) :
				    xformat("[%.*s]", (int)strcspn(base, "."), base);

	for (char *at = name; (at = strchr(at, '-'));)
		*at = '_';
	return name;
}

/* The kernel's mapping is named for a symbol, and has that symbol's address as its offset. */
static void take_mapping(struct kernel_source *kernel, const struct perf_record *record)
{
	struct cursor body = record->body;
	u64 start, size, offset;
	u8 identity[32] = {};
	const char *name;

	cursor_u64(&body);
	start = cursor_u64(&body);
	size = cursor_u64(&body);
	offset = cursor_u64(&body);
	if (record->header->type == PERF_RECORD_MMAP2)
		cursor_copy(&body, identity, sizeof(identity));
	name = cursor_text(&body);
	if (strstr(name, ".ko") || (*name == '[' && strncmp(name, "[kernel.", 8) != 0))
		add_range(kernel, start, size, module_name(name), NULL);
	if (strcmp(name, KERNEL_MAPPING "_text") != 0)
		return;
	kernel->text_address = offset;
	if (record->header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		build_id_format(identity + 4, identity[0], kernel->build_id);
}

static void take_symbol(struct kernel_source *kernel, struct cursor body)
{
	u64 start = cursor_u64(&body), size = cursor_u32(&body);
	u32 type_and_flags = cursor_u32(&body);
	bool is_bpf = (u16)type_and_flags == PERF_RECORD_KSYMBOL_TYPE_BPF;

	if (!(type_and_flags >> 16 & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		add_range(kernel, start, size, xformat(is_bpf ? "[bpf]" : "[kernel]"),
			  cursor_text(&body));
}

void kernel_maps_take(struct kernel_source *kernel, const struct perf_record *record)
{
	if (record->header->type == PERF_RECORD_KSYMBOL)
		take_symbol(kernel, record->body);
	else if ((record->header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		take_mapping(kernel, record);
}

static int compare_ranges(const void *left, const void *right)
{
	const struct kernel_range *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->end, b->end);
}

/* Where one BPF program took another's place, a sample could be of either. */
static void forget_contested_names(struct kernel_source *kernel)
{
	for (size_t i = 1; i < kernel->ranges.count; i++) {
		struct kernel_range *range = &kernel->ranges.at[i], *before = range - 1;

		if (before->end <= range->start || !range->name ||
		    (before->name && !strcmp(before->name, range->name)))
			continue;
		free(range->name);
		range->name = NULL;
	}
}

void kernel_maps_finish(struct kernel_source *kernel, struct perf_file *file)
{
	const struct perf_event_attr *attr = &file->events.at->attr;
	struct utsname here;

	if (!*kernel->build_id)
		snprintf(kernel->build_id, sizeof(kernel->build_id), "%s",
			 perf_file_build_id(file, KERNEL_MAPPING));
	kernel->monotonic = attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
	kernel->same_release = !uname(&here) && !strcmp(here.nodename, file->host) &&
			       !strcmp(here.release, file->release);
	add_range(kernel, ADDRESS_OF_GUEST, 1, xformat("[guest]"), NULL);
	add_range(kernel, ADDRESS_OF_HYPERVISOR, 1, xformat("[hypervisor]"), NULL);
	vec_sort(&kernel->ranges, compare_ranges);
	forget_contested_names(kernel);
}

void kernel_maps_deinit(struct kernel_source *kernel)
{
	vec_for_each(range, &kernel->ranges) {
		free(range->owner);
		free(range->name);
	}
	vec_deinit(&kernel->ranges);
}
