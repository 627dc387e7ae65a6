// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/uapi.h>

#include "capture/module/lacks.h"
#include "util/file.h"

#define LOCKS "the kernel lock that a thread slept on (Linux 5.19 can)"
#define SOCKETS "the socket whose packet from outside ended a poll (Linux 6.3 can)"

char *module_lacks_describe(const char *root)
{
	auto_free char *words =
		file_read(NULL, "%s/sys/module/" WPLAT_NAME "/parameters/lacks", root);
	bool locks = words && strstr(words, "kernel-locks");
	bool sockets = words && strstr(words, "ready-sockets");

	if (!locks && !sockets)
		return NULL;
	return xformat("this kernel cannot name %s%s", locks ? LOCKS : SOCKETS,
		       locks && sockets ? ", nor " SOCKETS : "");
}
