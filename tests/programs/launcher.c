// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: launcher FILE OFFSET... Maps the page at each offset into an archive, and calls the code
 * there. With no offset, it runs a copy of FILE from memory for 40 ms.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "burn.h"

int main(int argc, char **argv)
{
	int fd = open(argv[1], O_RDONLY), copy = memfd_create("copy", 0);
	long page = getpagesize();

	if (argc == 2) {
		sendfile(copy, fd, NULL, 1 << 30);
		return fexecve(copy, (char *[]){ "copy", "40", NULL }, environ);
	}
	for (int i = 2; i < argc; i++) {
		long offset = number(argv[i]);
		char *code =
			mmap(NULL, page, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, offset & -page);

		((void (*)(long))(code + offset % page))(50000000);
	}
	return 0;
}
