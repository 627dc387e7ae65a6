// SPDX-License-Identifier: GPL-2.0-only
/*
 * invent_spans SPANS: prints a made-up recording of a busy server. Each worker sleeps between two
 * requests, so there are as many waits as spans. Some requests queue for a lock, and some run long.
 */
#include <err.h>
#include <unistd.h>

#include "store/spans.h"

#define WORKERS 16
#define JANITOR (WORKERS + 1)
#define PERIOD_NS (100 * NS_PER_MS) /* the janitor keeps the lock at the start of each */
#define HOLD_NS (5 * NS_PER_MS)
#define SLOW_NS (3 * NS_PER_MS)
#define ONE_SLOW_IN 500

enum place {
	IN_PARSE,
	IN_SLOW_PATH,
	IN_LOOK_UP,
	IN_READ,
	IN_SWEEP,
	NR_PLACES
};

struct server {
	struct writer *writer;
	u32 stacks[NR_PLACES];
	u32 lock, futex, janitor;
	u64 at[WORKERS + 1];	       /* by thread: how far it has come */
	u64 unsampled_ns[WORKERS + 1]; /* the same */
	u64 nr_spans;
	unsigned short seed[3];
};

static u32 invent_frame(struct writer *writer, u32 dso, const char *name)
{
	struct symbol symbol = { dso, .name = writer_string(writer, name) };

	return writer_frame(writer, &(struct frame){ .symbol = writer_symbol(writer, &symbol) });
}

static void invent_names(struct server *server)
{
	static const char *const leaves[NR_PLACES] = { "parse", "slow_path", "look_up", "read",
						       "sweep" };
	struct writer *writer = server->writer;
	u32 dso = writer_dso(writer, &(struct dso){ .path = writer_string(writer, "/bin/server") });
	u32 entry = invent_frame(writer, dso, "main"), handle = invent_frame(writer, dso, "handle");

	for (enum place place = 0; place < NR_PLACES; place++) {
		u32 leaf = invent_frame(writer, dso, leaves[place]);

		server->stacks[place] =
			place < IN_READ ? writer_stack(writer, (u32[]){ entry, handle, leaf }, 3) :
					  writer_stack(writer, (u32[]){ entry, leaf }, 2);
	}
	server->lock = writer_wait_object(
		writer, &(struct wait_object){ .kind = OBJECT_MUTEX,
					       .name = writer_string(writer, "table_lock") });
	server->futex = writer_string(writer, "futex");
	server->janitor = writer_string(writer, "janitor");
	for (u32 tid = 1; tid <= JANITOR; tid++)
		writer_account(writer,
			       &(struct account_label){
				       .id = tid,
				       .pid = 1,
				       .tid = tid,
				       .comm = tid == JANITOR ? server->janitor :
								writer_string(writer, "worker") });
	writer_span_kind(writer, &(struct span_kind){ .name = writer_string(writer, "handle") });
}

static void run(struct server *server, struct span *span, enum place place, u64 ns)
{
	u64 *unsampled = &server->unsampled_ns[span->tid];

	span->running_ns += ns;
	server->at[span->tid] += ns;
	for (*unsampled += ns; *unsampled >= NS_PER_MS; *unsampled -= NS_PER_MS)
		writer_sample(
			server->writer,
			&(struct sample){ .account = span->tid,
					  .time = server->at[span->tid] - (*unsampled - NS_PER_MS),
					  .weight = { NS_PER_MS / WORKERS, NS_PER_MS },
					  .stack = server->stacks[place],
					  .parallelism = WORKERS });
}

static void sleep_until(struct server *server, struct wait wait, u64 time)
{
	wait.left = server->at[wait.account];
	wait.ready = wait.resumed = server->at[wait.account] = time;
	writer_wait(server->writer, &wait);
}

static u64 invent_request(struct server *server, u32 tid, u64 released)
{
	struct span span = { server->at[tid], .pid = 1, .tid = tid };

	run(server, &span, IN_PARSE, 50000 + nrand48(server->seed) % 100000);
	if (server->at[tid] < released) {
		span.blocked_ns = released - server->at[tid];
		sleep_until(server,
			    (struct wait){ tid, .reason = WPLAT_REASON_TASK, .waker_tid = JANITOR,
					   .waker = server->janitor,
					   .stack = server->stacks[IN_LOOK_UP],
					   .syscall = server->futex, .object = server->lock },
			    released);
	}
	if (nrand48(server->seed) % ONE_SLOW_IN == 0)
		run(server, &span, IN_SLOW_PATH, SLOW_NS);
	span.length_ns = span.running_ns + span.blocked_ns;
	writer_span(server->writer, &span);
	server->nr_spans++;
	sleep_until(server,
		    (struct wait){ tid, .reason = WPLAT_REASON_UNKNOWN,
				   .stack = server->stacks[IN_READ] },
		    server->at[tid] + 50000 + nrand48(server->seed) % 100000);
	return span.running_ns;
}

static void invent_period(struct server *server, u64 start)
{
	u64 released = start + HOLD_NS;

	writer_wait(server->writer, &(struct wait){ JANITOR, start, released, released,
						    .reason = WPLAT_REASON_TIMER,
						    .stack = server->stacks[IN_SWEEP] });
	for (u32 tid = 1; tid <= WORKERS; tid++) {
		u64 ran = 0;

		server->at[tid] = MAX(server->at[tid], start);
		while (server->at[tid] < start + PERIOD_NS)
			ran += invent_request(server, tid, released);
		writer_account_time(server->writer, tid, (struct weight){ ran / WORKERS, ran },
				    (struct weight){});
	}
	writer_scope_time(server->writer, 0, PERIOD_NS, start + PERIOD_NS, (u64[]){ 0, PERIOD_NS },
			  2);
}

int main(int argc, char **argv)
{
	u64 wanted = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
	struct server server = {};

	if (!wanted)
		errx(2, "usage: invent_spans SPANS");
	server.writer = writer_create(STDOUT_FILENO);
	writer_info(server.writer, "engine", "module");
	writer_info(server.writer, "off-cpu", "yes");
	writer_info(server.writer, "wait-objects", "observed");
	writer_scope(server.writer, 0, "invented");
	invent_names(&server);
	for (u64 start = PERIOD_NS; server.nr_spans < wanted; start += PERIOD_NS) {
		invent_period(&server, start);
		if (writer_commit(server.writer, server.nr_spans >= wanted))
			errx(1, "cannot write the recording");
	}
	writer_destroy(server.writer);
	return 0;
}
