// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symbols/objdump.h"
#include "util/file.h"

#define REMEDY "install binutils, or name an objdump for that architecture with --objdump"

/* The file is its standard input, so it reads the very one whose build id was checked. */
static int spawn(pid_t *pid, const struct objdump_options *options, int fd, u64 start, u64 end,
		 int output)
{
	auto_free char *from = xformat("--start-address=%#llx", start);
	auto_free char *to = xformat("--stop-address=%#llx", end);
	const char *args[] = { options->program ?: "objdump",
			       "--disassemble",
			       "--disassemble-zeroes",
			       "--demangle",
			       "--no-show-raw-insn",
			       from,
			       to,
			       "/proc/self/fd/0",
			       options->style ? "-M" : NULL,
			       options->style,
			       NULL };
	posix_spawn_file_actions_t actions;
	int code;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	code = posix_spawnp(pid, *args, &actions, NULL, (char **)args, environ);
	posix_spawn_file_actions_destroy(&actions);
	return code;
}

/* An instruction's line is "ADDRESS:", white space, and its text. */
static bool take_line(char *line, instruction_visitor *visit, void *context)
{
	char *text;
	u64 address = strtoull(line, &text, 16);

	if (text == line || *text != ':' || !isblank((u8)text[1]))
		return false;
	text += 1 + strspn(text + 1, " \t");
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	visit(address, text, context);
	return true;
}

/* Returns the last line that was no instruction, or NULL. */
static char *read_output(FILE *in, instruction_visitor *visit, void *context)
{
	auto_free char *line = NULL;
	char *other = NULL;
	size_t size = 0;

	while (getline(&line, &size, in) > 0) {
		line[strcspn(line, "\n")] = 0;
		if (!*line || take_line(line, visit, context))
			continue;
		free(other);
		other = xformat("%s", line);
	}
	return other;
}

struct error *objdump_run(const struct objdump_options *options, int fd, u64 start, u64 end,
			  instruction_visitor *visit, void *context)
{
	const char *program = options->program ?: "objdump";
	auto_free char *complaint = NULL;
	auto_fclose FILE *in = NULL;
	int ends[2], code, status = 0;
	pid_t pid;

	in = pipe2(ends, O_CLOEXEC) ? NULL : fdopen(ends[0], "r");
	if (!in)
		return error_from_errno("cannot run %s", program);
	code = spawn(&pid, options, fd, start, end, ends[1]);
	close(ends[1]);
	errno = code;
	if (code)
		return error_remedy(error_from_errno("cannot run %s", program), REMEDY);
	complaint = read_output(in, visit, context);
	waitpid(pid, &status, 0);
	return status ? error_remedy(error_create("%s failed: %s", program,
						  complaint ?: "it gave no reason"),
				     REMEDY) :
			NULL;
}
