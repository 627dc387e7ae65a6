/* SPDX-License-Identifier: GPL-2.0-only */
/* Errors as values. A function that can fail returns one, or NULL on success. */
#ifndef WPLAT_UTIL_ERROR_H
#define WPLAT_UTIL_ERROR_H

#include "util/base.h"

struct error {
	int code;      /* an errno value, or 0 */
	char *message; /* what failed and why */
	char *remedy;  /* what to do next, or NULL */
};

#define NEW_ERROR __attribute__((returns_nonnull, warn_unused_result))

NEW_ERROR PRINTF_LIKE(1) struct error *error_create(const char *format, ...);
/* Adds the text of errno to the message. */
NEW_ERROR PRINTF_LIKE(1) struct error *error_from_errno(const char *format, ...);
NEW_ERROR PRINTF_LIKE(2) struct error *error_remedy(struct error *error, const char *format, ...);
void error_destroy(struct error *error);

#endif
