// SPDX-License-Identifier: GPL-2.0-only
/*
 * twice COMMAND...: a compiler launcher that does each step's work twice, unless the command line
 * matches the pattern in $ONCE. A step that is then done once has really become twice as fast.
 *
 * The first run is a rehearsal, whose messages nobody sees and whose output the second replaces.
 * rustc needs more care. Cargo starts a crate's dependents when rustc announces its .rmeta file, so
 * that moment must come twice as late too. The two runs therefore take turns: each goes as far as
 * its announcement, and then each goes to its end. The rehearsal's files go under $REHEARSALS.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct rustc {
	pid_t pid;
	FILE *messages;
	bool rehearsal;
};

static char *join(char **words)
{
	char *line;
	size_t size;
	FILE *stream = open_memstream(&line, &size);

	if (!stream)
		err(1, "open_memstream");
	for (; *words; words++)
		fprintf(stream, "%s ", *words);
	fclose(stream);
	return line;
}

static pid_t start(char **words, int output, int messages)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (pid)
		return pid;
	dup2(output, STDOUT_FILENO);
	dup2(messages, STDERR_FILENO);
	execvp(*words, words);
	err(127, "%s", *words);
}

static int finish(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) < 0)
		err(1, "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Reads one message, and returns false if it is the announcement or there are no more. */
static bool relay_message(struct rustc *run)
{
	static char *line;
	static size_t size;

	if (getline(&line, &size, run->messages) < 0)
		return false;
	if (!run->rehearsal)
		fputs(line, stderr);
	return !strstr(line, "\"emit\":\"metadata\"");
}

static struct rustc run_to_announcement(char **words, bool rehearsal)
{
	struct rustc run = { .rehearsal = rehearsal };
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		err(1, "pipe");
	run.pid = start(words, STDOUT_FILENO, ends[1]);
	close(ends[1]);
	run.messages = fdopen(ends[0], "r");
	if (!run.messages)
		err(1, "fdopen");
	while (relay_message(&run))
		;
	kill(run.pid, SIGSTOP);
	return run;
}

static int run_to_end(struct rustc *run)
{
	kill(run->pid, SIGCONT);
	while (!feof(run->messages) && !ferror(run->messages))
		relay_message(run);
	return finish(run->pid);
}

/* The folder keeps its last part, from which a build script's step is named. */
static int take_turns(char **words, char **out_dir)
{
	char *real_dir = *out_dir, *last_part = strrchr(real_dir, '/');
	struct rustc rehearsal, real;
	int status;

	if (!getenv("REHEARSALS") || !last_part)
		errx(2, "rustc needs $REHEARSALS, and a path after --out-dir");
	if (asprintf(out_dir, "%s%s", getenv("REHEARSALS"), last_part) < 0)
		err(1, "asprintf");
	if (mkdir(*out_dir, 0700) && errno != EEXIST)
		err(1, "%s", *out_dir);
	rehearsal = run_to_announcement(words, true);
	*out_dir = real_dir;
	real = run_to_announcement(words, false);
	status = run_to_end(&rehearsal);
	return run_to_end(&real) ?: status;
}

int main(int argc, char **argv)
{
	const char *once = getenv("ONCE");
	char **words = argv + 1;
	int nowhere, status = 0;

	if (!*words)
		errx(2, "usage: twice COMMAND...");
	if (!once || fnmatch(once, join(words), 0)) {
		for (char **word = words + 1; *word; word++)
			if (!strcmp(*word, "--out-dir") && word[1])
				return take_turns(words, word + 1);
		nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
		status = finish(start(words, nowhere, nowhere));
	}
	return finish(start(words, STDOUT_FILENO, STDERR_FILENO)) ?: status;
}
