// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#include <wplat/version.h>

#include "capture/event/sampled.h"
#include "capture/session/setup.h"
#include "util/file.h"
#include "util/text.h"

/* The rest of the line that has @label, past any colon. Nothing is written if there is none. */
static void write_from_file(struct writer *writer, const char *key, const char *path,
			    const char *label)
{
	auto_fclose FILE *file = fopen(path, "re");
	auto_free char *line = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 0) {
		char *value = line + strlen(label);

		if (strncmp(line, label, strlen(label)) != 0)
			continue;
		value[strcspn(value, "\n")] = 0;
		writer_info(writer, key, value + strspn(value, " \t:"));
		return;
	}
}

static void write_machine(struct writer *writer, const struct target *target)
{
	struct utsname system = {};

	uname(&system);
	writer_info(writer, "host", system.nodename);
	writer_info(writer, "kernel", system.release);
	writer_info(writer, "machine", system.machine);
	writer_info_number(writer, "cpus", target_nr_cpus(target));
	writer_info_number(writer, "memory", (u64)sysconf(_SC_PHYS_PAGES) * getpagesize());
	write_from_file(writer, "processor", "/proc/cpuinfo", "model name");
	write_from_file(writer, "governor", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor",
			"");
}

/* What follows the jobs option in one of make's words, as in -j8, -skj8 or --jobs=8; or NULL. */
static const char *jobs_in(const char *word, bool first)
{
	const char *at = word + (*word == '-');

	if (!strcmp(word, "--jobs") || !strncmp(word, "--jobs=", strlen("--jobs=")))
		return word + MIN(strlen(word), strlen("--jobs="));
	/* The first word needs no dash. */
	if ((*word != '-' && !first) || strchr(word, '='))
		return NULL;
	at += strspn(at, "BdeikLnpqrRsStw");
	return *at == 'j' ? at + 1 : NULL;
}

/* Variables follow the "--", and like the rest of the environment they stay out of the file. */
static void write_makeflags(struct writer *writer)
{
	auto_free char *flags = xformat("%s", getenv("MAKEFLAGS") ?: ""), *text = NULL;
	char *rest, *first = strtok_r(flags, " \t", &rest);
	const char *jobs = NULL;

	for (char *word = first, *next; word && strcmp(word, "--") != 0; word = next) {
		const char *value = jobs_in(word, word == first);

		next = strtok_r(NULL, " \t", &rest);
		if (value)
			jobs = *value || !next ? value : next;
	}
	if (!jobs)
		return;
	text = xformat("-j%.*s", (int)strspn(jobs, "0123456789"), jobs);
	writer_info(writer, "makeflags", text);
}

static void write_command(struct writer *writer, const struct capture_options *options)
{
	auto_free char *line = text_join_quoted(
		options->no_args ? (char *[]){ options->command[0], NULL } : options->command);
	auto_free char *folder = get_current_dir_name();

	writer_info(writer, "command", line);
	writer_info(writer, "folder", folder ?: "");
	write_makeflags(writer);
}

static void write_date(struct writer *writer)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	writer_info_number(writer, "date", now.tv_sec);
	writer_info_number(writer, "clock-zero", now.tv_sec * NS_PER_S + now.tv_nsec - clock_now());
}

void setup_write(struct writer *writer, const struct capture_options *options, const char *engine)
{
	static const char *const splits[] = { "none", "cgroup", "process" };

	writer_info(writer, "wplat", WPLAT_VERSION);
	writer_info(writer, "engine", engine);
	writer_info(writer, "recorder", options->typed ?: "");
	if (options->command)
		write_command(writer, options);
	write_machine(writer, &options->target);
	write_date(writer);
	events_declare(&options->sampled, writer);
	writer_info(writer, "event", options->event.name);
	writer_info(writer, "clock", event_is_clock(&options->event) ? "yes" : "no");
	writer_info_number(writer, "frequency", options->frequency);
	writer_info_number(writer, "period", options->period);
	writer_info_number(writer, "thin", options->thin_above);
	writer_info(writer, "stacks", stack_method_name(options->stacks));
	writer_info(writer, "split", splits[options->target.split]);
	writer_info(writer, "off-cpu", options->off_cpu ? "yes" : "no");
	writer_info(writer, "arguments", options->no_args ? "no" : "yes");
	if (options->runtimes)
		writer_info(writer, "runtimes", "yes");
	if (options->files)
		writer_info(writer, "file-reads", "all");
}
