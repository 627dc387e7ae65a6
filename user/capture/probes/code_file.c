// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#include "capture/probes/code_file.h"
#include "util/file.h"
#include "util/mounts.h"
#include "util/path_walk.h"
#include "util/proc_memory.h"

#ifdef __x86_64__
#define OWN_MACHINE EM_X86_64
#else
#define OWN_MACHINE EM_AARCH64
#endif

/* In .go.buildinfo: Go has set this bit since 1.18. */
#define GO_FLAGS_AT 15
#define GO_INLINE_VERSION 2

static bool is_suffix(const char *dot, const char *kind)
{
	size_t length = strlen(kind);

	if (strncmp(dot + 1, kind, length) != 0)
		return false;
	/* Most are numbered, which tells them from a Go function that is called main.part. */
	dot += 1 + length;
	return *dot == '.' ? isdigit((u8)dot[1]) || !strncmp(dot, ".cold", strlen(".cold")) :
			     !*dot && (!strcmp(kind, "cold") || !strcmp(kind, "localalias"));
}

size_t symbol_base_length(const char *name)
{
	static const char *const kinds[] = { "cold", "part",	 "isra",       "constprop",
					     "llvm", "lto_priv", "localalias", "__uniq" };

	for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			if (is_suffix(dot, kinds[i]))
				return dot - name;
	return strcspn(name, "@");
}

bool symbol_has_suffix(const char *name, const char *kind)
{
	for (const char *dot = name + symbol_base_length(name); (dot = strchr(dot, '.')); dot++)
		if (is_suffix(dot, kind))
			return true;
	return false;
}

static void read_kind(struct code_file *file, const GElf_Ehdr *header)
{
	GElf_Shdr section;
	GElf_Phdr segment;
	u8 flags = 0;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		file->dynamic |= segment.p_type == PT_INTERP;
	file->fixed = header->e_type == ET_EXEC;
	/* The C library can be run too, and a static PIE has no interpreter. */
	file->program =
		file->fixed ||
		(!code_file_dynamic_text(file, DT_SONAME, 0) &&
		 (file->dynamic || (header->e_entry && !strstr(path_basename(file->path), ".so"))));
	if (elf_find_section(file->elf, ".go.buildinfo", &section)) {
		file->go = true;
		code_file_read(file, section.sh_addr + GO_FLAGS_AT, &flags, sizeof(flags));
	}
	file->go |= go_table_is_likely(file->elf);
	file->old_go = file->go && !(flags & GO_INLINE_VERSION);
}

struct code_file *code_file_create(int fd, const char *path, u32 pid)
{
	struct code_file *file = xnew(struct code_file);
	GElf_Ehdr header;
	char *deleted;

	*file = (struct code_file){
		.fd = fd, .path = xformat("%s", path), .pid = pid, .elf = elf_open(fd)
	};
	if (!file->elf || fstat(fd, &file->status) || !gelf_getehdr(file->elf, &header) ||
	    header.e_machine != OWN_MACHINE || header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
		code_file_destroy(file);
		return NULL;
	}
	deleted = strrchr(file->path, ' ');
	if (deleted && !strcmp(deleted, " (deleted)"))
		*deleted = 0;
	read_kind(file, &header);
	return file;
}

struct code_file *code_file_open(const char *path, u32 pid)
{
	auto_free char *real = pid ? NULL : realpath(path, NULL);
	auto_close int handle = path_walk(pid, real ?: path, NULL);

	return handle < 0 ? NULL : code_file_create(file_reopen_regular(handle), real ?: path, pid);
}

void code_file_destroy(struct code_file *file)
{
	if (!file)
		return;
	vec_deinit(&file->symbols);
	binary_destroy(file->binary);
	elf_end(file->elf);
	close_indirect(&file->fd);
	free(file->path);
	free(file);
}

bool code_file_load(struct code_file *file)
{
	Elf *elf;

	if (file->loaded)
		return file->binary;
	file->loaded = true;
	elf = elf_open_mapped(file->fd);
	file->binary = elf ? binary_create(elf, file->fd, true, file->path, file->pid) : NULL;
	if (file->binary)
		binary_list_functions(file->binary, &file->symbols);
	return file->binary;
}

