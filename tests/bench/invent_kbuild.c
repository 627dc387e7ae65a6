// SPDX-License-Identifier: GPL-2.0-only
/*
 * invent_kbuild STEPS: prints a made-up recording of a kernel's build, with about so many steps.
 * Scripts generate headers, a make for each folder compiles and archives its files, and a link ends
 * it. The whole build is planned first, in milliseconds, and is then played to the writer.
 */
#include <err.h>
#include <unistd.h>

#include "store/writer.h"

#define JOBS 16
#define HEADERS 8
#define FOLDERS_PER_PARENT 10
#define FUNCTIONS 1000
#define MS_PER_CHECKPOINT 1000
#define ROOT "/src/linux"

struct process {
	u32 pid;
	u32 parent;
	u32 start;
	u32 busy_until; /* it runs from its start, and then waits for its children */
	u32 end;
	char *line;
	struct weight gathered; /* since the latest checkpoint */
};

static unsigned short seed[3];
static struct writer *writer;
static VEC(struct process) processes; /* by pid - 1, until they are played */
static VEC(struct file_use) uses;
static u32 slot_free_at[JOBS], nr_steps, nr_folders;

static struct process *process_of(u32 pid)
{
	return &processes.at[pid - 1];
}

/* It takes over @line. Its ancestors last at least as long. */
static u32 spawn(u32 parent, u32 start, u32 busy, char *line)
{
	u32 pid = processes.count + 1, end = start + busy;

	*vec_push(&processes) = (struct process){ pid, parent, start, end, end, line, {} };
	for (; parent; parent = process_of(parent)->parent)
		process_of(parent)->end = MAX(process_of(parent)->end, end);
	return pid;
}

/* The parent starts it once its other children have ended. */
static u32 spawn_next(u32 parent, u32 busy, char *line)
{
	return spawn(parent, process_of(parent)->end, busy, line);
}

/* It takes over @name. */
static void use(u32 pid, u32 flags, char *name)
{
	auto_free char *path = xformat(ROOT "/%s", name);
	const struct process *process = process_of(pid);
	u64 time = flags & FILE_WRITTEN ? process->end * NS_PER_MS - NS_PER_MS / 4 :
					  process->start * NS_PER_MS + NS_PER_MS / 4;

	*vec_push(&uses) = (struct file_use){ time, pid, writer_string(writer, path), flags };
	free(name);
}

static u32 *first_free_slot(void)
{
	u32 *first = slot_free_at;

	for (int i = 1; i < JOBS; i++)
		first = slot_free_at[i] < *first ? &slot_free_at[i] : first;
	return first;
}

/* A job that follows all of a make's others takes the slot of the last to end. */
static void hold_slot(u32 from, u32 until)
{
	for (int i = 0; i < JOBS; i++)
		if (slot_free_at[i] == from) {
			slot_free_at[i] = until;
			return;
		}
}

static void plan_headers(u32 make)
{
	for (int i = 0; i < HEADERS; i++, nr_steps++)
		use(spawn_next(make, 50, xformat("perl scripts/header%d.pl", i)), FILE_WRITTEN,
		    xformat("include/generated/%d.h", i));
	for (int i = 0; i < JOBS; i++)
		slot_free_at[i] = process_of(make)->end;
}

/* Most files are quick, and a few take ten times the mean of about 100 ms. */
static void plan_object(u32 make, const char *stem)
{
	u32 *slot = first_free_slot(), length = 20 + nrand48(seed) % 100;
	u32 shell, gcc, cc1, as, fixdep;

	length *= nrand48(seed) % 50 ? 1 : 14;
	shell = spawn(make, *slot, 1, xformat("sh -c gcc\t-c\t%s.c;\tfixdep", stem));
	gcc = spawn_next(shell, 1, xformat("gcc -Wp,-MMD,%1$s.d -O2 -c -o %1$s.o %1$s.c", stem));
	cc1 = spawn_next(gcc, length, xformat("cc1 -MMD %1$s.d %1$s.c -O2 -o %1$s.s", stem));
	as = spawn_next(gcc, 4, xformat("as --64 -o %1$s.o %1$s.s", stem));
	fixdep = spawn_next(shell, 2, xformat("scripts/basic/fixdep %1$s.d %1$s.o", stem));
	use(cc1, 0, xformat("%s.c", stem));
	for (int i = 0; i < HEADERS; i++)
		use(cc1, 0, xformat("include/generated/%d.h", i));
	use(cc1, FILE_WRITTEN, xformat("%s.s", stem));
	use(cc1, FILE_WRITTEN, xformat("%s.d", stem));
	use(as, 0, xformat("%s.s", stem));
	use(as, FILE_WRITTEN, xformat("%s.o", stem));
	use(fixdep, 0, xformat("%s.d", stem));
	use(fixdep, FILE_WRITTEN, xformat("%s.cmd", stem));
	*slot = process_of(shell)->end;
	nr_steps++;
}

