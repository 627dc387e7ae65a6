// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "util/file.h"
#include "util/proc.h"
#include "util/proc_memory.h"
#include "util/stall.h"

struct request {
	u32 pid;
	bool with_args;
	u64 start;
	u64 end;
	struct proc_program program;
	char *text;
	int fd;
};

static void discard(void *data)
{
	struct request *request = data;

	proc_program_deinit(&request->program);
	free(request->text);
	close_indirect(&request->fd);
	free(request);
}

/* A call that stalls outlives this function, so it works on a copy. */
static bool submit(struct request *request, void (*run)(void *data))
{
	struct request *copy = xnew(struct request);
	bool done;

	request->fd = -1;
	*copy = *request;
	done = stall_call_in_thread(request->pid, run, discard, copy);
	if (done) {
		*request = *copy;
		free(copy);
	}
	errno = done ? ENOENT : ETIMEDOUT;
	return done;
}

static void read_program(void *data)
{
	struct request *request = data;
	struct proc_program *program = &request->program;
	u32 tid = request->pid;

	program->path = file_read_link("/proc/%u/exe", tid);
	if (!program->path) {
		tid = proc_surviving_thread(tid) ?: tid;
		program->path = file_read_link("/proc/%u/exe", tid);
	}
	if (request->with_args)
		program->args = file_read(&program->args_size, "/proc/%u/cmdline", tid);
	program->cwd = file_read_link("/proc/%u/cwd", tid);
	program->comm = file_read(NULL, "/proc/%u/comm", request->pid);
}

bool proc_program_init(struct proc_program *program, u32 pid, bool with_args)
{
	struct request request = { .pid = pid, .with_args = with_args };
	bool done = submit(&request, read_program);

	*program = request.program;
	return done;
}

void proc_program_deinit(struct proc_program *program)
{
	free(program->args);
	free(program->path);
	free(program->cwd);
	free(program->comm);
}

static void read_maps(void *data)
{
	struct request *request = data;
	u32 tid;

	request->text = file_read(NULL, "/proc/%u/maps", request->pid);
	tid = request->text && *request->text ? 0 : proc_surviving_thread(request->pid);
	if (!tid)
		return;
	free(request->text);
	request->text = file_read(NULL, "/proc/%u/maps", tid);
}

char *proc_read_maps(u32 pid)
{
	struct request request = { .pid = pid };

	submit(&request, read_maps);
	return request.text;
}

static void read_stat(void *data)
{
	struct request *request = data;

	request->text = file_read(NULL, "/proc/%u/stat", request->pid);
}

u64 proc_read_start(u32 pid)
{
	struct request request = { .pid = pid };
	auto_free char *text = submit(&request, read_stat) ? request.text : NULL;
	const char *at = text ? strrchr(text, ')') : NULL;
	u64 now = clock_now(), age;
	struct timespec boot;

	/* The name, which ends there, is the second field. The start is the 22nd. */
	for (int field = 2; at && field < 22; field++)
		at = strchr(at + 1, ' ');
	if (!at)
		return 0;
	clock_gettime(CLOCK_BOOTTIME, &boot);
	age = boot.tv_sec * NS_PER_S + boot.tv_nsec -
	      strtoull(at, NULL, 10) * (NS_PER_S / sysconf(_SC_CLK_TCK));
	return now - MIN(age, now - 1);
}

char *proc_mapped_path(u32 pid, u64 start, u64 end)
{
	pid = proc_surviving_thread(pid) ?: pid;
	return end ? xformat("/proc/%u/map_files/%llx-%llx", pid, start, end) :
		     xformat("/proc/%u/exe", pid);
}

static void find_mapped(void *data)
{
	struct request *request = data;
	auto_free char *path = proc_mapped_path(request->pid, request->start, request->end);

	request->fd = open(path, O_PATH | O_CLOEXEC);
}

int proc_find_mapped(u32 pid, u64 start, u64 end)
{
	struct request request = { .pid = pid, .start = start, .end = end };

	submit(&request, find_mapped);
	return request.fd;
}
