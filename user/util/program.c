// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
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