static u32 plan_submake(u32 parent, const char *folder)
{
	u32 *slot = first_free_slot();
	u32 make = spawn(parent, *slot, 5, xformat("make -f Makefile.build obj=%s", folder));

	/* No other slot is of use to it until it has read its makefile. */
	for (int i = 0; i < JOBS; i++)
		slot_free_at[i] = MAX(slot_free_at[i], process_of(make)->end);
	nr_steps++;
	return make;
}

/* The members are FOLDER/0SUFFIX, FOLDER/1SUFFIX and so on. */
static void plan_archive(u32 make, const char *folder, u32 members, const char *suffix)
{
	u32 shell = spawn_next(make, 1, xformat("sh -c ar\tcDPrST\t%s/built-in.a", folder));
	u32 ar = spawn_next(shell, 3, xformat("ar cDPrST %s/built-in.a", folder));

	for (u32 i = 0; i < members; i++)
		use(ar, 0, xformat("%s/%u%s", folder, i, suffix));
	use(ar, FILE_WRITTEN, xformat("%s/built-in.a", folder));
	hold_slot(process_of(shell)->start, process_of(shell)->end);
	nr_steps++;
}

static void plan_folder(u32 parent, const char *folder)
{
	u32 make = plan_submake(parent, folder), objects = 2 + nrand48(seed) % 30;

	for (u32 i = 0; i < objects; i++) {
		auto_free char *stem = xformat("%s/%u", folder, i);

		plan_object(make, stem);
	}
	plan_archive(make, folder, objects, ".o");
}

static void plan_top_folder(u32 parent)
{
	auto_free char *top = xformat("dir%u", nr_folders++);
	u32 make = plan_submake(parent, top);

	for (u32 i = 0; i < FOLDERS_PER_PARENT; i++) {
		auto_free char *folder = xformat("%s/%u", top, i);

		plan_folder(make, folder);
	}
	plan_archive(make, top, FOLDERS_PER_PARENT, "/built-in.a");
}

static void plan(u32 steps)
{
	u32 make = spawn(0, 0, 100, xformat("make -j%d", JOBS)), link;

	plan_headers(make);
	while (nr_steps < steps)
		plan_top_folder(make);
	link = spawn_next(make, steps / 4 + 1, xformat("ld -o vmlinux"));
	for (u32 i = 0; i < nr_folders; i++)
		use(link, 0, xformat("dir%u/built-in.a", i));
	use(link, FILE_WRITTEN, xformat("vmlinux"));
}

static void write_code(void)
{
	u32 dso = writer_dso(writer, &(struct dso){ .path = writer_string(writer, "/bin/cc1") });

	for (u32 i = 0; i < FUNCTIONS; i++) {
		auto_free char *name = xformat("function_%u", i);
		struct symbol symbol = { dso, writer_string(writer, name), i };

		writer_frame(writer, &(struct frame){ .symbol = writer_symbol(writer, &symbol) });
	}
}

/* In a command line, spaces part the words, and a tab stands for a space within one. */
static void write_start(struct process *process)
{
	u32 pid = process->pid, size = strlen(process->line) + 1;
	struct task_event event = { .kind = TASK_FORK,
				    .time = process->start * NS_PER_MS,
				    .pid = pid,
				    .tid = pid,
				    .parent_pid = process->parent,
				    .parent_tid = process->parent };
	struct account_label label = { .id = pid, .opened = event.time, .pid = pid, .tid = pid };

	if (process->parent)
		writer_task_event(writer, &event);
	for (char *at = process->line; *at; at++)
		*at = *at == ' ' ? '\0' : *at == '\t' ? ' ' : *at;
	event.kind = TASK_EXEC;
	event.name = writer_string(writer, process->line);
	event.cwd = writer_string(writer, ROOT);
	event.args = process->line;
	event.args_size = size;
	writer_task_event(writer, &event);
	label.comm = writer_string(writer, basename(process->line));
	writer_account(writer, &label);
}

