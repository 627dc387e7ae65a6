// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "symbols/embedded.h"

#define MAX_BYTES_BEFORE_CODE (16 << 20)
#define MAX_LIBRARY_BYTES (256 << 20)
#define MAX_SEGMENTS 32

/* libelf cannot start in the middle of a file. */
struct headers {
	Elf64_Ehdr file;
	Elf64_Phdr segments[MAX_SEGMENTS];
};

static bool read_headers(int fd, u64 start, struct headers *headers)
{
	Elf64_Ehdr *file = &headers->file;
	size_t size;

	if (pread(fd, file, sizeof(*file), (off_t)start) != sizeof(*file) ||
	    memcmp(file->e_ident, ELFMAG, SELFMAG) != 0 || file->e_ident[EI_CLASS] != ELFCLASS64 ||
	    file->e_phnum > MAX_SEGMENTS)
		return false;
	size = file->e_phnum * sizeof(*headers->segments);
	return pread(fd, headers->segments, size, (off_t)(start + file->e_phoff)) == (ssize_t)size;
}

u64 embedded_find(int fd, u64 offset)
{
	u64 page = getpagesize();
	struct headers headers;

	for (u64 before = 0; before < MIN(offset, MAX_BYTES_BEFORE_CODE); before += page) {
		if (!read_headers(fd, offset - before, &headers))
			continue;
		for (int i = 0; i < headers.file.e_phnum; i++) {
			const Elf64_Phdr *segment = &headers.segments[i];

			if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
			    overlap(segment->p_offset, segment->p_offset + segment->p_filesz,
				    before, before + page))
				return offset - before;
		}
	}
	return 0;
}

/* Linkers write the section headers last. */
int embedded_extract(int fd, u64 start)
{
	struct headers headers;
	off_t at = (off_t)start;
	u64 size;
	int copy;

	if (!read_headers(fd, start, &headers))
		return -1;
	size = headers.file.e_shoff + headers.file.e_shnum * sizeof(Elf64_Shdr);
	for (int i = 0; i < headers.file.e_phnum; i++)
		size = MAX(size, headers.segments[i].p_offset + headers.segments[i].p_filesz);
	copy = size <= MAX_LIBRARY_BYTES ? memfd_create("wplat", MFD_CLOEXEC) : -1;
	while (copy >= 0 && (u64)at < start + size)
		if (sendfile(copy, fd, &at, start + size - at) <= 0)
			break;
	return copy;
}
