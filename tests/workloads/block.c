// SPDX-License-Identifier: GPL-2.0-only
/*
 * block DISK SCENE...: sleeps on one kind of object after another, each in a new process. DISK is a
 * folder on a file system that sleeps. FIFOs and sockets are made in the working directory.
 *
 * Each scene prints: its name, the sleeper's and its partner's ids, the times before and after the
 * call that slept, the object's id, and a port or 0.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NAP_US 5000
#define BUSY_NS 200000000
#define DEPTH 70
#define DISK_SLEEPS 5
#define DISK_TRIES 20000
#define LOCKED_WRITES 20
#define RALLIES 1500

/* Shared with the partner, which is a thread or a process. */
static struct {
	atomic_llong began;
	pid_t sleeper, partner;
	unsigned int word;
} * stage;

static const char *disk;
static unsigned long long id;
static unsigned int port;
static int near, far; /* the sleeper's descriptor, and its partner's */
static struct sockaddr_storage address;
static socklen_t address_size;
static char bytes[1 << 16], *mapping;

#define must(call) checked((long)(call), #call)

static int checked(long result, const char *call)
{
	if (result < 0)
		err(1, "%s", call);
	return (int)result;
}

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void begin(void)
{
	stage->began = now();
}

static void identify(int fd)
{
	struct stat status;

	must(fstat(fd, &status));
	id = status.st_ino;
}

/* Returns once @tid has been in one of @states for a while. */
static void await(pid_t tid, const char *states)
{
	char path[32], state = 0;

	snprintf(path, sizeof(path), "/proc/%d/stat", tid);
	do {
		FILE *file = fopen(path, "re");

		if (!file || fscanf(file, "%*s %*s %c", &state) != 1)
			err(1, "%s", path);
		fclose(file);
		usleep(NAP_US);
	} while (!strchr(states, state));
}

static void *play_partner(void *action)
{
	prctl(PR_SET_NAME, "partner");
	stage->partner = gettid();
	while (!stage->began)
		usleep(NAP_US);
	await(stage->sleeper, "SD");
	((void (*)(void))action)();
	return NULL;
}

/* Once the sleeper is asleep, another thread does @action. */
static void then(void (*action)(void))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, play_partner, action))
		errx(1, "cannot start a thread");
	while (!stage->partner)
		usleep(NAP_US);
}

static pid_t then_in_child(void (*action)(void))
{
	pid_t child = must(fork());

	if (!child) {
		play_partner(action);
		_exit(0);
	}
	return child;
}

/* What partners do. */

static void nothing(void)
{
}

static void send_word(void)
{
	must(write(far, &(uint64_t){ 1 }, sizeof(uint64_t)));
}

static void drain(void)
{
	must(read(far, bytes, sizeof(bytes)));
}

static void hang_up(void)
{
	must(close(far));
}

static void dial(void)
{
	far = must(socket(address.ss_family, SOCK_STREAM, 0));
	must(connect(far, (struct sockaddr *)&address, address_size));
}

static void open_fifo(void)
{
	must(open("fifo", O_WRONLY));
}

static void wake_private(void)
{
	must(syscall(SYS_futex, &stage->word, FUTEX_WAKE_PRIVATE, 1));
}

static void wake_shared(void)
{
	must(syscall(SYS_futex, &stage->word, FUTEX_WAKE, 1));
}

static void stop_and_continue(void)
{
	must(kill(stage->sleeper, SIGSTOP));
	await(stage->sleeper, "T");
	must(kill(stage->sleeper, SIGCONT));
	await(stage->sleeper, "S");
}

static void restart_and_wake(void)
{
	stop_and_continue();
	wake_shared();
}

static void restart_and_send(void)
{
	stop_and_continue();
	send_word();
}

/* The new pipe is left with two references, as it would be if a call were using it. */
static void replace_and_send(void)
{
	int ends[2];

	must(pipe(ends));
	must(dup2(ends[0], near));
	send_word();
}

/* Objects. Each sets near, and far if there is another end. */

