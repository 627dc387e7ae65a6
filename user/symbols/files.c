// SPDX-License-Identifier: GPL-2.0-only
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#include "symbols/embedded.h"
#include "symbols/files.h"
#include "util/path_walk.h"

/* A larger file takes too long to copy while the rings wait. */
#define MAX_SNAPSHOT_BYTES (16 << 20)
#define SETTLED_AGE_S 3600

void file_table_init(struct file_table *table, bool live)
{
	*table = (struct file_table){ .lock = PTHREAD_MUTEX_INITIALIZER, .live = live };
}

void file_table_rest(struct file_table *table)
{
	if (table->root_of)
		path_root_deinit(&table->root);
	table->root_of = 0;
}

void file_table_deinit(struct file_table *table)
{
	file_table_rest(table);
	vec_for_each(slot, &table->files) {
		symfile_close(&(*slot)->input);
		binary_destroy((*slot)->binary);
		free((*slot)->path);
		free(*slot);
	}
	vec_deinit(&table->files);
	interner_deinit(&table->keys);
	interner_deinit(&table->builds);
	map_deinit(&table->latest);
	map_deinit(&table->deferred);
}

/* A file opened for a mapping, and what it turned out to be. */
struct candidate {
	enum symfile_result result;
	struct symfile input;
	char build_id[BUILD_ID_HEX_SIZE];
	u64 embedded_at;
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

static bool read_build_id(int fd, char build_id[BUILD_ID_HEX_SIZE])
{
	Elf *elf = elf_open(fd);
	bool is_elf = elf;

	elf_build_id(elf, build_id);
	elf_end(elf);
	return is_elf;
}

/* Some JITs map their code from a file in memory, once to write and once to run. */
static bool may_be_generated(const struct mapping_notice *notice)
{
	return !*notice->build_id && !strncmp(notice->path, "/memfd:", 7);
}

static u64 find_embedded(int fd, const struct mapping_notice *notice)
{
	return !*notice->build_id && !may_be_generated(notice) ? embedded_find(fd, notice->offset) :
								 0;
}

/* In a file from another machine, a mapping with no build id has nothing to be checked by. */
static enum symfile_result check_build_id(int fd, const struct stat *status, const void *context)
{
	const struct mapping_notice *notice = context;
	char build_id[BUILD_ID_HEX_SIZE];
	bool fits = read_build_id(fd, build_id) ?
			    !*notice->build_id || !strcmp(build_id, notice->build_id) :
			    find_embedded(fd, notice) != 0;

	return fits ? SYMFILE_OPENED : SYMFILE_MISSING;
}

static enum symfile_result check_live(int fd, const struct stat *status, const void *context)
{
	const struct mapping_notice *notice = context;

	if (!*notice->build_id &&
	    (status->st_ino != notice->inode || written_since(status, notice->time)))
		return SYMFILE_MISSING;
	return check_build_id(fd, status, context);
}

/* The path means something only in the process's own root, and may be gone or reused by now. */
static struct candidate find_file(const struct mapping_notice *notice, const char *path, bool live,
				  bool local_only)
{
	/* perf keeps a copy of each binary that it has sampled. */
	auto_free char *cached =
		!live && *notice->build_id ?
			xformat("%s/.debug/.build-id/%.2s/%s/elf", getenv("HOME") ?: "",
				notice->build_id, notice->build_id + 2) :
			NULL;
	struct symfile_request places[] = {
		{ .pid = live ? notice->pid : 0, .path = path },
		{ .path = live ? path : cached },
		{ .pid = notice->pid, .start = notice->start, .end = notice->end },
		{ .pid = notice->pid },
	};
	size_t count = live ? ARRAY_SIZE(places) : 1 + !!cached;
	struct candidate found = { .input.fd = -1 };

	for (size_t i = 0; i < count && found.result != SYMFILE_OPENED; i++) {
		enum symfile_result result;

		places[i].local_only = local_only;
		places[i].check = live ? check_live : check_build_id;
		places[i].copy = elf_copy_tables;
		places[i].context = notice;
		result = symfile_open(&found.input, &places[i]);
		found.result = MAX(found.result, result);
	}
	if (found.result != SYMFILE_OPENED || *notice->build_id)
		memcpy(found.build_id, notice->build_id, sizeof(found.build_id));
	else if (!read_build_id(found.input.fd, found.build_id))
		found.embedded_at = find_embedded(found.input.fd, notice);
	return found;
}

size_t path_length_undeleted(const char *path)
{
	static const char deleted[] = " (deleted)";
	size_t length = strlen(path), suffix = sizeof(deleted) - 1;

	return length > suffix && !strcmp(path + length - suffix, deleted) ? length - suffix :
									     length;
}

bool mapping_notice_open(const struct mapping_notice *notice, struct symfile *file)
{
	auto_free char *path = xstrndup_text(notice->path, path_length_undeleted(notice->path));

	*file = find_file(notice, path, true, true).input;
	return file->fd >= 0;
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
				      .serial = ++table->last_serial,
				      .path = xformat("%s", path),
				      .input.fd = -1 };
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
	if (file->parsed || file->input.fd >= 0)
		return unlock_with_reference(file);
	pthread_mutex_unlock(&file->table->lock);
	return NULL;
}

