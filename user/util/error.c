// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/error.h"

struct error *error_create(const char *format, ...)
{
	struct error *error = xnew(struct error);
	va_list args;

	va_start(args, format);
	error->message = xformat_list(format, args);
	va_end(args);
	return error;
}

struct error *error_from_errno(const char *format, ...)
{
	auto_free char *what = NULL;
	struct error *error;
	int code = errno;
	va_list args;

	va_start(args, format);
	what = xformat_list(format, args);
	va_end(args);
	error = error_create("%s: %s", what, strerror(code));
	error->code = code;
	return error;
}

struct error *error_remedy(struct error *error, const char *format, ...)
{
	va_list args;

	free(error->remedy);
	va_start(args, format);
	error->remedy = xformat_list(format, args);
	va_end(args);
	return error;
}

void error_destroy(struct error *error)
{
	if (!error)
		return;
	free(error->message);
	free(error->remedy);
	free(error);
}
