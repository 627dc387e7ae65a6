// SPDX-License-Identifier: GPL-2.0-only
/* invent SAMPLES: prints a made-up recording of a build, whose steps and stacks grow with it. */
#include <err.h>
#include <unistd.h>

#include "store/writer.h"

#define FUNCTIONS 10000
#define CALLEES 4
#define MAX_DEPTH 24
#define SAMPLES_PER_STEP 100
#define STEPS_PER_CHECKPOINT 20

static unsigned short seed[3];

static void invent_code(struct writer *writer)
{
	u32 dso = writer_dso(writer, &(struct dso){ .path = writer_string(writer, "/bin/cc1") });

	for (u32 i = 0; i < FUNCTIONS; i++) {
		auto_free char *name = xformat("function_%u", i);
		struct symbol symbol = { dso, writer_string(writer, name), i };

		writer_frame(writer, &(struct frame){ .symbol = writer_symbol(writer, &symbol) });
	}
}

/* Each function has a few callees, of which the first is the usual one. */
static u32 invent_stack(struct writer *writer)
{
	u32 frames[MAX_DEPTH], depth = MAX_DEPTH / 2 + nrand48(seed) % (MAX_DEPTH / 2),
			       function = 0;

	for (u32 i = 0; i < depth; i++) {
		frames[i] = function + 1;
		function = function * CALLEES + 1;
		if (nrand48(seed) % 5 == 0)
			function += nrand48(seed) % CALLEES;
		function %= FUNCTIONS;
	}
	return writer_stack(writer, frames, depth);
}

static void invent_step(struct writer *writer, u32 pid)
{
	auto_free char *args = xformat("cc1%cfile%u.c", 0, pid);
	u64 length = SAMPLES_PER_STEP * NS_PER_MS, time = pid * length;
	u32 name = writer_string(writer, "cc1");

	writer_task_event(writer, &(struct task_event){ .kind = TASK_EXEC,
							.time = time,
							.pid = pid,
							.tid = pid,
							.name = name,
							.args = args,
							.args_size = strlen(args + 4) + 5 });
	writer_account(writer,
		       &(struct account_label){
			       .id = pid, .opened = time, .pid = pid, .tid = pid, .comm = name });
	for (int i = 1; i <= SAMPLES_PER_STEP; i++)
		writer_sample(writer, &(struct sample){ .account = pid,
							.time = time + i * NS_PER_MS,
							.weight = { NS_PER_MS, NS_PER_MS },
							.stack = invent_stack(writer),
							.parallelism = 1 });
	writer_account_time(writer, pid, (struct weight){ length, length }, (struct weight){});
	writer_scope_time(writer, 0, length, time + length, (u64[]){ 0, length }, 2);
}

int main(int argc, char **argv)
{
	u32 steps = argc == 2 ? strtoul(argv[1], NULL, 10) / SAMPLES_PER_STEP : 0;
	struct writer *writer;

	if (!steps)
		errx(2, "usage: invent SAMPLES");
	writer = writer_create(STDOUT_FILENO);
	writer_scope(writer, 0, "invented");
	invent_code(writer);
	for (u32 pid = 1; pid <= steps; pid++) {
		invent_step(writer, pid);
		if ((pid == steps || pid % STEPS_PER_CHECKPOINT == 0) &&
		    writer_commit(writer, pid == steps))
			errx(1, "cannot write the recording");
	}
	writer_destroy(writer);
	return 0;
}
