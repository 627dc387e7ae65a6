// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/elf.h"
#include "symbols/go_table.h"
#include "symbols/symfile.h"

__attribute__((constructor)) static void agree_on_version(void)
{
	elf_version(EV_CURRENT);
}

static Elf *open_by(int fd, Elf_Cmd way)
{
	Elf *elf = elf_begin(fd, way, NULL);

	if (elf && elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	return NULL;
}

Elf *elf_open(int fd)
{
	return open_by(fd, ELF_C_READ);
}

/* A page that a truncation has taken away reads as zeros. Any other SIGBUS still kills. */
static void replace_lost_page(int number, siginfo_t *fault, void *context)
{
	size_t size = getpagesize();
	void *page = (void *)((size_t)fault->si_addr & -size);

	if (fault->si_code == BUS_ADRERR &&
	    mmap(page, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page)
		return;
	signal(number, SIG_DFL);
	raise(number);
}

static void survive_truncation(void)
{
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO },
		  NULL);
}

Elf *elf_open_mapped(int fd)
{
	survive_truncation();
	return open_by(fd, ELF_C_READ_MMAP);
}

void elf_release_pages(Elf *elf)
{
	size_t size;
	char *image = elf_rawfile(elf, &size);

	/* If the mapping failed, libelf has read the file into a block that is not so aligned. */
	if (image && (size_t)image % getpagesize() == 0)
		madvise(image, size, MADV_DONTNEED);
}

struct extent {
	u64 start;
	u64 end;
};

static int by_start(const void *left, const void *right)
{
	return COMPARE(((const struct extent *)left)->start, ((const struct extent *)right)->start);
}

/* The whole pages of a section. */
static struct extent pages_of(Elf *elf, const char *name, u64 file_size)
{
	u64 page = getpagesize(), start, end;
	GElf_Shdr header;

	if (!elf || !elf_find_section(elf, name, &header) || header.sh_offset > file_size ||
	    header.sh_size > file_size - header.sh_offset)
		return (struct extent){};
	start = roundup(header.sh_offset, page);
	end = (header.sh_offset + header.sh_size) & -page;
	return start < end ? (struct extent){ start, end } : (struct extent){};
}

bool elf_copy_tables(int from, int to, u64 room, const void *unused)
{
	static const char *const skipped[] = { ".text", ".rodata", ".data" };
	struct extent holes[ARRAY_SIZE(skipped) + 1] = {};
	u64 at = 0, needed = 0;
	struct stat status;
	size_t nr_skipped;
	Elf *elf;

	if (fstat(from, &status))
		return false;
	elf = elf_open(from);
	/* Go keeps its inline trees among its constants. */
	nr_skipped = go_table_is_likely(elf) ? 1 : ARRAY_SIZE(skipped);
	for (size_t i = 0; i < nr_skipped; i++)
		holes[i] = pages_of(elf, skipped[i], status.st_size);
	elf_end(elf);
	holes[ARRAY_SIZE(skipped)] = (struct extent){ status.st_size, status.st_size };
	qsort(holes, ARRAY_SIZE(holes), sizeof(*holes), by_start);
	/* Each hole becomes the part before it. */
	for (size_t i = 0; i < ARRAY_SIZE(holes); i++) {
		struct extent part = { at, MAX(at, holes[i].start) };

		at = MAX(at, holes[i].end);
		needed += roundup(part.end - part.start, getpagesize());
		holes[i] = part;
	}
	for (size_t i = 0; i < ARRAY_SIZE(holes); i++)
		if (needed > room || !symfile_copy_range(from, to, holes[i].start, holes[i].end))
			return false;
	return true;
}

void build_id_format(const u8 *bytes, size_t size, char hex[BUILD_ID_HEX_SIZE])
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < MIN(size, BUILD_ID_HEX_SIZE / 2); i++) {
		*hex++ = digits[bytes[i] >> 4];
		*hex++ = digits[bytes[i] & 15];
	}
	*hex = 0;
}

void elf_build_id(Elf *elf, char hex[BUILD_ID_HEX_SIZE])
{
	const void *bytes = NULL;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;

	build_id_format(bytes, MAX(size, 0), hex);
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *found = gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS ?
					    elf_strptr(elf, names, header->sh_name) :
					    NULL;

		if (found && !strcmp(found, name))
			return section;
	}
	return NULL;
}

bool elf_find_segment(Elf *elf, u32 type, GElf_Phdr *header)
{
	for (int i = 0; gelf_getphdr(elf, i, header); i++)
		if (header->p_type == type)
			return true;
	return false;
}

Elf_Data *elf_segment_data(Elf *elf, const GElf_Phdr *header, Elf_Type type)
{
	return elf_getdata_rawchunk(elf, (s64)header->p_offset, header->p_filesz, type);
}