static void make_pipe(void)
{
	int ends[2];

	must(pipe(ends));
	near = ends[0];
	far = ends[1];
}

static void make_fifo(void)
{
	unlink("fifo");
	must(mkfifo("fifo", 0600));
}

static void make_open_fifo(void)
{
	make_fifo();
	near = far = must(open("fifo", O_RDWR));
}

static void make_deep_fifo(void)
{
	for (int depth = 0; depth < DEPTH; depth++) {
		mkdir("d", 0700);
		must(chdir("d"));
	}
	make_open_fifo();
}

static void make_eventfd(void)
{
	near = far = must(eventfd(0, 0));
}

static void make_socketpair(void)
{
	int ends[2];

	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	near = ends[0];
	far = ends[1];
}

static void bind_to(const void *wanted, socklen_t size, int type)
{
	near = must(socket(((const struct sockaddr *)wanted)->sa_family, type, 0));
	must(bind(near, wanted, size));
	if (type == SOCK_STREAM)
		must(listen(near, 1));
	address_size = sizeof(address);
	must(getsockname(near, (struct sockaddr *)&address, &address_size));
	if (address.ss_family != AF_UNIX)
		port = ntohs(((struct sockaddr_in *)&address)->sin_port);
}

static void bind_ipv4(int type)
{
	struct sockaddr_in wanted = { AF_INET, .sin_addr = { inet_addr("127.0.0.7") } };

	bind_to(&wanted, sizeof(wanted), type);
}

static void make_tcp_listener(void)
{
	bind_ipv4(SOCK_STREAM);
}

static void make_unix_listener(void)
{
	struct sockaddr_un wanted = { AF_UNIX, "door" };

	unlink(wanted.sun_path);
	bind_to(&wanted, sizeof(wanted), SOCK_STREAM);
}

/* The sleeper is the client. */
static void connect_to_listener(void)
{
	int listener = near;

	dial();
	near = far;
	far = must(accept(listener, NULL, NULL));
}

static void make_tcp(void)
{
	make_tcp_listener();
	connect_to_listener();
}

static void make_tcp6(void)
{
	struct sockaddr_in6 wanted = { AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT };

	bind_to(&wanted, sizeof(wanted), SOCK_STREAM);
	connect_to_listener();
}

static void make_udp(void)
{
	bind_ipv4(SOCK_DGRAM);
	far = must(socket(AF_INET, SOCK_DGRAM, 0));
	must(connect(far, (struct sockaddr *)&address, address_size));
}

static void make_unix(void)
{
	make_unix_listener();
	connect_to_listener();
}

/* The sleeper is the server. */
static void make_abstract(void)
{
	struct sockaddr_un wanted = { AF_UNIX, "\0a\0b" };

	bind_to(&wanted, offsetof(struct sockaddr_un, sun_path) + 4, SOCK_STREAM);
	dial();
	near = must(accept(near, NULL, NULL));
}

static void make_lock_file(void)
{
	near = must(open("lock", O_RDWR | O_CREAT, 0600));
	far = must(open("lock", O_RDWR));
}

static void make_disk_file(void)
{
	int folder = must(open(disk, O_PATH));

	near = must(openat(folder, "data", O_RDWR | O_CREAT, 0600));
	must(pwrite(near, bytes, sizeof(bytes), 0));
	mapping = mmap(NULL, sizeof(bytes), PROT_READ, MAP_PRIVATE, near, 0);
	if (mapping == MAP_FAILED)
		err(1, "mmap");
}

static void fill(int fd)
{
	must(fcntl(fd, F_SETFL, O_NONBLOCK));
	while (write(fd, bytes, sizeof(bytes)) > 0)
		;
	must(fcntl(fd, F_SETFL, 0));
}

static void make_full_pipe(void)
{
	int reader;

	make_pipe();
	reader = near;
	near = far;
	far = reader;
	fill(near);
}

/* Ways to sleep. */

static void in_read(void)
{
	must(read(near, bytes, sizeof(uint64_t)));
}

static void in_write(void)
{
	must(write(near, bytes, 1));
}

