// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>

#include "capture/perf/refusal.h"
#include "util/file.h"
#include "util/perf_abi.h"

/* The highest kernel.perf_event_paranoid that allows each thing without CAP_PERFMON. */
#define ALLOWS_OWN_COMMANDS 2
#define ALLOWS_KERNEL 1
#define ALLOWS_CPUS 0

long perf_setting(const char *name, long absent)
{
	auto_free char *text = file_read(NULL, "/proc/sys/kernel/%s", name);

	return text ? strtol(text, NULL, 10) : absent;
}

static struct error *forbidden(struct error *plain, const struct capture_options *options,
			       bool cpu_wide)
{
	long needed = cpu_wide ? ALLOWS_CPUS :
		      options->event.exclude_user || event_needs_kernel(&options->event) ?
				 ALLOWS_KERNEL :
				 ALLOWS_OWN_COMMANDS;
	long paranoid = perf_setting("perf_event_paranoid", needed);
	const char *what = cpu_wide ? "recording anything but your own command" : "this recording";

	if (paranoid <= needed)
		return error_remedy(
			plain,
			"kernel.perf_event_paranoid is %ld, which allows it, so a seccomp filter or a security module is in the way\n"
			"in a container, add --cap-add PERFMON",
			paranoid);
	error_destroy(plain);
	return error_remedy(
		error_create("kernel.perf_event_paranoid is %ld, and %s needs %ld or less",
			     paranoid, what, needed),
		"run wplat with sudo, or: sudo sysctl kernel.perf_event_paranoid=%ld", needed);
}

struct error *perf_refusal_to_open(const struct capture_options *options, bool cpu_wide)
{
	struct error *error =
		error_from_errno("the kernel refused to record %s", options->event.name);
	long max_rate = perf_setting("perf_event_max_sample_rate", LONG_MAX);

	if (error->code == EACCES || error->code == EPERM)
		return forbidden(error, options, cpu_wide);
	if (error->code == EINVAL && options->frequency > max_rate)
		return error_remedy(
			error,
			"kernel.perf_event_max_sample_rate is %ld: use -F %ld, or: sudo sysctl kernel.perf_event_max_sample_rate=%u",
			max_rate, max_rate, options->frequency);
	if (options->event.precise && (error->code == EOPNOTSUPP || error->code == EINVAL))
		return error_remedy(error,
				    "the CPU may not be that precise: use fewer p's, or none");
	if (error->code == ENOENT && options->event.type == PERF_TYPE_SOFTWARE &&
	    *options->event.config == PERF_COUNT_SW_CGROUP_SWITCHES)
		return error_remedy(error, "that event needs Linux 5.13: use context-switches");
	if (error->code == ENOSYS)
		return error_remedy(error, "use a kernel built with CONFIG_PERF_EVENTS");
	if (error->code == EMFILE)
		return error_remedy(error, "each CPU takes three descriptors: raise ulimit -Hn");
	return error_remedy(error, "%s",
			    event_is_clock(&options->event) ?
				    "the perf engine needs Linux 5.10 or later" :
				    "leave out -e: cpu-clock works everywhere");
}

struct error *perf_refusal_to_map(void)
{
	struct error *error = error_from_errno("cannot map perf's rings");

	return error_remedy(
		error,
		"kernel.perf_event_mlock_kb allows %ld kB for each CPU, and ulimit -l the rest: raise one, or use a smaller -m",
		perf_setting("perf_event_mlock_kb", 0));
}

struct error *perf_refusal_to_probe(const char *name)
{
	struct error *error = error_from_errno("the kernel refused to probe %s", name);

	if (error->code == EACCES || error->code == EPERM)
		return error_remedy(
			error,
			"whatever kernel.perf_event_paranoid is, --span needs CAP_PERFMON, and for a program CAP_SYS_ADMIN\n"
			"run wplat with sudo; in a container, add --cap-add SYS_ADMIN");
	if (error->code == EMFILE)
		return error_remedy(error,
				    "each place takes a descriptor on each CPU: raise ulimit -Hn");
	return error_remedy(
		error,
		"the kernel cannot probe some instructions, nor some functions of its own: name a caller or a callee");
}
