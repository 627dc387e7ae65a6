// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "util/base.h"

static void *checked(void *memory)
{
	if (!memory) {
		fputs("wplat: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void *xcalloc_array(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size));
}

void advise_huge_pages(void *memory, size_t size)
{
	size_t before = (size_t)memory % getpagesize();

	madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
}

void *xcalloc_table(size_t count, size_t size)
{
	void *table = xcalloc_array(count, size);

	/* Only whole, aligned ones can be had, so a small table would have few. */
	if (count * size >= 4UL * HUGE_PAGE)
		advise_huge_pages(table, count * size);
	return table;
}

char *xstrndup_text(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *xformat_list(const char *format, va_list args)
{
	char *text;

	return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xformat(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xformat_list(format, args);
	va_end(args);
	return text;
}

void free_indirect(void *pointer)
{
	free(*(void **)pointer);
}

void close_indirect(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

void *vec_grow(void *at, size_t *capacity, size_t needed, size_t size)
{
	*capacity = MAX(needed, *capacity + *capacity / 2 + 4);
	return checked(reallocarray(at, *capacity, size));
}

void *vec_grow_zeroed(void *at, size_t *count, size_t *capacity, size_t needed, size_t size)
{
	if (needed > *capacity)
		at = vec_grow(at, capacity, needed, size);
	memset((char *)at + *count * size, 0, (needed - *count) * size);
	*count = needed;
	return at;
}

void bytes_append(byte_vec *bytes, const void *data, size_t size)
{
	if (size)
		memcpy(vec_extend(bytes, size), data, size);
}

u64 clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}
