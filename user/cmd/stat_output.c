// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "cmd/stat_output.h"
#include "cmd/watchdog.h"
#include "render/text/stat_csv.h"
#include "render/text/stat_json.h"
#include "render/text/stat_text.h"
#include "util/output_wait.h"

enum {
	OPTION_APPEND = 0x500
};

const struct option_spec stat_output_options[] = {
	{ 'o', "output", "FILE", "write the figures there, and not to standard output" },
	{ OPTION_APPEND, "append", NULL, "add to that file" },
	{ 'x', "field-separator", "TEXT", "print a figure on each line, with this between fields" },
	{ 'j', "json", NULL, "print one JSON object, or one for each interval" },
	{},
};

bool stat_output_take_option(struct stat_output *output, struct cmdline *line, int key)
{
	if (key == 'o')
		output->path = strcmp(line->value, "-") != 0 ? line->value : NULL;
	else if (key == OPTION_APPEND)
		output->append = true;
	else if (key == 'x')
		output->separator = strcmp(line->value, "\\t") != 0 ? line->value : "\t";
	else if (key == 'j')
		output->json = true;
	else
		return false;
	if (key == 'x' && (!*line->value || strpbrk(line->value, "\"\n")))
		cmdline_refuse_value(line, "a separator such as , or ;");
	if (output->json && output->separator)
		cmdline_refuse(line, "-x and --json are two forms of output: give one of them");
	return true;
}

static struct error *cannot_write(const struct stat_output *output)
{
	return error_remedy(
		error_from_errno("cannot write to %s", output->path ?: "standard output"),
		"name another file with -o FILE");
}

static int open_file(const struct stat_output *output, const struct invocation *invocation)
{
	int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (output->append ? O_APPEND : O_TRUNC);
	int fd = open(output->path, flags | O_EXCL, 0666);

	if (fd < 0)
		return open(output->path, flags, 0666);
	if (invocation->under_sudo && fchown(fd, invocation->invoker.uid, invocation->invoker.gid))
		message_warn(error_from_errno("%s will belong to root", output->path));
	return fd;
}

struct error *stat_output_open(struct stat_output *output, const struct invocation *invocation)
{
	int fd;

	output_wait_begin();
	fd = output->path ? open_file(output, invocation) :
			    fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (fd >= 0)
		watchdog_note_open(fd);
	output_wait_end();
	output->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!output->file)
		return cannot_write(output);
	/* What a script reads must not be mixed with what the command prints. */
	if (!output->path && (output->json || output->separator))
		dup2(STDERR_FILENO, STDOUT_FILENO);
	return NULL;
}

struct error *stat_output_write(struct stat_output *output, const struct statistics *stats)
{
	bool failed;

	output_wait_begin();
	if (output->json) {
		stat_json_write(output->file, stats);
	} else if (output->separator) {
		stat_csv_write(output->file, stats, output->separator);
	} else {
		fputs(output->used && !stats->time_ns ? "\n" : "", output->file);
		stat_text_write(output->file, stats, !output->used || !stats->time_ns);
	}
	output->used = true;
	failed = fflush(output->file) || ferror(output->file);
	output_wait_end();
	return failed ? cannot_write(output) : NULL;
}

void stat_output_close(struct stat_output *output)
{
	if (output->file)
		fclose(output->file);
}