/* A build id need not cover the symbols: it survives stripping, and renaming a function. */
static bool is_replaced(const struct mapped_file *file, u32 pid)
{
	struct file_table *table = file->table;
	auto_close int handle = -1;
	struct stat status;
	u64 server = 0;

	if (!table->live)
		return false;
	if (pid && table->root_of != pid) {
		file_table_rest(table);
		path_root_init(&table->root, pid, true);
		table->root_of = pid;
	}
	if (pid)
		handle = path_root_walk(&table->root, file->path, &server);
	if (handle < 0 && !server)
		handle = path_walk(0, file->path, &server);
	return !fstat(handle, &status) &&
	       nanoseconds(status.st_mtim) != nanoseconds(file->input.status.st_mtim);
}

static char *version_of(const struct candidate *found)
{
	const struct stat *status = &found->input.status;

	if (found->input.fd < 0)
		return xformat("missing");
	if (*found->build_id)
		return xformat("%llu", nanoseconds(status->st_mtim));
	return xformat("%lu:%lu:%llu:%llu", status->st_dev, status->st_ino,
		       nanoseconds(status->st_mtim), found->embedded_at);
}

/* Takes over the candidate's input. */
static struct mapped_file *pin_candidate(struct file_table *table, struct candidate *found,
					 const struct mapping_notice *notice, const char *path)
{
	auto_free char *version = version_of(found);
	struct mapped_file *file = lock_entry(table, FILE_ON_DISK, path, found->build_id, version);

	if (file->parsed || file->input.fd >= 0) {
		symfile_close(&found->input);
	} else if (found->input.fd >= 0) {
		if (table->live && notice->time &&
		    found->input.status.st_size <= MAX_SNAPSHOT_BYTES)
			symfile_snapshot(&found->input, elf_copy_tables);
		file->input = found->input;
		file->embedded_at = found->embedded_at;
		file->pid = table->live ? notice->pid : 0;
	}
	return unlock_with_reference(file);
}

/* Without a build id, there is no telling whether it is still the file that was parsed. */
static struct mapped_file *pin_deferred(struct file_table *table,
					const struct mapping_notice *notice, const char *path)
{
	auto_free char *key = xformat("%s:%llu %s", notice->build_id, notice->inode, path);
	u32 build = interner_add_text(&table->builds, key);
	struct mapped_file *file = map_get_pointer(&table->deferred, build);

	pthread_mutex_lock(&table->lock);
	if (!file || (file->parsed && (file->failed || !*notice->build_id))) {
		auto_free char *version = xformat("deferred:%u", table->last_serial);

		pthread_mutex_unlock(&table->lock);
		file = lock_entry(table, FILE_ON_DISK, path, notice->build_id, version);
		file->deferred = true;
		file->inode = *notice->build_id ? 0 : notice->inode;
		map_set_pointer(&table->deferred, build, file);
	}
	if (!file->references)
		file->time = notice->time;
	return unlock_with_reference(file);
}

static struct mapped_file *pin_anonymous(struct file_table *table)
{
	return unlock_with_reference(lock_entry(table, FILE_ANONYMOUS, "[anon]", "", ""));
}

static struct mapped_file *pin_from_disk(struct file_table *table,
					 const struct mapping_notice *notice, const char *path)
{
	auto_free char *key = xcalloc_array(sizeof(notice->build_id) + strlen(path) + 1, 1);
	const char *end = stpcpy(stpcpy(stpcpy(key, notice->build_id), " "), path);
	u32 build = interner_add(&table->builds, key, end - key, NULL);
	struct mapped_file *file = get_if_pinned(map_get_pointer(&table->latest, build));
	struct candidate found;

	if (file && !is_replaced(file, notice->pid))
		return file;
	found = find_file(notice, path, table->live, true);
	if (found.result == SYMFILE_OPENED && !symfile_may_be_held(&found.input)) {
		symfile_close(&found.input);
		found.result = SYMFILE_NO_ROOM;
	}
	if (file && found.result == SYMFILE_MISSING)
		return file;
	if (file)
		mapped_file_put(file);
	if (found.result == SYMFILE_SLOW || found.result == SYMFILE_NO_ROOM)
		return pin_deferred(table, notice, path);
	if (found.result != SYMFILE_OPENED && may_be_generated(notice))
		return pin_anonymous(table);
	file = pin_candidate(table, &found, notice, path);
	if (*notice->build_id && found.result == SYMFILE_OPENED)
		map_set_pointer(&table->latest, build, file);
	return file;
}

