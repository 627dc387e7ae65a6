// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "capture/session/invoker.h"

bool invoker_init(struct invoker *invoker)
{
	const char *uid = getenv("SUDO_UID"), *gid = getenv("SUDO_GID");
	const char *command = getenv("SUDO_COMMAND");
	const struct passwd *user;

	*invoker = (struct invoker){};
	/* In a root shell or a script under sudo the variables are set too, but root is meant. */
	if (geteuid() || !uid || (command && !strstr(command, program_invocation_short_name)))
		return false;
	invoker->uid = strtoul(uid, NULL, 10);
	user = invoker->uid ? getpwuid(invoker->uid) : NULL;
	invoker->gid = gid ? strtoul(gid, NULL, 10) : user ? user->pw_gid : invoker->uid;
	if (user) {
		invoker->name = xformat("%s", user->pw_name);
		invoker->home = xformat("%s", user->pw_dir);
		invoker->shell = xformat("%s", user->pw_shell);
	}
	return invoker->uid;
}

void invoker_deinit(struct invoker *invoker)
{
	free(invoker->name);
	free(invoker->home);
	free(invoker->shell);
}

static void set_variable(const char *name, const char *value)
{
	if (value)
		setenv(name, value, 1);
	else
		unsetenv(name);
}

int invoker_become(const struct invoker *invoker)
{
	set_variable("USER", invoker->name);
	set_variable("LOGNAME", invoker->name);
	set_variable("HOME", invoker->home);
	set_variable("SHELL", invoker->shell);
	if (invoker->name ? initgroups(invoker->name, invoker->gid) : setgroups(0, NULL))
		return -1;
	return setgid(invoker->gid) ?: setuid(invoker->uid);
}
