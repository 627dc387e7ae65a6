// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include "symbols/debug_file.h"
#include "symbols/symfile.h"
#include "util/file.h"

struct wanted {
	char build_id[BUILD_ID_HEX_SIZE];
	const char *link;
	u32 checksum;
	enum symfile_result result;
	struct symfile input;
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

static enum symfile_result check_identity(int fd, const struct stat *status, const void *context)
{
	const struct wanted *wanted = context;
	char build_id[BUILD_ID_HEX_SIZE];
	Elf *elf = elf_open(fd);
	bool same = elf;

	elf_build_id(elf, build_id);
	elf_end(elf);
	same = same && (*wanted->build_id ? !strcmp(build_id, wanted->build_id) :
					    checksum_of(fd) == wanted->checksum);
	return same ? SYMFILE_OPENED : SYMFILE_MISSING;
}

/* Takes over @path, which is under the root of @pid. */
static void try_file(struct wanted *wanted, u32 pid, char *path)
{
	struct symfile_request request = { .pid = pid,
					   .path = path,
					   .check = check_identity,
					   .copy = elf_copy_tables,
					   .context = wanted };
	enum symfile_result result = wanted->result == SYMFILE_OPENED ?
					     SYMFILE_MISSING :
					     symfile_open(&wanted->input, &request);

	wanted->result = MAX(wanted->result, result);
	if (result == SYMFILE_OPENED)
		wanted->path = path;
	else
		free(path);
}

/* @path is that of the file that holds the link. */
static void search_root(struct wanted *wanted, u32 pid, const char *path)
{
	auto_free char *folders = xformat("%s", getenv("WPLAT_DEBUG_PATH") ?: "/usr/lib/debug");
	int length = (int)(path_basename(path) - path);

	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
		if (*folder && *wanted->build_id)
			try_file(wanted, pid,
				 xformat("%s/.build-id/%.2s/%s.debug", folder, wanted->build_id,
					 wanted->build_id + 2));
		if (*folder && wanted->link)
			try_file(wanted, pid,
				 xformat("%s%.*s%s", folder, length, path, wanted->link));
	}
	if (!wanted->link)
		return;
	if (*wanted->link == '/')
		try_file(wanted, pid, xformat("%s", wanted->link));
	try_file(wanted, pid, xformat("%.*s.debug/%s", length, path, wanted->link));
	if (strcmp(wanted->link, path + length) != 0)
		try_file(wanted, pid, xformat("%.*s%s", length, path, wanted->link));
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
static void secure(struct debug_search *search, struct symfile *input)
{
	Elf *elf = elf_open(input->fd);

	search->too_large = elf_has_too_much_dwarf(elf);
	elf_end(elf);
	if (!search->too_large)
		symfile_snapshot(input, elf_copy_tables);
	if (!input->copied)
		elf_survive_truncation();
	search->copied += input->copied;
}

/* Returns the descriptor, or -1. */
static int hand_over(struct debug_search *search, struct wanted *wanted)
{
	if (wanted->input.fd >= 0)
		secure(search, &wanted->input);
	else if (!search->missed)
		symfile_count_loss(wanted->result);
	search->missed = wanted->input.fd < 0;
	return wanted->input.fd;
}

static void search_roots(struct wanted *wanted, u32 pid, const char *path)
{
	search_root(wanted, 0, path);
	if (pid)
		search_root(wanted, pid, path);
}

/*
 * The file that dwz moved shared entries into. If we find none, libdw would open the link's path
 * itself, whatever that leads to, unless it is marked as having already failed.
 */
static int find_shared_file(Dwfl_Module *module, struct debug_search *search, const char *path,
			    char **found_path)
{
	struct wanted wanted = { .input.fd = -1 };
	const void *build_id;
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &wanted.link, &build_id);

	dwarf_setalt(dwarf, (Dwarf *)-1);
	if (size <= 0)
		return -1;
	build_id_format(build_id, size, wanted.build_id);
	search_roots(&wanted, search->pid, path ?: search->path);
	*found_path = wanted.path;
	return hand_over(search, &wanted);
}

static int find_debug_file(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum,
			   char **found_path)
{
	struct wanted wanted = { .link = link, .checksum = checksum, .input.fd = -1 };
	struct debug_search *search = *user_data;
	Dwarf_Addr dwarf_bias;

	/* Once it has DWARF, libdwfl calls again. */
	dwfl_module_info(module, NULL, NULL, NULL, &dwarf_bias, NULL, NULL, NULL);
	if (dwarf_bias != (Dwarf_Addr)-1)
		return find_shared_file(module, search, path, found_path);
	elf_build_id(search->elf, wanted.build_id);
	search_roots(&wanted, search->pid, search->path);
	*found_path = wanted.path;
	if (wanted.input.fd < 0 && *wanted.build_id)
		wanted.input.fd = ask_debuginfod(module, user_data, found_path);
	return hand_over(search, &wanted);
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
