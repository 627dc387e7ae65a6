// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>
#include <zlib.h>

#include "symbols/debug_file.h"
#include "symbols/symfile.h"
#include "util/cursor.h"
#include "util/file.h"

#define USUAL_FOLDER "/usr/lib/debug"

struct wanted {
	/* It is known by a build id, or else by ->accept, or else by a checksum. */
	struct cursor id;
	char build_id[BUILD_ID_HEX_SIZE];
	bool (*accept)(Elf *elf, void *context);
	void *context;
	u32 checksum;
	const char *link;
	enum symfile_result result;
	struct symfile input;
	struct debug_file *file;
};

static u32 checksum_of(int fd)
{
	uLong sum = 0;
	u8 block[1 << 16];

	for (ssize_t got; (got = read(fd, block, sizeof(block))) > 0;)
		sum = crc32(sum, block, got);
	return sum;
}

static struct cursor section_bytes(Elf *elf, const char *name)
{
	GElf_Shdr unused;
	Elf_Data *data = elf_rawdata(elf_find_section(elf, name, &unused), NULL);

	return data ? cursor_over(data->d_buf, data->d_size) : (struct cursor){};
}

/* DWARF 5 ties a shared file to its users by this section, which both have. Returns its id. */
static struct cursor read_supplement(Elf *elf, bool is_shared, const char **link)
{
	struct cursor bytes = section_bytes(elf, ".debug_sup");
	u8 header[3];

	cursor_copy(&bytes, header, sizeof(header));
	*link = cursor_text(&bytes);
	return header[2] == is_shared ? cursor_take(&bytes, cursor_varint(&bytes)) :
					(struct cursor){};
}

static bool has_id(Elf *elf, const char *wanted)
{
	char build_id[BUILD_ID_HEX_SIZE];
	struct cursor id;
	const char *unused;

	elf_build_id(elf, build_id);
	if (!strcmp(build_id, wanted))
		return true;
	id = read_supplement(elf, true, &unused);
	build_id_format(id.at, id.left, build_id);
	return !strcmp(build_id, wanted);
}

static enum symfile_result check_identity(int fd, const struct stat *status, const void *context)
{
	const struct wanted *wanted = context;
	Elf *elf = elf_open(fd);
	bool same =
		elf && (*wanted->build_id ? has_id(elf, wanted->build_id) :
					    wanted->accept || checksum_of(fd) == wanted->checksum);

	elf_end(elf);
	return same ? SYMFILE_OPENED : SYMFILE_MISSING;
}

/* Lines are read from it later, by when a build may have emptied it. */
static bool take_input(struct wanted *wanted)
{
	struct debug_file *file = wanted->file;

	if (!wanted->input.remote)
		file->path = file_read_link("/proc/self/fd/%d", wanted->input.fd);
	symfile_snapshot(&wanted->input, elf_copy_tables);
	file->elf = elf_open_mapped(wanted->input.fd);
	if (file->elf && !elf_cntl(file->elf, ELF_C_FDREAD) &&
	    (!wanted->accept || wanted->accept(file->elf, wanted->context))) {
		file->copied = wanted->input.copied;
		return true;
	}
	debug_file_deinit(file);
	symfile_close(&wanted->input);
	return false;
}

/* Takes over @path, which is under the root of @pid. */
static void try_file(struct wanted *wanted, u32 pid, char *path)
{
	struct symfile_request request = { .pid = pid,
					   .path = path,
					   .check = check_identity,
					   .copy = elf_copy_tables,
					   .context = wanted };

	if (!wanted->file->elf) {
		enum symfile_result result = symfile_open(&wanted->input, &request);

		if (result != SYMFILE_OPENED || take_input(wanted))
			wanted->result = MAX(wanted->result, result);
		if (wanted->file->elf && !wanted->file->path)
			wanted->file->path = xformat("%s", path);
	}
	free(path);
}

/* @path is that of the file that holds the link, and its folder is @length long. */
static void search_folder(struct wanted *wanted, u32 pid, const char *folder, const char *path,
			  int length)
{
	const char *link = wanted->link;

	if (*wanted->build_id)
		try_file(wanted, pid,
			 xformat("%s/.build-id/%.2s/%s.debug", folder, wanted->build_id,
				 wanted->build_id + 2));
	if (link && *link != '/')
		try_file(wanted, pid, xformat("%s%.*s%s", folder, length, path, link));
	/* A package of debug files may have been unpacked somewhere else. */
	if (link && !strncmp(link, USUAL_FOLDER "/", sizeof(USUAL_FOLDER)))
		try_file(wanted, pid, xformat("%s/%s", folder, link + sizeof(USUAL_FOLDER)));
}

