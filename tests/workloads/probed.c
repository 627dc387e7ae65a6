// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program to put probes in. Each argument is an action, and every span is a call of through().
 *
 *	places		print the offsets in this file of the places for probes, as JSON
 *	requests=N	calls that compute, one in 20 of which also sleep; print each one's length
 *	brief=N		calls that compute for a few microseconds, and as long between them
 *	schedstat	print the kernel's figures for this thread
 *	recurse=N	N calls within one another
 *	jump=N		N calls that are left by longjmp(), and one that returns
 *	jobs=N		ids that this thread begins and another ends
 *	leak		an id that is never ended
 *	thread		a thread that exits in a call
 *	fork		a child that returns from its parent's call
 *	exec		run the rest of the actions after an exec in a call
 *	remap=N		N times, map this file anew, call that copy, and unmap it
 *	inside		do the rest of the actions in a call
 *	expect=BOOL	fail unless there is a breakpoint and the semaphore is raised, or neither
 *	await=BOOL	the same, but give that 30 s to come about
 *	write=PATH	write 0 to a file, which joins a cgroup or opens a gate
 *	read=PATH	wait at a gate
 */
#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SELF "/proc/self/exe"

typedef void work(long argument);
void through(long argument, work *function);
void begin_job(long id);
void end_job(const long *id);
extern const volatile char through_return[], nops[];

/* In assembly, so that its one return has a name. */
__asm__(".text\n"
	".balign 64\n"
	".globl through, through_return, nops\n"
	".type through, %function\n"
#ifdef __x86_64__
	"through: push %rbp; mov %rsp, %rbp; call *%rsi; pop %rbp\n"
#else
	"through: sub sp, sp, 16; stp x29, x30, [sp]; blr x1; ldp x29, x30, [sp], 16\n"
#endif
	"through_return: ret\n"
	".size through, . - through\n"
	"nops: .rept 16384; nop; .endr\n");

__attribute__((section(".data"))) static volatile unsigned short semaphore;
static volatile long last_job;
static jmp_buf landing;
static int jobs[2];
static char **rest;

__attribute__((noinline)) void begin_job(long id)
{
	last_job = id;
}

__attribute__((noinline)) void end_job(const long *id)
{
	last_job = -*id;
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

/* The first object is the program. Turns an address in it into an offset. */
static int find_offset(struct dl_phdr_info *object, size_t size, void *context)
{
	unsigned long *place = context, address = *place - object->dlpi_addr;

	for (const ElfW(Phdr) *part = object->dlpi_phdr;
	     part < object->dlpi_phdr + object->dlpi_phnum; part++)
		if (part->p_type == PT_LOAD && address - part->p_vaddr < part->p_filesz)
			*place = address - part->p_vaddr + part->p_offset;
	return 1;
}

static unsigned long offset_of(const volatile void *address)
{
	unsigned long place = (unsigned long)address;

	dl_iterate_phdr(find_offset, &place);
	return place;
}

static void nothing(long unused)
{
}

static void spin(long count)
{
	for (volatile long turns = count; turns;)
		turns--;
}

static long request_ns;

static void timed_request(long number)
{
	long began = now_ns();

	spin(500 + number * 7919 % 5000);
	if (number % 20 == 0)
		usleep(1000 + number % 7 * 100);
	request_ns = now_ns() - began;
}

static void requests(long count)
{
	for (long i = 0; i < count; i++) {
		through(i, timed_request);
		printf("%ld\n", request_ns);
	}
}

static void brief(long count)
{
	while (count--) {
		through(random() % 512, spin);
		spin(random() % 512);
	}
}

/* Only the first call is slow. Reading the CPU clock brings the kernel's figures up to date. */
static void print_schedstat(void)
{
	static int file = -1;
	char line[128] = "";
	struct timespec ran;

	if (file < 0)
		file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ran);
	if (pread(file, line, sizeof(line) - 1, 0) < 0)
		err(1, "schedstat");
	fputs(line, stdout);
}

static void recurse(long depth)
{
	if (depth)
		through(depth - 1, recurse);
}

static void leap(long really)
{
	if (really)
		longjmp(landing, 1);
}

static void jump(long count)
{
	volatile long left = count + 1;

	setjmp(landing);
	left--;
	through(left, leap);
}

