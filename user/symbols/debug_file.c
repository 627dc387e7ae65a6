// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>
#include <zlib.h>

#include "symbols/debug_file.h"
#include "util/file.h"

struct wanted {
	char build_id[BUILD_ID_HEX_SIZE];
	const char *link;
	u32 checksum;
	int fd;
	char *path;
};

static u32 checksum_of(int fd)
{
	uLong sum = 0;
	u8 block[1 << 16];

	for (ssize_t got; (got = read(fd, block, sizeof(block))) > 0;)
		sum = crc32(sum, block, got);
	return sum;
}

/* Takes over @path. */
static void try_file(struct wanted *wanted, char *path)
{
	int fd = wanted->fd < 0 ? file_open_regular(path) : -1;
	Elf *elf = fd < 0 ? NULL : elf_open(fd);
	char build_id[BUILD_ID_HEX_SIZE];

	elf_build_id(elf, build_id);
	elf_end(elf);
	if (elf && (*wanted->build_id ? !strcmp(build_id, wanted->build_id) :
					checksum_of(fd) == wanted->checksum)) {
		wanted->fd = fd;
		wanted->path = path;
		return;
	}
	close_indirect(&fd);
	free(path);
}

static void search_root(struct wanted *wanted, const char *root, const char *path)
{
	auto_free char *folders = xformat("%s", getenv("WPLAT_DEBUG_PATH") ?: "/usr/lib/debug");
	int length = (int)(path_basename(path) - path);

	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
		if (*folder && *wanted->build_id)
			try_file(wanted, xformat("%s%s/.build-id/%.2s/%s.debug", root, folder,
						 wanted->build_id, wanted->build_id + 2));
		if (*folder && wanted->link)
			try_file(wanted,
				 xformat("%s%s%.*s%s", root, folder, length, path, wanted->link));
	}
	if (!wanted->link)
		return;
	try_file(wanted, xformat("%s%.*s.debug/%s", root, length, path, wanted->link));
	if (strcmp(wanted->link, path + length) != 0)
		try_file(wanted, xformat("%s%.*s%s", root, length, path, wanted->link));
}

/* Given no link and a path that cannot exist, libdwfl's own search goes straight to the servers. */
static int ask_debuginfod(Dwfl_Module *module, void **user_data, char **found_path)
{
	const char *servers = getenv("DEBUGINFOD_URLS");

	if (!servers || !*servers)
		return -1;
	return dwfl_standard_find_debuginfo(module, user_data, "", 0, "/dev/null/none", NULL, 0,
					    found_path);
}

/* libdwfl maps the file and reads lines from it later, by when a build may have emptied it. */
static void secure(struct debug_search *search, int fd)
{
	Elf *elf = elf_open(fd);

	search->too_large = elf_has_too_much_dwarf(elf);
	elf_end(elf);
	if (!search->too_large)
		elf_snapshot(fd);
}

static int find_debug_file(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum,
			   char **found_path)
{
	struct wanted wanted = { .link = link, .checksum = checksum, .fd = -1 };
	struct debug_search *search = *user_data;
	auto_free char *root = xformat("/proc/%u/root", search->pid);
	Dwarf_Addr dwarf_bias;

	/* Once it has DWARF, libdwfl calls again for the file that dwz moved shared entries into. */
	dwfl_module_info(module, NULL, NULL, NULL, &dwarf_bias, NULL, NULL, NULL);
	if (dwarf_bias != (Dwarf_Addr)-1)
		return dwfl_build_id_find_debuginfo(module, user_data, name, base, path, link,
						    checksum, found_path);
	elf_build_id(search->elf, wanted.build_id);
	search_root(&wanted, "", search->path);
	if (search->pid)
		search_root(&wanted, root, search->path);
	*found_path = wanted.path;
	if (wanted.fd < 0 && *wanted.build_id)
		wanted.fd = ask_debuginfod(module, user_data, found_path);
	if (wanted.fd >= 0)
		secure(search, wanted.fd);
	return wanted.fd;
}

static int hand_over_elf(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
			 char **found_path, Elf **elf)
{
	*elf = ((struct debug_search *)*user_data)->elf;
	return -1;
}

const Dwfl_Callbacks debug_file_callbacks = {
	.find_elf = hand_over_elf,
	.find_debuginfo = find_debug_file,
};
