// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/probes/callers.h"
#include "capture/probes/walk.h"

#define MAX_SEGMENT_BYTES (256 << 20)
#define MAX_ENTRIES 8
#define MAX_SUSPECTS 1024

struct search {
	struct code_file *file;
	u64 entries[MAX_ENTRIES];
	size_t nr_entries;
	u64 entry; /* the one in hand */

	u64_vec *after_calls;
	size_t nr_suspects;
	struct part *part; /* the latest that was decoded */
};

#ifdef __x86_64__

#define STRIDE 1
#define SHORT_JUMP 0xeb
#define SHORT_BRANCHES 7

/* Whether the bytes could be an operand that leads to the entry: its distance, or its address. */
static bool may_lead_to_entry(const struct search *search, const u8 *code, u64 address)
{
	int value;

	memcpy(&value, code, sizeof(value));
	return address + sizeof(value) + value == search->entry ||
	       (search->file->fixed && (u32)value == search->entry) ||
	       ((*code == SHORT_JUMP || *code >> 4 == SHORT_BRANCHES) &&
		address + 2 + (signed char)code[1] == search->entry);
}

#else

#define STRIDE 4

/* A jump, a call, a near address, or the second half of a far one. */
static bool may_lead_to_entry(const struct search *search, const u8 *code, u64 address)
{
	u32 word;

	memcpy(&word, code, sizeof(word));
	return address + (s64)((int)(word << 6) >> 6) * 4 == search->entry ||
	       address + (s64)((int)(word << 8) >> 13) * 4 == search->entry ||
	       address + (s64)((int)(word << 13) >> 18) * 4 == search->entry ||
	       (word & 0xfffffc00) == (0x91000000 | (search->entry & 0xfff) << 10);
}

#endif

/* A function that jumps to this one lends it its own callers. A cold part has many ways in. */
static bool add_jumper(struct search *search, u64 start)
{
	const char *name = binary_function(search->file->binary, start, &start);

	for (size_t i = 0; i < search->nr_entries; i++)
		if (search->entries[i] == start)
			return true;
	if (!name || symbol_has_suffix(name, "cold") || search->nr_entries == MAX_ENTRIES)
		return false;
	search->entries[search->nr_entries++] = start;
	return true;
}

/* Decodes the function around the bytes, to tell a use of the entry from a chance likeness. */
static bool check_suspect(struct search *search, u64 address)
{
	const struct part *part = search->part;
	const struct instruction *user;
	size_t after;

	if (++search->nr_suspects > MAX_SUSPECTS)
		return false;
	if (!part || address < part->start || address >= part->end) {
		part_destroy(search->part);
		part = search->part = part_create(search->file, address);
	}
	/* The zeros that end the padding before the entry look like a distance of 0. */
	if (!part)
		return address + sizeof(u32) == search->entry &&
		       !binary_extent(search->file->binary, address);
	after = vec_count_leading(item, &part->instructions, item->address <= address);
	user = &part->instructions.at[after - 1];
	if (user->target != search->entry)
		return user->reference != search->entry;
	if (user->flow != FLOW_CALL)
		return add_jumper(search, part->start);
	if (after == part->instructions.count || !user[1].probeable)
		return false;
	*vec_push(search->after_calls) = user[1].address;
	return search->after_calls->count <= MAX_CALLS;
}

/* A pointer in the data, a relocation and an exported symbol each hold the address whole. */
static bool check_segment(struct search *search, const GElf_Phdr *segment)
{
	size_t size = segment->p_filesz;
	auto_free u8 *bytes =
		size <= MAX_SEGMENT_BYTES ? xcalloc_array(size + sizeof(u64), 1) : NULL;

	if (!bytes ||
	    pread(search->file->fd, bytes, size, (off_t)segment->p_offset) != (ssize_t)size)
		return false;
	for (size_t at = -segment->p_vaddr % sizeof(u64); at < size; at += sizeof(u64))
		if (!memcmp(bytes + at, &search->entry, sizeof(u64)))
			return false;
	for (size_t at = 0; segment->p_flags & PF_X && at < size; at += STRIDE)
		if (may_lead_to_entry(search, bytes + at, segment->p_vaddr + at) &&
		    !check_suspect(search, segment->p_vaddr + at))
			return false;
	return true;
}

bool callers_find(struct code_file *file, u64 entry, u64_vec *after_calls)
{
	struct search search = {
		.file = file, .entries = { entry }, .nr_entries = 1, .after_calls = after_calls
	};
	size_t before = after_calls->count;
	GElf_Phdr segment;
	bool complete = true;

	for (size_t next = 0; next < search.nr_entries; next++) {
		search.entry = search.entries[next];
		for (int i = 0; complete && gelf_getphdr(file->elf, i, &segment); i++)
			complete = segment.p_type != PT_LOAD || check_segment(&search, &segment);
	}
	part_destroy(search.part);
	return complete && after_calls->count > before;
}
