// SPDX-License-Identifier: GPL-2.0-only
#include <stdatomic.h>

#include "util/file.h"
#include "util/output_wait.h"

#define PIECE_BYTES (32 << 10)

static atomic_uint nr_waiting;
static _Atomic u64 last_progress;

void output_wait_begin(void)
{
	last_progress = clock_now();
	nr_waiting++;
}

void output_wait_end(void)
{
	last_progress = clock_now();
	nr_waiting--;
}

u64 output_wait_ns(void)
{
	u64 since = nr_waiting ? last_progress : 0;

	return since ? clock_now() - since : 0;
}

int output_write_all(int fd, const void *data, size_t size)
{
	int result = 0;

	for (size_t done = 0; done < size && !result; done += PIECE_BYTES) {
		output_wait_begin();
		result = file_write_all(fd, (const u8 *)data + done, MIN(size - done, PIECE_BYTES));
		output_wait_end();
	}
	return result;
}