bool path_is_anonymous(const char *path)
{
	return path[0] != '/' || !strncmp(path, "//anon", 6) || !strncmp(path, "/dev/zero", 9) ||
	       !strncmp(path, "/anon_hugepage", 14) || !strncmp(path, "/SYSV", 5);
}

struct mapped_file *file_table_pin(struct file_table *table, const struct mapping_notice *notice)
{
	auto_free char *path = xstrndup_text(notice->path, path_length_undeleted(notice->path));

	if (table->on_pin)
		table->on_pin(notice, table->context);
	/* A 32-bit process has another vDSO than ours. */
	if (!strcmp(path, "[vdso]"))
		return unlock_with_reference(
			lock_entry(table, notice->start >> 32 ? FILE_VDSO : FILE_ON_DISK, path,
				   notice->build_id, notice->start >> 32 ? "" : "32"));
	if (!strcmp(path, STEPPING_PAGE))
		return unlock_with_reference(lock_entry(table, FILE_ANONYMOUS, path, "", ""));
	if (path_is_anonymous(path) || (notice->outsider && may_be_generated(notice)))
		return pin_anonymous(table);
	return notice->outsider ? pin_deferred(table, notice, path) :
				  pin_from_disk(table, notice, path);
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
		symfile_close(&file->input);
		file->released = clock_now();
	}
	pthread_mutex_unlock(&file->table->lock);
}

/* Every 64-bit process on this kernel has the same vDSO as we do. */
Elf *mapped_file_open_vdso(const struct mapped_file *file)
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
	       time(NULL) - status->st_mtime > SETTLED_AGE_S;
}

/* Holding a file open does not stop anyone from writing over it. */
static Elf *open_unchanged(const struct symfile *input, const char *expected_id, bool *mapped)
{
	char build_id[BUILD_ID_HEX_SIZE];
	struct stat status;
	Elf *elf;

	if (fstat(input->fd, &status))
		return NULL;
	/* A mapping would keep a copy alive outside the budget. */
	*mapped = !input->copied && is_large_and_settled(&status);
	elf = *mapped ? elf_open_mapped(input->fd) : elf_open(input->fd);
	elf_build_id(elf, build_id);
	if (*expected_id ? !strcmp(build_id, expected_id) :
			   nanoseconds(status.st_mtim) == nanoseconds(input->status.st_mtim))
		return elf;
	elf_end(elf);
	return NULL;
}

static struct binary *parse_embedded(const struct mapped_file *file, const struct symfile *input)
{
	auto_close int copy = embedded_extract(input->fd, file->embedded_at);
	struct binary *binary;
	struct stat status;
	Elf *elf;

	if (fstat(input->fd, &status) ||
	    nanoseconds(status.st_mtim) != nanoseconds(input->status.st_mtim))
		return NULL;
	elf = elf_open(copy);
	binary = elf ? binary_create(elf, copy, false, file->path, file->pid) : NULL;
	if (binary)
		vec_for_each(segment, &binary->segments)
			segment->offset += file->embedded_at;
	return binary;
}

static struct symfile open_deferred(struct mapped_file *file, struct mapping_notice *notice)
{
	struct candidate found;

	/* If there is an inode, any build id is only what the file had when it was last parsed. */
	if (!file->inode)
		memcpy(notice->build_id, file->build_id, sizeof(notice->build_id));
	found = find_file(notice, file->path, file->table->live, false);
	symfile_count_loss(found.result);
	memcpy(file->build_id, found.build_id, sizeof(file->build_id));
	file->pid = file->table->live ? notice->pid : 0;
	return found.input;
}

struct binary *mapped_file_parse(struct mapped_file *file, u32 pid, u64 start, u64 end)
{
	struct mapping_notice notice = {
		.pid = pid, .start = start, .end = end, .inode = file->inode
	};
	bool mapped = false;
	struct symfile input;
	Elf *elf = NULL;

	pthread_mutex_lock(&file->table->lock);
	file->parsed = true;
	file->failed = false;
	notice.time = file->time;
	input = file->input;
	file->input.fd = -1;
	file->input.copied = 0;
	pthread_mutex_unlock(&file->table->lock);
	if (file->deferred)
		input = open_deferred(file, &notice);
	if (file->kind == FILE_VDSO)
		elf = mapped_file_open_vdso(file);
	else if (file->embedded_at)
		file->binary = parse_embedded(file, &input);
	else if (input.fd >= 0)
		elf = open_unchanged(&input, file->build_id, &mapped);
	if (elf)
		file->binary = binary_create(elf, input.fd, mapped, file->path, file->pid);
	symfile_close(&input);
	pthread_mutex_lock(&file->table->lock);
	file->failed = !file->binary;
	pthread_mutex_unlock(&file->table->lock);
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