static void *end_jobs(void *unused)
{
	for (long id; read(jobs[0], &id, sizeof(id)) > 0;)
		end_job(&id);
	return NULL;
}

static void hand_over(long count)
{
	pthread_t worker;

	if (pipe(jobs) || pthread_create(&worker, NULL, end_jobs, NULL))
		err(1, "no worker");
	for (long id = 1; id <= count; id++) {
		begin_job(id);
		if (write(jobs[1], &id, sizeof(id)) < 0)
			err(1, "write");
	}
	close(jobs[1]);
	pthread_join(worker, NULL);
	close(jobs[0]);
}

static void exit_thread(long unused)
{
	syscall(SYS_exit, 0);
}

static void *doomed(void *unused)
{
	through(0, exit_thread);
	return NULL;
}

static pid_t child;

static void split(long unused)
{
	child = fork();
}

static void replace(long unused)
{
	rest[-1] = "probed";
	execv(SELF, rest - 1);
	err(1, "exec");
}

static void remap(long count)
{
	unsigned long offset = offset_of(through), size = offset + 64;
	int fd = open(SELF, O_RDONLY);

	while (count--) {
		char *copy = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

		if (copy == MAP_FAILED)
			err(1, "mmap");
		((void (*)(long, work *))(copy + offset))(0, nothing);
		munmap(copy, size);
	}
	close(fd);
}

static void expect(bool wanted, long patience_s)
{
	long deadline = now_ns() + patience_s * 1000000000L;
	char original;
	int fd = open(SELF, O_RDONLY);

	if (pread(fd, &original, 1, (off_t)offset_of(through_return)) != 1)
		err(1, SELF);
	close(fd);
	while ((through_return[0] != original) != wanted || !!semaphore != wanted) {
		if (now_ns() > deadline)
			errx(1, "the code is %#x and the semaphore %u", through_return[0],
			     semaphore);
		usleep(5000);
	}
}

static void use_file(const char *path, bool writing)
{
	int fd = open(path, writing ? O_WRONLY : O_RDONLY);
	char byte = '0';

	if (fd < 0 || (writing ? write(fd, &byte, 1) : read(fd, &byte, 1)) < 0)
		err(1, "%s", path);
	close(fd);
}

static bool is(const char *action, const char *name)
{
	size_t length = strcspn(action, "=");

	return length == strlen(name) && !strncmp(action, name, length);
}

static void act(long unused)
{
	while (*rest) {
		const char *action = *rest++, *value = strchrnul(action, '=');
		long number = strtol(value += !!*value, NULL, 0);
		pthread_t thread;

		if (is(action, "places")) {
			printf("{\"entry\": %lu, \"return\": %lu, \"begin\": %lu, \"end\": %lu, "
			       "\"semaphore\": %lu, \"nops\": %lu}\n",
			       offset_of(through), offset_of(through_return), offset_of(begin_job),
			       offset_of(end_job), offset_of(&semaphore), offset_of(nops));
		} else if (is(action, "requests")) {
			requests(number);
		} else if (is(action, "brief")) {
			brief(number);
		} else if (is(action, "schedstat")) {
			print_schedstat();
		} else if (is(action, "recurse")) {
			recurse(number);
		} else if (is(action, "jump")) {
			jump(number);
		} else if (is(action, "jobs")) {
			hand_over(number);
		} else if (is(action, "leak")) {
			begin_job(-1);
		} else if (is(action, "thread")) {
			if (pthread_create(&thread, NULL, doomed, NULL) ||
			    pthread_join(thread, NULL))
				errx(1, "no thread");
		} else if (is(action, "fork")) {
			through(0, split);
			if (!child)
				_exit(0);
			waitpid(child, NULL, 0);
		} else if (is(action, "exec")) {
			through(0, replace);
		} else if (is(action, "remap")) {
			remap(number);
		} else if (is(action, "inside")) {
			through(0, act);
		} else if (is(action, "expect") || is(action, "await")) {
			expect(number, is(action, "await") ? 30 : 0);
		} else if (is(action, "write") || is(action, "read")) {
			use_file(value, is(action, "write"));
		} else {
			errx(2, "there is no action %s", action);
		}
	}
}

int main(int argc, char **argv)
{
	rest = argv + 1;
	act(0);
	return 0;
}
