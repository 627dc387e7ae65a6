// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/program.h"

static int spawn(pid_t *pid, char *const args[], int output)
{
	auto_free char *path = xformat("/sbin/%s", args[0]);
	posix_spawn_file_actions_t actions;
	int code;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	code = posix_spawn(pid, path, &actions, NULL, args, (char *[]){ NULL });
	posix_spawn_file_actions_destroy(&actions);
	return code;
}

char *program_output(char *const args[])
{
	byte_vec output = {};
	char part[1024];
	int ends[2], code;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return NULL;
	code = spawn(&pid, args, ends[1]);
	close(ends[1]);
	for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(ends[0], part, sizeof(part)))) > 0;)
		bytes_append(&output, part, size);
	close(ends[0]);
	if (code) {
		vec_deinit(&output);
		errno = code;
		return NULL;
	}
	TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	*vec_push(&output) = 0;
	return (char *)output.at;
}

char *program_find(const char *word)
{
	auto_free char *folders = xformat("%s", getenv("PATH") ?: "/bin:/usr/bin");
	struct stat status;

	if (strchr(word, '/'))
		return access(word, X_OK) ? NULL : xformat("%s", word);
	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
		char *path = xformat("%s/%s", *folder ? folder : ".", word);

		if (!access(path, X_OK) && !stat(path, &status) && S_ISREG(status.st_mode))
			return path;
		free(path);
	}
	return NULL;
}
