// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>
#include <unistd.h>
#include <wplat/uapi.h>

#include "capture/module/file.h"
#include "util/file.h"
#include "util/program.h"

#define FILE_NAME WPLAT_NAME ".ko" /* and perhaps a compressor's ending */

char *module_file_find(const char *root, const char *release)
{
	auto_free char *index = file_read(NULL, "%s/lib/modules/%s/modules.dep", root, release);

	for (char *rest = index, *line; (line = strsep(&rest, "\n"));) {
		const char *path = strsep(&line, ":");

		if (!strncmp(path_basename(path), FILE_NAME, strlen(FILE_NAME)))
			return xformat("%s/lib/modules/%s/%s", root, release, path);
	}
	return NULL;
}

static bool is_loaded(void)
{
	return !access("/sys/module/" WPLAT_NAME, F_OK);
}

/*
 * An alias for the netlink family would let the kernel do this, but then on any user's request, and
 * with no word of why it failed.
 */
struct error *module_file_load(void)
{
	auto_free char *path = NULL, *said = NULL;
	struct utsname system;

	if (is_loaded() || uname(&system))
		return NULL;
	path = module_file_find("", system.release);
	if (!path)
		return NULL;
	if (geteuid())
		return error_remedy(error_create("the wplat module is installed, but not loaded"),
				    "run wplat with sudo, or load it: sudo modprobe wplat");
	said = program_output((char *[]){ "modprobe", WPLAT_NAME, NULL });
	if (!said)
		return error_remedy(error_from_errno("cannot run modprobe to load %s", path),
				    "install the kmod package");
	if (is_loaded())
		return NULL;
	return error_remedy(
		error_create("the wplat module did not load: %.*s", (int)strcspn(said, "\n"), said),
		"see: sudo wplat doctor");
}
