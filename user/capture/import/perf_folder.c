// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/import/perf_file.h"
#include "capture/import/perf_folder.h"

#define MAIN_FILE "data"
#define PART_PREFIX "data."
#define KERNEL_LIST "kcore_dir/kallsyms"
#define MAX_PARTS 8192 /* one for each CPU */

/* A named pipe must not hold us up. */
static int open_in(int folder, const char *name)
{
	return openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

bool perf_folder_is_one(int fd)
{
	auto_close int file = open_in(fd, MAIN_FILE);
	char magic[sizeof(u64)];

	return pread(file, magic, sizeof(magic), 0) == sizeof(magic) &&
	       perf_file_has_magic(magic, sizeof(magic));
}

static struct error *map_in(int folder, const char *path, const char *name, struct cursor *bytes)
{
	auto_close int fd = open_in(folder, name);
	struct stat status;
	void *at;

	*bytes = (struct cursor){};
	if (fd < 0 || fstat(fd, &status))
		return error_from_errno("cannot read %s/%s", path, name);
	if (!S_ISREG(status.st_mode))
		return error_create("%s/%s is not a regular file", path, name);
	at = status.st_size ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
	if (at == MAP_FAILED)
		return error_from_errno("cannot read %s/%s", path, name);
	*bytes = cursor_over(at, status.st_size);
	return NULL;
}

static int is_part(const struct dirent *entry)
{
	const char *number = entry->d_name + strlen(PART_PREFIX);

	return !strncmp(entry->d_name, PART_PREFIX, strlen(PART_PREFIX)) && *number &&
	       !number[strspn(number, "0123456789")];
}

/* They are numbered from 0 without a gap, so a gap is a CPU's worth of missing samples. */
static struct error *map_parts(struct import_request *request, int fd, int count)
{
	struct error *error = NULL;

	if (count > MAX_PARTS)
		return error_create("%s has more than %d files of samples, which is wplat's limit",
				    request->name, MAX_PARTS);
	for (int i = 0; i < count && !error; i++) {
		auto_free char *name = xformat(PART_PREFIX "%d", i);

		error = map_in(fd, request->name, name, vec_push(&request->parts));
	}
	return error ? error_remedy(error, "copy the whole folder, with its permissions") : NULL;
}

struct error *perf_folder_open(struct import_request *request, int fd)
{
	auto_free struct dirent **entries = NULL;
	int count = scandirat(fd, ".", &entries, is_part, NULL);

	if (count < 0)
		return error_from_errno("cannot read %s", request->name);
	for (int i = 0; i < count; i++)
		free(entries[i]);
	request->is_folder = true;
	if (!faccessat(fd, KERNEL_LIST, R_OK, 0))
		request->kernel_list = xformat("%s/" KERNEL_LIST, request->name);
	return map_in(fd, request->name, MAIN_FILE, &request->bytes) ?:
								       map_parts(request, fd, count);
}

static void unmap(struct cursor bytes)
{
	if (bytes.left)
		munmap((void *)bytes.at, bytes.left);
}

void perf_folder_close(struct import_request *request)
{
	unmap(request->bytes);
	vec_for_each(part, &request->parts)
		unmap(*part);
	vec_deinit(&request->parts);
	free(request->kernel_list);
}
