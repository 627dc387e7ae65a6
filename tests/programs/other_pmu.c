// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded, it makes perf_event_open() answer as another machine's would. $HARDWARE and $SOFTWARE
 * say what events of those types do, and $CPUS may forbid the watching of whole CPUs.
 * With $READ_FORMATS set to "old", there is no count of losses, as before Linux 6.0.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is(const char *variable, const char *value)
{
	return !strcmp(getenv(variable) ?: "", value);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's name is reserved */
long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr *attr;
	const char *kind;
	va_list args;
	int pid;

	if (number != SYS_perf_event_open)
		abort();
	va_start(args, number);
	attr = va_arg(args, struct perf_event_attr *);
	pid = va_arg(args, int);
	va_end(args);
	errno = EINVAL;
	if (is("READ_FORMATS", "old") && attr->read_format > 2 * PERF_FORMAT_GROUP - 1)
		return -1;
	kind = attr->type == PERF_TYPE_HARDWARE ? "HARDWARE" : "SOFTWARE";
	errno = is(kind, "absent") ? ENOENT : EACCES;
	if (is(kind, "absent") || is(kind, "forbidden") || (pid < 0 && is("CPUS", "forbidden")))
		return -1;
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = is(kind, "silent") ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CPU_CLOCK;
	attr->exclude_kernel = 1;
	return real(number, attr, 0, -1, -1, 0);
}
