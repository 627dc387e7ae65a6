// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/debug_info.h"

static void add_shared(struct debug_info *info, Elf *holder, const char *path)
{
	debug_file_find_shared(&info->shared.file, &info->search, holder, path);
	dwarf_sections_init(&info->shared.sections, info->shared.file.elf, false);
	info->shared_dwarf = dwarf_view_create(&info->shared.sections);
	if (info->shared_dwarf)
		dwarf_setalt(info->dwarf, info->shared_dwarf);
}

/* The index of the unwind table moves with the code, and tools such as patchelf leave it be. */
static u64 bias_between(Elf *binary, Elf *debug)
{
	GElf_Phdr now, before;

	if (!elf_find_segment(binary, PT_GNU_EH_FRAME, &now) ||
	    !elf_find_segment(debug, PT_GNU_EH_FRAME, &before))
		return 0;
	return now.p_vaddr - before.p_vaddr;
}

int debug_info_init(struct debug_info *info, Elf *binary, const char *path, u32 pid)
{
	bool has_dwarf = dwarf_sections_have_info(binary);
	Elf *holder = binary;
	GElf_Shdr unused;
	int fd = -1;

	*info = (struct debug_info){ .search = { xformat("%s", path), pid } };
	if (!has_dwarf || !elf_find_section(binary, ".symtab", &unused))
		fd = debug_file_find(&info->main.file, &info->search, binary);
	if (!has_dwarf && info->main.file.elf) {
		holder = info->main.file.elf;
		path = info->main.file.path ?: path;
		info->bias = bias_between(binary, holder);
	}
	dwarf_sections_init(&info->main.sections, holder, false);
	info->dwarf = dwarf_view_create(&info->main.sections);
	if (info->dwarf)
		add_shared(info, holder, path);
	return fd;
}

void dwarf_file_deinit(struct dwarf_file *file)
{
	dwarf_sections_deinit(&file->sections);
	debug_file_deinit(&file->file);
}

void debug_info_deinit(struct debug_info *info)
{
	dwarf_view_destroy(info->dwarf);
	dwarf_view_destroy(info->shared_dwarf);
	dwarf_file_deinit(&info->main);
	dwarf_file_deinit(&info->shared);
	dwarf_file_deinit(&info->package);
	free(info->search.path);
}