static bool is_in_file(const struct code_file *file, const GElf_Phdr *segment)
{
	u64 size = file->status.st_size;

	return segment->p_offset <= size && segment->p_filesz <= size - segment->p_offset;
}

u64 code_file_offset(const struct code_file *file, u64 address, u64 size, u32 flags)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & flags) == flags &&
		    is_in_file(file, &segment) && size <= segment.p_filesz &&
		    address - segment.p_vaddr <= segment.p_filesz - size)
			return address - segment.p_vaddr + segment.p_offset;
	return 0;
}

bool code_file_read(const struct code_file *file, u64 address, void *out, size_t size)
{
	u64 offset = code_file_offset(file, address, size, 0);

	return offset && pread(file->fd, out, size, (off_t)offset) == (ssize_t)size;
}

const char *code_file_dynamic_text(const struct code_file *file, s64 tag, u32 index)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_find_section(file->elf, ".dynamic", &header), NULL);
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == tag && !index--)
			return elf_strptr(file->elf, header.sh_link, entry.d_un.d_val);
	return NULL;
}

static bool is_loader(const char *name, const char *unused)
{
	static const char *const loaders[] = {
		"dlopen",	"dlmopen",	    "execl",	    "execle", "execlp",
		"execv",	"execve",	    "execveat",	    "execvp", "execvpe",
		"fexecve",	"posix_spawn",	    "posix_spawnp", "system", "popen",
		"syscall.Exec", "syscall.forkExec",
	};

	for (size_t i = 0; i < ARRAY_SIZE(loaders); i++)
		if (!strcmp(name, loaders[i]))
			return true;
	return false;
}

static bool has_import(const struct code_file *file, bool (*test)(const char *, const char *),
		       const char *wanted)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_find_section(file->elf, ".dynsym", &header), NULL);
	GElf_Sym symbol;

	for (int i = 1; data && gelf_getsym(data, i, &symbol); i++)
		if (symbol.st_shndx == SHN_UNDEF &&
		    test(elf_strptr(file->elf, header.sh_link, symbol.st_name) ?: "", wanted))
			return true;
	return false;
}

static bool is_same(const char *name, const char *wanted)
{
	return !strcmp(name, wanted);
}

bool code_file_imports(const struct code_file *file, const char *name)
{
	return has_import(file, is_same, name);
}

/* A static program has no imports to go by, and neither has Go. */
bool code_file_may_load_code(struct code_file *file)
{
	if (file->program && (!file->dynamic || file->go)) {
		if (!code_file_load(file) || (file->binary->stripped && !file->binary->go.count))
			return true;
		vec_for_each(symbol, &file->symbols)
			if (is_loader(symbol->name, NULL))
				return true;
	}
	return has_import(file, is_loader, NULL);
}

static int open_if_mapped(int handle, const struct mapping_notice *notice)
{
	int fd = handle < 0 ? -1 : file_reopen_regular(handle);
	char build_id[BUILD_ID_HEX_SIZE];
	Elf *elf = elf_open(fd);
	struct stat status;

	elf_build_id(elf, build_id);
	elf_end(elf);
	close_indirect(&handle);
	if (*notice->build_id ? !strcmp(build_id, notice->build_id) :
				!fstat(fd, &status) && status.st_ino == notice->inode)
		return fd;
	close_indirect(&fd);
	return -1;
}

/* Without the right to its link in /proc, or once the process has gone, there is only the path. */
int mapping_open(const struct mapping_notice *notice, u64 *server)
{
	auto_close int handle = proc_find_mapped(notice->pid, notice->start, notice->end);
	int fd;

	if (handle >= 0 && server)
		*server = mount_server_of(handle, notice->pid);
	if (handle >= 0)
		return server && *server ? -1 : file_reopen_regular(handle);
	fd = open_if_mapped(path_walk(notice->pid, notice->path, server), notice);
	if (fd >= 0 || (server && *server))
		return fd;
	return open_if_mapped(path_walk(0, notice->path, server), notice);
}
