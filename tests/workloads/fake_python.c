// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps structures like an interpreter's, sound or not, while it spins and sleeps.
 *
 *	fake_python layout		write its struct wplat_python to standard output
 *	fake_python STATE MS...		be in each state for that long: see states[]
 */
#include <elf.h>
#include <err.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>
#include <wplat/python.h>

#define NR_FRAMES 3
#define COMPACT_ASCII (1 | 8 | 16)
#define SHIM 3

struct text {
	__u64 length;
	__u32 state;
	char data[36];
};

struct code {
	void *type;
	struct text *name, *file, *lines;
	int first_line, flags;
};

struct frame {
	struct frame *previous;
	struct code *code;
	int instruction;
	char owner;
	void *self;
};

struct thread {
	struct thread *next;
	pthread_t id;
	struct frame *frame;
};

struct interpreter {
	struct interpreter *next;
	struct thread *threads;
};

struct heap {
	struct interpreter *interpreters, interpreter;
	struct thread other, own;
	struct frame frames[NR_FRAMES], shim;
	struct code codes[NR_FRAMES];
	struct text names[NR_FRAMES], file, lines;
	long code_type;
};

/* Not static, so that the compiler takes it to be read. */
struct heap heap;

static void write_layout(void)
{
	const Elf64_Phdr *first = (void *)getauxval(AT_PHDR), *text = first;
	struct wplat_python layout = {
		.interpreter_threads = offsetof(struct interpreter, threads),
		.thread_id = offsetof(struct thread, id),
		.thread_frame = offsetof(struct thread, frame),
		.frame_code = offsetof(struct frame, code),
		.frame_instruction = offsetof(struct frame, instruction),
		.frame_owner = offsetof(struct frame, owner),
		.shim_owner = SHIM,
		.code_first_line = offsetof(struct code, first_line),
		.code_file = offsetof(struct code, file),
		.code_name = offsetof(struct code, name),
		.code_lines = offsetof(struct code, lines),
		.bytes_data = offsetof(struct text, data),
		.string_state = offsetof(struct text, state),
		.string_ascii_data = offsetof(struct text, data),
		/* It has no classes, so the search for one runs over whatever is there. */
		.frame_locals = offsetof(struct frame, self),
		.code_flags = offsetof(struct code, flags),
	};
	__u64 start;

	while (text->p_type != PT_LOAD || !(text->p_flags & PF_X))
		text++;
	start = (__u64)first - first->p_vaddr + text->p_vaddr;
	layout.text_offset = text->p_offset;
	layout.runtime = (__s64)((__u64)&heap.interpreters - start);
	layout.code_type = (__s64)((__u64)&heap.code_type - start);
	if (fwrite(&layout, sizeof(layout), 1, stdout) != 1)
		err(1, "write");
}

static void set_text(struct text *text, const char *to)
{
	text->length = snprintf(text->data, sizeof(text->data), "%s", to);
	text->state = COMPACT_ASCII;
}

/* Another thread comes first in the list, and is one call further out. */
static void make_sound(void)
{
	static const char *const names[NR_FRAMES] = { "inner", "middle", "outer" };

	for (int i = 0; i < NR_FRAMES; i++) {
		set_text(&heap.names[i], names[i]);
		heap.codes[i] = (struct code){ &heap.code_type, &heap.names[i], &heap.file,
					       &heap.lines, .first_line = 1 + i };
		heap.frames[i] = (struct frame){
			.previous = i + 1 < NR_FRAMES ? &heap.frames[i + 1] : &heap.shim,
			.code = &heap.codes[i],
			.self = &heap,
		};
	}
	set_text(&heap.file, "fake.py");
	set_text(&heap.lines, "lines");
	heap.shim = (struct frame){ .owner = SHIM };
	heap.own = (struct thread){ NULL, pthread_self(), &heap.frames[0] };
	heap.other = (struct thread){ &heap.own, pthread_self() + (1 << 20), &heap.frames[1] };
	heap.interpreter = (struct interpreter){ NULL, &heap.other };
	__atomic_store_n(&heap.interpreters, &heap.interpreter, __ATOMIC_RELEASE);
}

/* As when a code object is freed, and the next one gets all of its addresses. */
static void reuse_code(void)
{
	memcpy(heap.names[0].data, "later\0\0", 8);
}

static void loop_frames(void)
{
	heap.frames[NR_FRAMES - 1].previous = &heap.frames[0];
}

static void loop_shims(void)
{
	heap.shim.previous = &heap.shim;
}

static void loop_threads(void)
{
	heap.own.frame = NULL;
	heap.own.next = &heap.other;
	heap.interpreter.next = &heap.interpreter;
}

static void point_at_kernel(void)
{
	heap.codes[1].name = (void *)0xffffffff81000000;
}

static void make_private(void)
{
	prctl(PR_SET_DUMPABLE, 0);
}

static void scramble(void)
{
	__u64 *words = (__u64 *)&heap;
	size_t count = sizeof(heap) / sizeof(*words);

	make_sound();
	for (long i = 1 + lrand48() % 4; i; i--) {
		const __u64 wild[] = { (__u64)&words[lrand48() % count],
				       (__u64)&heap + lrand48() % 65536,
				       (__u64)mrand48() << lrand48() % 40,
				       -1ULL << lrand48() % 64 };

		words[lrand48() % count] = wild[lrand48() % 4];
	}
}

static const struct state {
	const char *name;
	void (*enter)(void); /* again after each sleep */
} states[] = {
	{ "sound", NULL },
	{ "reused", reuse_code },
	{ "frame_loop", loop_frames },
	{ "shim_loop", loop_shims },
	{ "thread_loop", loop_threads },
	{ "kernel_name", point_at_kernel },
	{ "private", make_private },
	{ "scrambled", scramble },
};

static long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void stay(const char *name, long ms)
{
	const struct state *state = states;

	while (strcmp(state->name, name) != 0)
		if (++state == states + sizeof(states) / sizeof(*states))
			errx(2, "there is no state %s", name);
	make_sound();
	for (long end = now_us() + 1000 * ms; now_us() < end; usleep(1500)) {
		if (state->enter)
			state->enter();
		for (long pause = now_us() + 1500; now_us() < pause;)
			;
	}
	__atomic_store_n(&heap.interpreters, NULL, __ATOMIC_SEQ_CST);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "layout"))
		write_layout();
	srand48(getpid());
	for (int i = 1; i + 1 < argc; i += 2)
		stay(argv[i], strtol(argv[i + 1], NULL, 10));
	return 0;
}