static void in_sendfile(void)
{
	must(sendfile(near, must(open("/proc/self/exe", O_RDONLY)), NULL, 1));
}

static void in_accept(void)
{
	must(accept4(near, NULL, NULL, 0));
}

static void in_open(void)
{
	must(open("./fifo", O_RDONLY));
}

static long count_sleeps(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw;
}

/* An emulated disk can answer before the thread has gone to sleep. */
static void until_it_sleeps(void (*action)(void))
{
	for (int sleeps = 0, tries = 0; sleeps < DISK_SLEEPS; tries++) {
		long before;

		if (tries == DISK_TRIES)
			errx(1, "%s never keeps a thread waiting", disk);
		must(lseek(near, 0, SEEK_SET));
		must(madvise(mapping, sizeof(bytes), MADV_DONTNEED));
		posix_fadvise(near, 0, 0, POSIX_FADV_DONTNEED);
		before = count_sleeps();
		action();
		sleeps += count_sleeps() > before;
	}
}

static void sync_file(void)
{
	must(fsync(near));
}

static void touch_mapping(void)
{
	bytes[0] = ((volatile char *)mapping)[sizeof(bytes) / 2];
}

static void in_disk_read(void)
{
	until_it_sleeps(in_read);
}

static void in_fsync(void)
{
	until_it_sleeps(sync_file);
}

static void in_fault(void)
{
	until_it_sleeps(touch_mapping);
}

static void in_flock(void)
{
	must(flock(far, LOCK_EX));
	must(flock(near, LOCK_EX));
}

static void in_fcntl(void)
{
	struct flock whole = { .l_type = F_WRLCK };

	must(fcntl(far, F_OFD_SETLK, &whole));
	must(fcntl(near, F_SETLKW, &whole));
}

/* Beside a descriptor that stays silent, so that only the waker can tell which it was. */
static void poll_for(short events)
{
	struct pollfd fds[] = { { must(eventfd(0, 0)), POLLIN, 0 }, { near, events, 0 } };

	must(ppoll(fds, 2, NULL, NULL));
}

static void in_poll(void)
{
	poll_for(POLLIN);
}

static void in_poll_for_room(void)
{
	poll_for(POLLOUT);
}

static void in_poll_until_timeout(void)
{
	must(ppoll(&(struct pollfd){ near, POLLIN, 0 }, 1, &(struct timespec){ 0, 1000L * NAP_US },
		   NULL));
}

static void in_old_poll(void)
{
	must(poll(&(struct pollfd){ near, POLLIN, 0 }, 1, 60000));
}

static void in_select(void)
{
	fd_set fds;

	FD_ZERO(&fds);
	FD_SET(near, &fds);
	must(pselect(near + 1, &fds, NULL, NULL, NULL, NULL));
}

static void in_epoll(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int set = must(epoll_create1(0));

	must(epoll_ctl(set, EPOLL_CTL_ADD, near, &event));
	must(epoll_pwait(set, &event, 1, -1, NULL));
}

static void wait_on_futex(int operation)
{
	id = (uintptr_t)&stage->word;
	must(syscall(SYS_futex, &stage->word, operation, 0, &(struct timespec){ 60, 0 }));
}

static void in_private_futex(void)
{
	wait_on_futex(FUTEX_WAIT_PRIVATE);
}

static void in_shared_futex(void)
{
	wait_on_futex(FUTEX_WAIT);
}

static void in_wait(void)
{
	id = then_in_child(nothing);
	must(waitpid((pid_t)id, NULL, 0));
}

static void in_wait_for_any(void)
{
	then_in_child(nothing);
	must(waitid(P_ALL, 0, &(siginfo_t){}, WEXITED));
}

static int nap(void *unused)
{
	return usleep(NAP_US);
}

static void in_vfork(void)
{
	static _Alignas(16) char stack[1 << 16];

	must(clone(nap, stack + sizeof(stack), CLONE_VFORK | SIGCHLD, NULL));
}

