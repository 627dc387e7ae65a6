// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#include <wplat/version.h>

#include "capture/setup.h"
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

static void write_command(struct writer *writer, const struct capture_options *options)
{
	auto_free char *line = text_join_quoted(
		options->no_args ? (char *[]){ options->command[0], NULL } : options->command);
	auto_free char *folder = get_current_dir_name();

	writer_info(writer, "command", line);
	writer_info(writer, "folder", folder ?: "");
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
	writer_info_number(writer, "date", time(NULL));
	writer_info(writer, "event", options->event.name);
	writer_info(writer, "clock", event_is_clock(&options->event) ? "yes" : "no");
	writer_info_number(writer, "frequency", options->frequency);
	writer_info_number(writer, "period", options->period);
	writer_info_number(writer, "thin", options->thin_above);
	writer_info(writer, "stacks", stack_method_name(options->stacks));
	writer_info(writer, "split", splits[options->target.split]);
	writer_info(writer, "off-cpu", options->off_cpu ? "yes" : "no");
	writer_info(writer, "arguments", options->no_args ? "no" : "yes");
}
