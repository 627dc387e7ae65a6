// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>

#include "util/demangle.h"
#include "util/libiberty.h"
#include "util/rust_legacy.h"

/* Back references can make the result exponentially long, so it is abandoned past this. */
#define MAX_LENGTH 8192

struct result {
	jmp_buf too_long;
	size_t length;
	char text[MAX_LENGTH];
};

static void append(const char *part, size_t length, void *context)
{
	struct result *result = context;

	if (length > MAX_LENGTH - result->length)
		longjmp(result->too_long, 1);
	memcpy(result->text + result->length, part, length);
	result->length += length;
}

static bool try_schemes(const char *name, int options, struct result *result)
{
	if (setjmp(result->too_long))
		return false;
	result->length = 0;
	if (name[1] == 'R')
		return rust_demangle_callback(name, 0, append, result);
	return cplus_demangle_v3_callback(name, options, append, result);
}

static char *demangle_as(const char *name, int options)
{
	const char *suffix = strchrnul(name, '@');
	auto_free char *bare = xstrndup_text(name, suffix - name);
	auto_free char *rust = rust_legacy_demangle(bare);
	struct result result;

	/* Rust's older scheme is a form of the C++ one, so it is tried first. */
	if (rust)
		return xformat("%s%s", rust, suffix);
	if ((strncmp(name, "_Z", 2) != 0 && strncmp(name, "_R", 2) != 0) ||
	    !try_schemes(bare, options, &result))
		return xformat("%s", name);
	return xformat("%.*s%s", (int)result.length, result.text, suffix);
}

char *demangle(const char *name)
{
	return demangle_as(name, DMGL_ANSI);
}

char *demangle_with_parameters(const char *name)
{
	return demangle_as(name, DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP);
}
