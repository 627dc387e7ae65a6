// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/session/runtime_options.h"

/*
 * The first makes a JVM pass over those that it does not know. Java 8 would not heed that in
 * JAVA_TOOL_OPTIONS, and would refuse to start; it does not read this variable.
 */
#define JAVA_VARIABLE "JDK_JAVA_OPTIONS"
#define JAVA_OPTIONS                                                       \
	"-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions " \
	"-XX:+PreserveFramePointer -XX:+DebugNonSafepoints -XX:+DumpPerfMapAtExit"
#define NODE_MAP "--perf-basic-prof"
#define NODE_FRAMES "--interpreted-frames-native-stack"
#define NODE_BAD_OPTION_STATUS 9
#define TRIAL_PATIENCE (2 * NS_PER_S)
#define POLL_MICROSECONDS 1000

static bool were_users;

static const char *value_of(const char *variable)
{
	return getenv(variable) ?: "";
}

/* Ours come first, since the last of two options that disagree is the one that holds. */
static void prepend(const char *variable, const char *options)
{
	const char *own = value_of(variable);
	auto_free char *both = xformat("%s%s%s", options, *own ? " " : "", own);

	if (!strstr(own, options))
		setenv(variable, both, 1);
}

/* Node checks its options before it prints its version, and runs no script. */
static bool node_refuses(const char *options, const sigset_t *signal_mask,
			 const struct invoker *user)
{
	auto_free char *script =
		xformat("NODE_OPTIONS='%s' exec node --version <&- >/dev/null 2>&1", options);
	u64 deadline = clock_now() + TRIAL_PATIENCE;
	char *args[] = { "/bin/sh", "-c", script, NULL };
	struct child child;

	error_destroy(child_init(&child, args, signal_mask, user) ?: child_release(&child));
	child_abandon(&child);
	while (!child_reap(&child, false) && clock_now() < deadline)
		usleep(POLL_MICROSECONDS);
	if (child.pid) {
		kill(child.pid, SIGKILL);
		child_reap(&child, true);
	}
	return child.status == NODE_BAD_OPTION_STATUS;
}

void runtime_options_export(const sigset_t *signal_mask, const struct invoker *user)
{
	const char *node = value_of("NODE_OPTIONS");

	were_users = strstr(node, "--perf") || strstr(value_of(JAVA_VARIABLE), "PerfMap") ||
		     strstr(value_of("JAVA_TOOL_OPTIONS"), "PerfMap");
	prepend(JAVA_VARIABLE, JAVA_OPTIONS);
	if (!strstr(node, "--jitless") &&
	    !node_refuses(NODE_MAP " " NODE_FRAMES, signal_mask, user))
		prepend("NODE_OPTIONS", NODE_MAP " " NODE_FRAMES);
	else if (!node_refuses(NODE_MAP, signal_mask, user))
		prepend("NODE_OPTIONS", NODE_MAP);
}

bool runtime_options_were_users(void)
{
	return were_users;
}
