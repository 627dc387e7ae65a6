// SPDX-License-Identifier: GPL-2.0-only
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#include "symbols/files.h"
#include "util/file.h"

/* cp and mold write over a file in place, so one that a build has just made is copied. */
#define MAX_SNAPSHOT_AGE_S 3600
#define MAX_SNAPSHOT_BYTES (16 << 20)

void file_table_init(struct file_table *table, bool live)
{
	*table = (struct file_table){ .lock = PTHREAD_MUTEX_INITIALIZER, .live = live };
}

void file_table_deinit(struct file_table *table)
{
	vec_for_each(slot, &table->files) {
		close_indirect(&(*slot)->fd);
		binary_destroy((*slot)->binary);
		free((*slot)->path);
		free(*slot);
	}
	vec_deinit(&table->files);
	interner_deinit(&table->keys);
	interner_deinit(&table->builds);
	map_deinit(&table->latest);
}

/* A file opened for a mapping, and what it turned out to be. */
struct candidate {
	int fd;
	struct stat status;
	char build_id[BUILD_ID_HEX_SIZE];
};

static u64 nanoseconds(struct timespec time)
{
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

/* A rebuilt file often gets its old inode number back, but it is newer than the mapping. */
static bool written_since(const struct stat *status, u64 time)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return time && nanoseconds(status->st_mtim) <= nanoseconds(now) &&
	       nanoseconds(now) - nanoseconds(status->st_mtim) < clock_now() - time;
}

static bool try_path(struct candidate *found, const char *path, const struct mapping_notice *notice,
		     bool live)
{
	int fd = file_open_regular(path);
	Elf *elf = fd < 0 ? NULL : elf_open(fd);
	bool same = elf && !fstat(fd, &found->status);

	elf_build_id(elf, found->build_id);
	elf_end(elf);
	if (same && *notice->build_id)
		same = !strcmp(found->build_id, notice->build_id);
	else if (same && live)
		same = found->status.st_ino == notice->inode &&
		       !written_since(&found->status, notice->time);
	if (same)
		found->fd = fd;
	else
		close_indirect(&fd);
	return same;
}

/* The path means something only in the process's own root, and may be gone or reused by now. */
static void find_file(struct candidate *found, const struct mapping_notice *notice,
		      const char *path, bool live)
{
	char *paths[] = {
		live ? xformat("/proc/%u/root%s", notice->pid, path) : NULL,
		xformat("%s", path),
		live ? xformat("/proc/%u/map_files/%llx-%llx", notice->pid, notice->start,
			       notice->end) :
		       NULL,
		live ? xformat("/proc/%u/exe", notice->pid) : NULL,
		/* perf keeps a copy of each binary that it has sampled. */
		!live && *notice->build_id ?
			xformat("%s/.debug/.build-id/%.2s/%s/elf", getenv("HOME") ?: "",
				notice->build_id, notice->build_id + 2) :
			NULL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		if (found->fd < 0 && paths[i])
			try_path(found, paths[i], notice, live);
		free(paths[i]);
	}
	if (found->fd < 0)
		memcpy(found->build_id, notice->build_id, sizeof(found->build_id));
}

/* Returns with the lock held. */
static struct mapped_file *lock_entry(struct file_table *table, enum file_kind kind,
				      const char *path, const char *build_id, const char *version)
{
	auto_free char *key = xformat("%s %s %s", build_id, version, path);
	struct mapped_file *file;
	bool added;
	u32 id;

	pthread_mutex_lock(&table->lock);
	id = interner_add(&table->keys, key, strlen(key), &added);
	if (!added)
		return table->files.at[id];
	file = xnew(struct mapped_file);
	*file = (struct mapped_file){ .table = table,
				      .kind = kind,
				      .serial = id + 1,
				      .path = xformat("%s", path),
				      .fd = -1 };
	memcpy(file->build_id, build_id, strlen(build_id));
	*vec_push(&table->files) = file;
	return file;
}

static struct mapped_file *unlock_with_reference(struct mapped_file *file)
{
	file->references++;
	pthread_mutex_unlock(&file->table->lock);
	return file;
}

/* Returns a reference, or NULL if the file was closed before anything was read from it. */
static struct mapped_file *get_if_pinned(struct mapped_file *file)
{
	if (!file)
		return NULL;
	pthread_mutex_lock(&file->table->lock);
	if (file->parsed || file->fd >= 0)
		return unlock_with_reference(file);
	pthread_mutex_unlock(&file->table->lock);
	return NULL;
}

/* A build id need not cover the symbols: it survives stripping, and renaming a function. */
static bool is_replaced(const struct mapped_file *file, u32 pid)
{
	auto_free char *inside = xformat("/proc/%u/root%s", pid, file->path);
	struct stat status;

	return file->table->live && (!stat(inside, &status) || !stat(file->path, &status)) &&
	       nanoseconds(status.st_mtim) != nanoseconds(file->status.st_mtim);
}

static char *version_of(const struct candidate *found)
{
	const struct stat *status = &found->status;

	if (found->fd < 0)
		return xformat("missing");
	if (*found->build_id)
		return xformat("%llu", nanoseconds(status->st_mtim));
	return xformat("%lu:%lu:%llu", status->st_dev, status->st_ino,
		       nanoseconds(status->st_mtim));
}

/* Takes over the candidate's descriptor. */
static struct mapped_file *pin_candidate(struct file_table *table, struct candidate *found,
					 const struct mapping_notice *notice, const char *path)
{
	auto_free char *version = version_of(found);
	struct mapped_file *file = lock_entry(table, FILE_ON_DISK, path, found->build_id, version);

	if (file->parsed || file->fd >= 0) {
		close_indirect(&found->fd);
	} else if (found->fd >= 0) {
		if (table->live && notice->time && found->status.st_size <= MAX_SNAPSHOT_BYTES &&
		    time(NULL) - found->status.st_ctime < MAX_SNAPSHOT_AGE_S)
			elf_snapshot(found->fd);
		file->fd = found->fd;
		file->status = found->status;
		file->pid = table->live ? notice->pid : 0;
	}
	return unlock_with_reference(file);
}

