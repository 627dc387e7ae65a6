// SPDX-License-Identifier: GPL-2.0-only
/*
 * unsettle SEED SECONDS DISK: threads sleep on descriptors, futexes and mapped files, while others
 * close, replace, rename and unmap those. Their processes exit, exec or are killed in the middle.
 * DISK is a folder on a file system that sleeps. Failed calls are expected, and ignored.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PROCESSES 3
#define SLEEPERS 4
#define PAIRS 3
#define FIRST_FD 100
#define PAGES 3
#define PAGE 4096L

static __thread unsigned int seed;
static __thread sigjmp_buf recovery;
static char *pages;
static int disk_file, epoll_set;

static int below(int limit)
{
	return rand_r(&seed) % limit;
}

static int any_fd(void)
{
	return FIRST_FD + below(2 * PAIRS);
}

static char *any_page(void)
{
	return pages + below(PAGES) * PAGE;
}

/* Touching it then sleeps, unless another thread is quicker. */
static char *map_uncached(char *page)
{
	(void)!mmap(page, PAGE, PROT_READ, MAP_FIXED | MAP_PRIVATE, disk_file, 0);
	posix_fadvise(disk_file, 0, 0, POSIX_FADV_DONTNEED);
	return page;
}

static void recover(int signal)
{
	siglongjmp(recovery, 1);
}

static void interrupt(int signal)
{
}

static void sleep_once(void)
{
	struct timespec brief = { 0, 2000000 };
	struct pollfd fds[] = { { any_fd(), POLLIN, 0 }, { any_fd(), POLLIN, 0 } };
	struct epoll_event event;
	uint64_t word;

	switch (below(8)) {
	case 0:
	case 1:
		(void)!read(any_fd(), &word, sizeof(word));
		break;
	case 2:
		poll(fds, 1 + below(2), 2);
		break;
	case 3:
		epoll_wait(epoll_set, &event, 1, 2);
		break;
	case 4:
		syscall(SYS_futex, any_page(), below(2) ? FUTEX_WAIT : FUTEX_WAIT_PRIVATE, 0,
			&brief);
		break;
	case 5:
		(void)*(volatile char *)(below(2) ? any_page() : map_uncached(any_page()));
		break;
	case 6:
		flock(any_fd(), LOCK_EX);
		break;
	default:
		/* The path itself is in a page that comes and goes. */
		close(open(below(2) ? "a/fifo" : any_page(), O_RDONLY));
	}
}

static void *keep_sleeping(void *number)
{
	seed = (uintptr_t)number;
	/* A read may keep it for the rest of its life, so the rarest kind of sleep comes first. */
	if (!sigsetjmp(recovery, 1))
		(void)*(volatile char *)map_uncached(any_page());
	for (;;)
		sleep_once();
	return NULL;
}

static void connect_pair(int ends[2], const void *wanted, socklen_t size)
{
	int family = ((const struct sockaddr *)wanted)->sa_family;
	int listener = socket(family, SOCK_STREAM, 0);
	struct sockaddr_storage address;
	socklen_t length = sizeof(address);

	ends[0] = socket(family, SOCK_STREAM, 0);
	if (!bind(listener, wanted, size) && !listen(listener, 1) &&
	    !getsockname(listener, (void *)&address, &length) &&
	    !connect(ends[0], (void *)&address, length))
		ends[1] = accept(listener, NULL, NULL);
	close(listener);
}

static void replace_pair(void)
{
	struct sockaddr_in inet = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int first = FIRST_FD + 2 * below(PAIRS), ends[2] = { -1, -1 };

	switch (below(6)) {
	case 0:
		(void)!pipe(ends);
		break;
	case 1:
		connect_pair(ends, &inet, sizeof(inet));
		break;
	case 2:
		/* The kernel picks an abstract address. */
		connect_pair(ends, &(sa_family_t){ AF_UNIX }, sizeof(sa_family_t));
		break;
	case 3:
		ends[1] = dup(ends[0] = eventfd(0, 0));
		break;
	case 4:
		ends[1] = dup(ends[0] = open("a/fifo", O_RDWR));
		break;
	default:
		ends[0] = open("lock", O_RDWR | O_CREAT, 0600);
		ends[1] = open("lock", O_RDWR);
		unlink("lock");
	}
	for (int i = 0; i < 2; i++) {
		dup2(ends[i], first + i);
		close(ends[i]);
		epoll_ctl(epoll_set, EPOLL_CTL_ADD, first + i,
			  &(struct epoll_event){ .events = EPOLLIN | EPOLLET });
	}
}

/* A page that is unmapped is reserved again at once, so that nothing else comes to lie there. */
static void replace_page(void)
{
	int how = below(3);

	if (how == 2)
		map_uncached(any_page());
	else
		(void)!mmap(any_page(), PAGE, how ? PROT_READ : PROT_NONE,
			    MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void unsettle_once(pthread_t sleeper)
{
	int fd = any_fd();

	switch (below(10)) {
	case 0:
		close(fd);
		break;
	case 1:
	case 2:
		replace_pair();
		break;
	case 3:
	case 4:
		replace_page();
		break;
	case 5:
		if (rename("a", "a folder with a name too long for its dentry to hold it inline"))
			rename("a folder with a name too long for its dentry to hold it inline",
			       "a");
		break;
	case 6:
		pthread_kill(sleeper, SIGUSR1);
		syscall(SYS_futex, any_page(), FUTEX_WAKE_PRIVATE, 1);
		break;
	case 7:
		close(open("a/fifo", O_WRONLY | O_NONBLOCK));
		break;
	default:
		/* The sleeper is woken, and its file is taken away before it has a CPU. */
		(void)!write(fd, &(uint64_t){ 1 }, sizeof(uint64_t));
		if (below(2))
			close(fd ^ 1);
	}
}

static void live(void)
{
	pthread_t sleepers[SLEEPERS];

	pages = mmap(NULL, PAGES * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	epoll_set = epoll_create1(0);
	for (int i = 0; i < PAIRS; i++)
		replace_pair();
	for (int i = 0; i < SLEEPERS; i++)
		if (pthread_create(&sleepers[i], NULL, keep_sleeping,
				   (void *)(long)below(RAND_MAX)))
			errx(1, "cannot start a thread");
	for (int turns = 20 + below(100); turns; turns--) {
		unsettle_once(sleepers[below(SLEEPERS)]);
		usleep(below(500));
	}
	if (!below(3))
		raise(SIGKILL);
	if (!below(4))
		execl("/proc/self/exe", "unsettle", NULL);
	_exit(0);
}

int main(int argc, char **argv)
{
	time_t end;
	int status;

	if (argc == 1)
		return 0;
	if (argc != 4)
		errx(2, "usage: unsettle SEED SECONDS DISK");
	seed = strtoul(argv[1], NULL, 10);
	end = time(NULL) + strtol(argv[2], NULL, 10);
	disk_file = openat(open(argv[3], O_PATH), "mapped", O_RDWR | O_CREAT, 0600);
	if (disk_file < 0 || ftruncate(disk_file, PAGE) || mkdir("a", 0700) ||
	    mkfifo("a/fifo", 0600))
		err(1, "cannot make the files");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGSEGV, recover);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	for (int started = 0; time(NULL) < end; started++) {
		if (started >= PROCESSES && wait(&status) > 0 && status && status != SIGKILL)
			errx(1, "a process ended with the status %d", status);
		below(2);
		if (!fork())
			live();
	}
	while (wait(NULL) > 0)
		;
	return 0;
}