static void write_time(struct process *process)
{
	if (process->gathered.cpu_ns)
		writer_account_time(writer, process->pid, process->gathered, (struct weight){});
	process->gathered = (struct weight){};
}

static void write_end(struct process *process)
{
	u64 bytes = (u64)(process->busy_until - process->start + 2) << 19;

	write_time(process);
	writer_task_event(writer, &(struct task_event){ .kind = TASK_EXIT,
							.flags = TASK_PROCESS_ENDS,
							.time = process->end * NS_PER_MS,
							.pid = process->pid,
							.tid = process->pid,
							.max_rss_bytes = bytes });
	free(process->line);
}

static void write_sample(struct process *process, u32 now, u32 running)
{
	u32 frame = 1 + nrand48(seed) % FUNCTIONS;
	struct sample sample = { .account = process->pid,
				 .time = now * NS_PER_MS + NS_PER_MS / 2,
				 .weight = { NS_PER_MS / running, NS_PER_MS },
				 .stack = writer_stack(writer, &frame, 1),
				 .parallelism = running };

	writer_sample(writer, &sample);
	process->gathered.wall_ns += sample.weight.wall_ns;
	process->gathered.cpu_ns += sample.weight.cpu_ns;
}

static void write_checkpoint(u32 now, u64 *levels, bool last)
{
	static size_t written;
	size_t first = written;

	while (written < uses.count && uses.at[written].time <= now * NS_PER_MS)
		written++;
	writer_file_uses(writer, uses.at + first, written - first);
	writer_scope_time(writer, 0, 0, now * NS_PER_MS, levels, JOBS + 1);
	memset(levels, 0, (JOBS + 1) * sizeof(*levels));
	if (writer_commit(writer, last))
		errx(1, "cannot write the recording");
}

static int compare_starts(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->pid, b->pid);
}

static int compare_uses(const void *left, const void *right)
{
	const struct file_use *a = left, *b = right;

	return COMPARE(a->time, b->time);
}

static void play(void)
{
	u32 end = process_of(1)->end;
	VEC(struct process *) alive = {};
	u64 levels[JOBS + 1] = {};
	size_t next = 0;

	vec_sort(&processes, compare_starts);
	vec_sort(&uses, compare_uses);
	for (u32 now = 0; now < end;) {
		u32 running = 0, kept = 0;

		for (; next < processes.count && processes.at[next].start == now; next++) {
			*vec_push(&alive) = &processes.at[next];
			write_start(&processes.at[next]);
		}
		vec_for_each(process, &alive)
			running += now < (*process)->busy_until;
		if (running > JOBS)
			errx(1, "the plan has %u jobs at once", running);
		vec_for_each(process, &alive)
			if (now < (*process)->busy_until)
				write_sample(*process, now, running);
		levels[running] += NS_PER_MS;
		now++;
		/* Backwards, so that children end before their parents. */
		for (size_t i = alive.count; i--;)
			if (alive.at[i]->end == now)
				write_end(alive.at[i]);
		vec_for_each(process, &alive)
			if ((*process)->end > now)
				alive.at[kept++] = *process;
		alive.count = kept;
		if (now % MS_PER_CHECKPOINT && now < end)
			continue;
		vec_for_each(process, &alive)
			write_time(*process);
		write_checkpoint(now, levels, now == end);
	}
	vec_deinit(&alive);
}

int main(int argc, char **argv)
{
	u32 steps = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;

	if (!steps)
		errx(2, "usage: invent_kbuild STEPS");
	writer = writer_create(STDOUT_FILENO);
	writer_info(writer, "engine", "module");
	writer_info(writer, "files", "observed");
	writer_info_number(writer, "cpus", JOBS);
	writer_info_number(writer, "frequency", 1000);
	writer_scope(writer, 0, "make");
	write_code();
	plan(steps);
	play();
	writer_destroy(writer);
	return 0;
}
