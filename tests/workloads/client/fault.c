// SPDX-License-Identifier: GPL-2.0-only
/* Fails one allocation, on a kernel with fault injection. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "client.h"

static __u64 fail_nth;
bool injected;

/* Returns the descriptor to give to end_fault(), or -1 if no fault is wanted. */
int begin_fault(void)
{
	char text[32];
	int fd;

	if (!fail_nth)
		return -1;
	fd = open("/proc/thread-self/fail-nth", O_RDWR);
	if (fd < 0 || write(fd, text, snprintf(text, sizeof(text), "%llu", fail_nth)) < 0)
		err(1, "fail-nth");
	fail_nth = 0;
	return fd;
}

void end_fault(int fd)
{
	int saved = errno;
	char left;

	if (fd < 0)
		return;
	/* These two can be hit themselves, which uses the fault up outside the module. */
	injected = pread(fd, &left, 1, 0) == 1 && left == '0';
	if (write(fd, "0", 1) < 0 && errno != EFAULT)
		err(1, "fail-nth");
	close(fd);
	errno = saved;
}

int step_fail(char *words)
{
	find_family(); /* now, so that the fault does not fall on this request */
	fail_nth = next_number(&words);
	return 0;
}