static struct mapped_file *pin_anonymous(struct file_table *table)
{
	return unlock_with_reference(lock_entry(table, FILE_ANONYMOUS, "[anon]", "", ""));
}

static struct mapped_file *pin_from_disk(struct file_table *table,
					 const struct mapping_notice *notice, const char *path)
{
	auto_free char *key = xformat("%s %s", notice->build_id, path);
	u32 build = interner_add_text(&table->builds, key);
	struct mapped_file *file = get_if_pinned(map_get_pointer(&table->latest, build));
	struct candidate found = { .fd = -1 };

	if (file && !is_replaced(file, notice->pid))
		return file;
	find_file(&found, notice, path, table->live);
	if (file && found.fd < 0)
		return file;
	if (file)
		mapped_file_put(file);
	/* Some JITs map their code from a file in memory, once to write and once to run. */
	if (found.fd < 0 && !*notice->build_id && !strncmp(path, "/memfd:", 7))
		return pin_anonymous(table);
	file = pin_candidate(table, &found, notice, path);
	if (*notice->build_id && found.fd >= 0)
		map_set_pointer(&table->latest, build, file);
	return file;
}

static bool is_anonymous(const char *path)
{
	return path[0] != '/' || !strncmp(path, "//anon", 6) || !strncmp(path, "/dev/zero", 9) ||
	       !strncmp(path, "/anon_hugepage", 14) || !strncmp(path, "/SYSV", 5);
}

struct mapped_file *file_table_pin(struct file_table *table, const struct mapping_notice *notice)
{
	static const char deleted[] = " (deleted)";
	size_t length = strlen(notice->path), suffix = sizeof(deleted) - 1;
	auto_free char *path = NULL;

	if (length > suffix && !strcmp(notice->path + length - suffix, deleted))
		length -= suffix;
	path = xstrndup_text(notice->path, length);
	/* A 32-bit process has another vDSO than ours. */
	if (!strcmp(path, "[vdso]"))
		return unlock_with_reference(
			lock_entry(table, notice->start >> 32 ? FILE_VDSO : FILE_ON_DISK, path,
				   notice->build_id, notice->start >> 32 ? "" : "32"));
	return is_anonymous(path) ? pin_anonymous(table) : pin_from_disk(table, notice, path);
}

struct mapped_file *mapped_file_get(struct mapped_file *file)
{
	pthread_mutex_lock(&file->table->lock);
	return unlock_with_reference(file);
}

/* An open file keeps its disk space and its mount busy, so it is closed with its last mapping. */
void mapped_file_put(struct mapped_file *file)
{
	pthread_mutex_lock(&file->table->lock);
	if (!--file->references) {
		close_indirect(&file->fd);
		file->fd = -1;
		file->released = clock_now();
	}
	pthread_mutex_unlock(&file->table->lock);
}

/* Every 64-bit process on this kernel has the same vDSO as we do. */
static Elf *open_vdso(const struct mapped_file *file)
{
	Elf64_Ehdr *image = (Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	char build_id[BUILD_ID_HEX_SIZE];
	Elf *elf;

	if (!image)
		return NULL;
	elf = elf_memory((char *)image,
			 image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
	elf_build_id(elf, build_id);
	if (file->table->live || !strcmp(build_id, file->build_id))
		return elf;
	elf_end(elf);
	return NULL;
}

/* A compiler's tables take tens of megabytes, and it is not what the build is writing. */
static bool is_large_and_settled(const struct stat *status)
{
	return status->st_size > MAX_SNAPSHOT_BYTES &&
	       time(NULL) - status->st_mtime > MAX_SNAPSHOT_AGE_S;
}

/* Holding a file open does not stop anyone from writing over it. */
static Elf *open_unchanged(const struct mapped_file *file, int fd, bool *mapped)
{
	char build_id[BUILD_ID_HEX_SIZE];
	struct stat status;
	Elf *elf;

	if (fstat(fd, &status))
		return NULL;
	*mapped = is_large_and_settled(&status);
	elf = *mapped ? elf_open_mapped(fd) : elf_open(fd);
	elf_build_id(elf, build_id);
	if (*file->build_id ? !strcmp(build_id, file->build_id) :
			      nanoseconds(status.st_mtim) == nanoseconds(file->status.st_mtim))
		return elf;
	elf_end(elf);
	return NULL;
}

struct binary *mapped_file_parse(struct mapped_file *file)
{
	auto_close int fd = -1;
	bool mapped = false;
	Elf *elf = NULL;

	pthread_mutex_lock(&file->table->lock);
	file->parsed = true;
	fd = file->fd;
	file->fd = -1;
	pthread_mutex_unlock(&file->table->lock);
	if (file->kind == FILE_VDSO)
		elf = open_vdso(file);
	else if (fd >= 0)
		elf = open_unchanged(file, fd, &mapped);
	if (elf)
		file->binary = binary_create(elf, fd, mapped, file->path, file->pid);
	return file->binary;
}

bool mapped_file_unload(struct mapped_file *file, u64 unused_since)
{
	struct binary *binary = file->binary;
	bool unused;

	pthread_mutex_lock(&file->table->lock);
	unused = !file->references && file->released <= unused_since;
	if (unused) {
		file->binary = NULL;
		file->parsed = false;
	}
	pthread_mutex_unlock(&file->table->lock);
	if (unused)
		binary_destroy(binary);
	return unused;
}