static void search_root(struct wanted *wanted, u32 pid, const char *path)
{
	auto_free char *folders = xformat("%s", getenv("WPLAT_DEBUG_PATH") ?: USUAL_FOLDER);
	int length = (int)(path_basename(path) - path);

	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));)
		if (*folder)
			search_folder(wanted, pid, folder, path, length);
	if (!wanted->link)
		return;
	if (*wanted->link == '/') {
		try_file(wanted, pid, xformat("%s", wanted->link));
		return;
	}
	try_file(wanted, pid, xformat("%.*s.debug/%s", length, path, wanted->link));
	if (strcmp(wanted->link, path + length) != 0)
		try_file(wanted, pid, xformat("%.*s%s", length, path, wanted->link));
}

/* Given no link and a path that cannot exist, libdwfl's own search goes straight to the servers. */
static void ask_debuginfod(struct wanted *wanted)
{
	static char *no_folders = "";
	static const Dwfl_Callbacks callbacks = { .debuginfo_path = &no_folders };
	const char *servers = getenv("DEBUGINFOD_URLS");
	Dwfl *dwfl = servers && *servers ? dwfl_begin(&callbacks) : NULL;
	Dwfl_Module *module = dwfl ? dwfl_report_module(dwfl, "", 0, 1) : NULL;
	auto_free char *path = NULL;
	struct symfile *input = &wanted->input;

	*input = (struct symfile){ .fd = -1 };
	if (module && !dwfl_module_report_build_id(module, wanted->id.at, wanted->id.left, 0))
		input->fd = dwfl_standard_find_debuginfo(module, NULL, "", 0, "/dev/null/none",
							 NULL, 0, &path);
	dwfl_end(dwfl);
	if (input->fd < 0)
		return;
	if (fstat(input->fd, &input->status) ||
	    check_identity(input->fd, &input->status, wanted) != SYMFILE_OPENED)
		symfile_close(input);
	else
		take_input(wanted);
}

/* Returns a descriptor of the file, or -1. */
static int find(struct debug_file *file, struct wanted *wanted, u32 pid, const char *path)
{
	*file = (struct debug_file){};
	wanted->file = file;
	wanted->input.fd = -1;
	build_id_format(wanted->id.at, wanted->id.left, wanted->build_id);
	search_root(wanted, 0, path);
	if (pid)
		search_root(wanted, pid, path);
	if (!file->elf && wanted->id.left)
		ask_debuginfod(wanted);
	if (!file->elf)
		symfile_count_loss(wanted->result);
	return wanted->input.fd;
}

int debug_file_find(struct debug_file *file, const struct debug_search *search, Elf *binary)
{
	struct wanted wanted = {};
	const void *id = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(binary, &id);

	wanted.id = cursor_over(id, MAX(size, 0));
	wanted.link = dwelf_elf_gnu_debuglink(binary, &wanted.checksum);
	return find(file, &wanted, search->pid, search->path);
}

void debug_file_find_shared(struct debug_file *file, const struct debug_search *search, Elf *holder,
			    const char *path)
{
	struct wanted wanted = { .id = section_bytes(holder, ".gnu_debugaltlink") };

	wanted.link = cursor_text(&wanted.id);
	if (!wanted.id.left)
		wanted.id = read_supplement(holder, false, &wanted.link);
	if (wanted.id.left)
		close_indirect(&(int){ find(file, &wanted, search->pid, path) });
}

void debug_file_find_split(struct debug_file *file, const struct debug_search *search,
			   const char *link, bool (*accept)(Elf *elf, void *context), void *context)
{
	struct wanted wanted = { .link = link, .accept = accept, .context = context };

	close_indirect(&(int){ find(file, &wanted, search->pid, search->path) });
}

void debug_file_deinit(struct debug_file *file)
{
	elf_end(file->elf);
	free(file->path);
	symfile_release_budget(file->copied);
	*file = (struct debug_file){};
}
