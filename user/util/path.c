// SPDX-License-Identifier: GPL-2.0-only
#include "util/path.h"

#define MAX_LEVELS_UP 2

char *path_resolve(const char *folder, const char *path)
{
	char *whole =
		*path == '/' || !*folder ? xformat("%s", path) : xformat("%s/%s", folder, path);
	char *root = whole + (*whole == '/'), *kept = root, *out = root;

	for (const char *part = root; *part; part += strspn(part, "/")) {
		size_t length = strcspn(part, "/");
		bool up = length == 2 && !strncmp(part, "..", 2);

		if (up && out > kept) {
			out = memrchr(kept, '/', out - kept) ?: kept;
		} else if (length && !(length == 1 && *part == '.') && !(up && root > whole)) {
			if (out > root)
				*out++ = '/';
			out = (char *)memmove(out, part, length) + length;
			kept = up ? out : kept;
		}
		part += length;
	}
	*out = '\0';
	return whole;
}

char *path_relative(const char *base, const char *path)
{
	size_t length = strlen(base);

	for (int up = 0; up <= MAX_LEVELS_UP && length > 1; up++) {
		if (!strncmp(base, path, length) && path[length] == '/')
			return xformat("%.*s%s", 3 * up, "../../", path + length + 1);
		while (length && base[--length] != '/')
			;
	}
	return xformat("%s", path);
}
