// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: fuse_server FOLDER MOUNT_POINT. Serves the folder's files read-only. After SIGUSR1 it
 * accepts requests and answers none, so that not even SIGKILL frees a caller until the server dies.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define MAX_NODES 1024
#define MAX_READ (128 << 10)

static volatile sig_atomic_t hung;
static int device;
static int nodes[MAX_NODES]; /* a descriptor for each node id */

static void hang(int number)
{
	hung = 1;
}

/* @size is negative for an error. */
static void reply(const struct fuse_in_header *request, void *body, ssize_t size)
{
	struct fuse_out_header header = { .error = size < 0 ? (int)size : 0,
					  .unique = request->unique };
	struct iovec parts[] = { { &header, sizeof(header) }, { body, size < 0 ? 0 : size } };

	header.len = parts[0].iov_len + parts[1].iov_len;
	if (writev(device, parts, 2) < 0 && errno != ENOENT)
		err(1, "reply");
}

static struct fuse_attr attributes_of(int fd)
{
	struct stat status = {};

	fstat(fd, &status);
	return (struct fuse_attr){
		.ino = status.st_ino, .size = status.st_size, .mode = status.st_mode, .nlink = 1
	};
}

/* Nothing may be cached, so each use of a name is a request. */
static void look_up(const struct fuse_in_header *request, const char *name)
{
	struct fuse_entry_out entry = { .nodeid = FUSE_ROOT_ID };
	int fd = openat(nodes[request->nodeid], name, O_RDONLY);

	if (fd < 0) {
		reply(request, NULL, -errno);
		return;
	}
	entry.attr = attributes_of(fd);
	while (nodes[entry.nodeid] && attributes_of(nodes[entry.nodeid]).ino != entry.attr.ino)
		if (++entry.nodeid == MAX_NODES)
			errx(1, "too many files");
	if (nodes[entry.nodeid])
		close(fd);
	else
		nodes[entry.nodeid] = fd;
	reply(request, &entry, sizeof(entry));
}

static void answer(const struct fuse_in_header *request, const void *body)
{
	struct fuse_init_out init = { FUSE_KERNEL_VERSION, FUSE_KERNEL_MINOR_VERSION,
				      .max_readahead = MAX_READ, .max_write = 4096 };
	struct fuse_open_out opened = { .open_flags = FOPEN_KEEP_CACHE };
	struct fuse_attr_out status = { .attr = attributes_of(nodes[request->nodeid]) };
	const struct fuse_read_in *range = body;
	static char data[MAX_READ];

	switch (request->opcode) {
	case FUSE_INIT:
		reply(request, &init, sizeof(init));
		break;
	case FUSE_LOOKUP:
		look_up(request, body);
		break;
	case FUSE_GETATTR:
		reply(request, &status, sizeof(status));
		break;
	case FUSE_OPEN:
		reply(request, &opened, sizeof(opened));
		break;
	case FUSE_READ:
		reply(request, data,
		      pread(nodes[request->nodeid], data, range->size, (off_t)range->offset));
		break;
	case FUSE_FLUSH:
	case FUSE_RELEASE:
		reply(request, NULL, 0);
		break;
	case FUSE_FORGET:
	case FUSE_BATCH_FORGET:
	case FUSE_INTERRUPT:
		break;
	default:
		reply(request, NULL, -ENOSYS);
	}
}

int main(int argc, char **argv)
{
	static struct fuse_in_header request[1024];
	char options[128];

	if (argc != 3)
		errx(2, "usage: fuse_server FOLDER MOUNT_POINT");
	signal(SIGUSR1, hang);
	nodes[FUSE_ROOT_ID] = open(argv[1], O_RDONLY | O_DIRECTORY);
	device = open("/dev/fuse", O_RDWR);
	snprintf(options, sizeof(options),
		 "fd=%d,rootmode=40000,user_id=0,group_id=0,allow_other,max_read=%d", device,
		 MAX_READ);
	if (mount("fuse_server", argv[2], "fuse", MS_RDONLY, options))
		err(1, "mount");
	while (read(device, request, sizeof(request)) > 0)
		if (!hung)
			answer(request, request + 1);
	return 0;
}
