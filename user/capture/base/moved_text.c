// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/base/moved_text.h"
#include "util/proc_memory.h"

/* How many more lines of copies and padding may come before the rest of the file. */
#define MAX_LINES_BETWEEN 8

bool moved_text_may_be_at(const char *path)
{
	return path_is_anonymous(path) || path_length_undeleted(path) < strlen(path);
}

/* Data follows code. A file that starts after the copy has nothing to do with it. */
static const struct maps_line *find_rest(const maps_line_vec *lines, size_t index)
{
	const struct maps_line *copy = &lines->at[index];

	for (size_t i = index + 1; i < lines->count && i <= index + 1 + MAX_LINES_BETWEEN; i++) {
		const struct maps_line *line = &lines->at[i];

		if (!path_is_anonymous(line->path) && line->inode != copy->inode)
			return line->offset && !line->shared ? line : NULL;
	}
	return NULL;
}

static bool maps_offset(const GElf_Phdr *segment, u64 offset)
{
	return offset >= (segment->p_offset & -(u64)getpagesize()) &&
	       offset < segment->p_offset + segment->p_filesz;
}

/* Segments can share a page of the file, and then @rest is of the first that fits. */
static bool place_code(Elf *elf, const struct maps_line *rest, struct mapping *code)
{
	u64 page = getpagesize(), bias;
	GElf_Phdr segment, text = {};

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		bool executable = segment.p_flags & PF_X;

		if (segment.p_type != PT_LOAD)
			continue;
		if (executable)
			text = segment;
		if (!text.p_filesz || executable != rest->executable ||
		    !maps_offset(&segment, rest->offset))
			continue;
		bias = rest->start - rest->offset + segment.p_offset - segment.p_vaddr;
		*code = (struct mapping){ .start = (bias + text.p_vaddr) & -page,
					  .end = roundup(bias + text.p_vaddr + text.p_filesz, page),
					  .offset = text.p_offset & -page };
		return true;
	}
	return false;
}

static struct mapping part_of(struct mapping whole, u64 start, u64 end)
{
	start = MAX(start, whole.start);
	return (struct mapping){ start, MIN(end, whole.end), mapping_offset(&whole, start),
				 whole.file };
}

bool moved_text_find(u32 pid, const maps_line_vec *lines, size_t index, struct moved_text *found)
{
	const struct maps_line *copy = &lines->at[index];
	const struct maps_line *rest =
		moved_text_may_be_at(copy->path) ? find_rest(lines, index) : NULL;
	struct symfile file;
	bool placed;
	Elf *elf;

	if (!rest)
		return false;
	found->source = (struct mapping_notice){ .pid = pid,
						 .start = rest->start,
						 .end = rest->end,
						 .inode = rest->inode,
						 .path = rest->path };
	if (!mapping_notice_open(&found->source, &file))
		return false;
	elf = elf_open(file.fd);
	placed = place_code(elf, rest, &found->code);
	elf_end(elf);
	symfile_close(&file);
	if (placed)
		found->code = part_of(found->code, copy->start, copy->end);
	return placed && found->code.start < found->code.end;
}

/* Nothing reports the unloading of a library, after which a JIT may get its addresses. */
static bool is_still_loaded(u32 pid, const struct mapping *old)
{
	auto_free char *maps = proc_read_maps(pid);
	maps_line_vec lines = {};
	struct moved_text found;
	size_t index;
	bool loaded;

	maps_parse(maps, &lines);
	index = vec_count_leading(line, &lines, line->end <= old->start);
	loaded = index < lines.count && moved_text_find(pid, &lines, index, &found) &&
		 found.code.start - found.code.offset == old->start - old->offset &&
		 !strncmp(found.source.path, old->file->path, strlen(old->file->path));
	vec_deinit(&lines);
	return loaded;
}

/* A copy that starts with the file's header has its build id. */
static bool may_be_copy_of(const struct mapped_file *copy, const struct mapped_file *original)
{
	return original->kind == FILE_ON_DISK && copy != original &&
	       (!*copy->build_id || !strcmp(copy->build_id, original->build_id));
}

void moved_text_map(struct spaces *spaces, const struct record_map *record, bool live)
{
	const struct space *space = spaces_get(spaces, record->pid);
	const struct mapping *added = &record->mapping;
	const struct mapping *old = record->header.flags & RECORD_MAP_MAY_BE_COPY ?
					    space_find_after(space, added->start) :
					    NULL;
	struct mapping kept = {};

	if (old && old->start < added->end && may_be_copy_of(added->file, old->file)) {
		kept = part_of(*old, added->start, added->end);
		if (old->file->serial == space->program ||
		    (live && is_still_loaded(record->pid, &kept)))
			mapped_file_get(kept.file);
		else
			kept.file = NULL;
	}
	spaces_map(spaces, record->pid, *added);
	if (kept.file)
		spaces_map(spaces, record->pid, kept);
	if (!space && record->header.time)
		spaces_set_program(spaces, record->pid, added->file);
}