static void in_compat_read(void)
{
#ifdef __x86_64__
	char *low = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	long result = 3;

	/* The register that a 64-bit call takes its descriptor from has another one. */
	__asm__ volatile("int $0x80"
			 : "+a"(result)
			 : "b"(near), "c"(low), "d"(1), "D"(STDOUT_FILENO)
			 : "memory", "r8", "r9", "r10", "r11");
	must(result);
#else
	errx(2, "only x86-64 has 32-bit calls for a 64-bit program");
#endif
}

static int silent_socket;
static atomic_int splicer;

static void *splice_from_silent_socket(void *unused)
{
	splicer = gettid();
	splice(silent_socket, NULL, near, NULL, 1, 0);
	return NULL;
}

/* A splice holds its pipe's mutex while it waits for the other side. */
static void make_locked_pipe(void)
{
	pthread_t thread;
	int ends[2];

	make_socketpair();
	silent_socket = near;
	must(pipe(ends));
	near = ends[1];
	pthread_create(&thread, NULL, splice_from_silent_socket, NULL);
	while (!splicer)
		usleep(NAP_US);
	await(splicer, "S");
}

static void pin(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus));
}

static atomic_bool spinning;

/* It sends a packet of its own first, so its CPU has seen it as a sender. */
static void *spin_on_cpu_2(void *unused)
{
	struct sockaddr_in nobody = { AF_INET, htons(9), .sin_addr = { htonl(INADDR_LOOPBACK) } };

	prctl(PR_SET_NAME, "bystander");
	pin(2);
	must(sendto(must(socket(AF_INET, SOCK_DGRAM, 0)), "", 1, 0, &nobody, sizeof(nobody)));
	for (;;)
		spinning = true;
	return NULL;
}

/* For a loopback whose packets are steered to CPU 2, where they arrive by interrupt. */
static void make_steered_tcp(void)
{
	pthread_t thread;

	pin(1);
	make_tcp();
	pthread_create(&thread, NULL, spin_on_cpu_2, NULL);
	while (!spinning)
		usleep(NAP_US);
}

static void *keep_writing(void *unused)
{
	static char large[1 << 20];

	while (must(pwrite(near, large, sizeof(large), 0)))
		;
	return NULL;
}

/*
 * The writer nearly always holds the file's lock. The sleeper is real-time, since under lazy
 * preemption any other thread that woke would get the CPU only after the write.
 */
static void make_busy_file(void)
{
	pthread_t thread;

	pin(1);
	make_lock_file();
	pthread_create(&thread, NULL, keep_writing, NULL);
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
}

static void in_many_writes(void)
{
	for (int i = 0; i < LOCKED_WRITES; i++) {
		usleep(NAP_US);
		must(pwrite(near, bytes, 1, 0));
	}
}

/* The rest do not sleep for long. */

static void echo(void)
{
	while (read(far, bytes, sizeof(uint64_t)) > 0)
		send_word();
}

static void in_many_reads(void)
{
	in_poll_until_timeout();
	for (int i = 0; i < RALLIES; i++) {
		must(write(near, bytes, sizeof(uint64_t)));
		in_read();
	}
}

static void make_echo(void)
{
	pin(1);
	make_socketpair();
	if (!must(fork())) {
		must(close(near));
		echo();
		_exit(0);
	}
}

static void busy_reading(void)
{
	near = must(open("/dev/urandom", O_RDONLY));
	while (now() < stage->began + BUSY_NS)
		must(read(near, bytes, sizeof(bytes)));
}

static void busy_faulting(void)
{
	size_t size = 1 << 20;

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	while (now() < stage->began + BUSY_NS) {
		char *map = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		for (size_t at = 0; at < size; at += 4096)
			map[at] = 1;
	}
}

