/* SPDX-License-Identifier: GPL-2.0-only */
/* Integer names, allocation and growing arrays. */
#ifndef WPLAT_UTIL_BASE_H
#define WPLAT_UTIL_BASE_H

#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
/* For comparison functions: -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* These abort when memory runs out: the one failure that is not passed up as a value. */
__attribute__((returns_nonnull)) void *xcalloc_array(size_t count, size_t size);
/* For a hash table, of which every page is soon used. */
__attribute__((returns_nonnull)) void *xcalloc_table(size_t count, size_t size);
__attribute__((returns_nonnull)) char *xstrndup_text(const char *text, size_t length);
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *xformat(const char *format, ...);
__attribute__((returns_nonnull, format(printf, 1, 0))) char *xformat_list(const char *format,
									  va_list args);
#define xnew(type) ((type *)xcalloc_array(1, sizeof(type)))

#define HUGE_PAGE (2U << 20)
/* For memory that will all be used: faulting in small pages costs more than filling them. */
void advise_huge_pages(void *memory, size_t size);

void free_indirect(void *pointer);
void close_indirect(const int *fd);
#define auto_free __attribute__((cleanup(free_indirect)))
#define auto_close __attribute__((cleanup(close_indirect)))

/* A growing array. All zeros is an empty one. */
#define VEC(type)                \
	struct {                 \
		type *at;        \
		size_t count;    \
		size_t capacity; \
	}

__attribute__((returns_nonnull)) void *vec_grow(void *at, size_t *capacity, size_t needed,
						size_t size);
__attribute__((returns_nonnull)) void *vec_grow_zeroed(void *at, size_t *count, size_t *capacity,
						       size_t needed, size_t size);

#define vec_reserve(vec, more)                                                            \
	((vec)->at = (vec)->at && (vec)->count + (more) <= (vec)->capacity ?              \
			     (vec)->at :                                                  \
			     vec_grow((vec)->at, &(vec)->capacity, (vec)->count + (more), \
				      sizeof(*(vec)->at)))
/* Both return the first of the new elements, which are not initialised. */
#define vec_extend(vec, more) \
	(vec_reserve(vec, more), (vec)->count += (more), (vec)->at + (vec)->count - (more))
#define vec_push(vec) vec_extend(vec, 1)
/* These add zeroed elements until there is one at @index, which they evaluate more than once. */
#define vec_reach(vec, index)                                                             \
	((vec)->count > (index) ?                                                         \
		 (vec)->at :                                                              \
		 ((vec)->at = vec_grow_zeroed((vec)->at, &(vec)->count, &(vec)->capacity, \
					      (size_t)(index) + 1, sizeof(*(vec)->at))))
#define vec_slot(vec, index) (vec_reach(vec, index) + (index))
#define vec_for_each(item, vec)                                                                 \
	for (__typeof__(*(vec)->at) *item = (vec)->at; item && item < (vec)->at + (vec)->count; \
	     item++)
#define vec_sort(vec, compare) \
	((vec)->count ? qsort((vec)->at, (vec)->count, sizeof(*(vec)->at), compare) : (void)0)
/* How many elements meet @condition, when all that do come first. It sees each as *@item. */
#define vec_count_leading(item, vec, condition)                                   \
	({                                                                        \
		size_t low_ = 0, high_ = (vec)->count;                            \
                                                                                  \
		while (low_ < high_) {                                            \
			size_t middle_ = (low_ + high_) / 2;                      \
			const __typeof__(*(vec)->at) *item = &(vec)->at[middle_]; \
                                                                                  \
			if (condition)                                            \
				low_ = middle_ + 1;                               \
			else                                                      \
				high_ = middle_;                                  \
		}                                                                 \
		low_;                                                             \
	})
#define vec_deinit(vec) (free((vec)->at), (vec)->at = NULL, (vec)->count = (vec)->capacity = 0)

typedef VEC(u8) byte_vec;
typedef VEC(u32) u32_vec;
typedef VEC(u64) u64_vec;

void bytes_append(byte_vec *bytes, const void *data, size_t size);

#define VARINT_MAX_BYTES 10

/* Unsigned LEB128. Returns its end. */
static inline u8 *varint_write(u8 *at, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	return at;
}

static inline void bytes_put_varint(byte_vec *bytes, u64 value)
{
	u8 *end = varint_write(vec_reserve(bytes, VARINT_MAX_BYTES) + bytes->count, value);

	bytes->count = end - bytes->at;
}

/* @value * @part / @whole, which does not overflow on the way. */
static inline u64 scale(u64 value, u64 part, u64 whole)
{
	return whole ? (u64)((unsigned __int128)value * part / whole) : 0;
}

static inline double ratio(u64 part, u64 whole)
{
	return whole ? (double)part / (double)whole : 0;
}

/* The length that two intervals share. */
static inline u64 overlap(u64 start, u64 end, u64 from, u64 to)
{
	return MIN(end, to) > MAX(start, from) ? MIN(end, to) - MAX(start, from) : 0;
}

/* CLOCK_MONOTONIC, the clock of every time in a recording. */
u64 clock_now(void);

#endif