static const struct scene {
	const char *name;
	void (*make)(void);
	void (*sleep)(void);
	void (*end)(void); /* or NULL if it ends by itself */
	bool by_process;
} scenes[] = {
	{ "pipe", make_pipe, in_read, .end = send_word },
	{ "full-pipe", make_full_pipe, in_write, .end = drain },
	{ "fifo", make_open_fifo, in_read, .end = send_word },
	{ "sendfile", make_full_pipe, in_sendfile, .end = drain },
	{ "deep-fifo", make_deep_fifo, in_read, .end = send_word },
	{ "fifo-open", make_fifo, in_open, .end = open_fifo },
	{ "eventfd", make_eventfd, in_read, .end = send_word },
	{ "tcp", make_tcp, in_read, .end = send_word },
	{ "tcp6", make_tcp6, in_read, .end = send_word },
	{ "tcp-accept", make_tcp_listener, in_accept, .end = dial },
	{ "udp", make_udp, in_read, .end = send_word },
	{ "unix", make_unix, in_read, .end = send_word },
	{ "unix-accept", make_unix_listener, in_accept, .end = dial },
	{ "abstract", make_abstract, in_read, .end = send_word },
	{ "socketpair", make_socketpair, in_read, .end = send_word },
	{ "read", make_disk_file, in_disk_read, .end = NULL },
	{ "fsync", make_disk_file, in_fsync, .end = NULL },
	{ "fault", make_disk_file, in_fault, .end = NULL },
	{ "flock", make_lock_file, in_flock, .end = hang_up },
	{ "fcntl", make_lock_file, in_fcntl, .end = hang_up },
	{ "child", nothing, in_wait, .end = NULL },
	{ "any-child", nothing, in_wait_for_any, .end = NULL },
	{ "vfork", nothing, in_vfork, .end = NULL },
	{ "futex", nothing, in_private_futex, .end = wake_private },
	{ "shared-futex", nothing, in_shared_futex, .end = wake_shared, true },
	{ "restarted-futex", nothing, in_shared_futex, .end = restart_and_wake, true },
	{ "restarted-poll", make_pipe, in_old_poll, .end = restart_and_send, true },
	{ "compat", make_pipe, in_compat_read, .end = send_word },
	{ "replaced", make_pipe, in_read, .end = replace_and_send },
	{ "poll-pipe", make_pipe, in_poll, .end = send_word },
	{ "poll-room", make_full_pipe, in_poll_for_room, .end = drain },
	{ "poll-fifo", make_open_fifo, in_poll, .end = send_word },
	{ "poll-timeout", make_tcp, in_poll_until_timeout, .end = NULL },
	{ "select-eventfd", make_eventfd, in_select, .end = send_word },
	{ "epoll-tcp", make_tcp, in_epoll, .end = send_word },
	{ "epoll-accept", make_tcp_listener, in_epoll, .end = dial },
	{ "epoll-unix", make_unix, in_epoll, .end = send_word },
	{ "mutex", make_locked_pipe, in_write, .end = hang_up },
	{ "inode-lock", make_busy_file, in_many_writes, .end = NULL },
	{ "steered", make_steered_tcp, in_epoll, .end = send_word },
	{ "rally", make_echo, in_many_reads, .end = NULL },
	{ "busy-reading", nothing, busy_reading, .end = NULL },
	{ "busy-faulting", nothing, busy_faulting, .end = NULL },
};

static void play(const struct scene *scene)
{
	long long ended;

	stage = mmap(NULL, sizeof(*stage), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	stage->sleeper = getpid();
	prctl(PR_SET_NAME, scene->name);
	scene->make();
	if (near)
		identify(near);
	if (scene->by_process)
		then_in_child(scene->end);
	else if (scene->end)
		then(scene->end);
	begin();
	scene->sleep();
	ended = now();
	dprintf(STDOUT_FILENO, "%s %d %d %lld %lld %llu %u\n", scene->name, stage->sleeper,
		stage->partner, stage->began, ended, id, port);
	_exit(0);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: block DISK SCENE...");
	disk = argv[1];
	for (int i = 2; i < argc; i++) {
		const struct scene *scene = scenes;
		int status;

		while (strcmp(scene->name, argv[i]) != 0)
			if (++scene == scenes + sizeof(scenes) / sizeof(*scenes))
				errx(2, "there is no scene %s", argv[i]);
		if (!must(fork()))
			play(scene);
		must(wait(&status));
		if (status)
			errx(1, "%s failed", scene->name);
	}
	return 0;
}
