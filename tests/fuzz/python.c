// SPDX-License-Identifier: GPL-2.0-only
/*
 * An input is a Python's memory, its evaluation loop's code and its file, all at once. Its first byte
 * chooses the version, and its first words stand for what a sample's native frames held.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#include "capture/python/process.h"
#include "capture/recorder/python_frames.h"
#include "symbols/python/layouts.h"
#include "symbols/python/liveness.h"
#include "util/file.h"

#define BASE 0x10000
#define CODE_TYPE 0xc0de0
#define NR_CLUES 8
#define NR_ROUNDS 6

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct cursor memory;
static u64 nr_named;

static int fetch(struct heap *heap, u64 page, u8 *to)
{
	struct cursor rest = memory;

	cursor_take(&rest, page - BASE);
	if (!rest.left)
		return EFAULT;
	memcpy(memset(to, 0, HEAP_PAGE_BYTES), rest.at, MIN(rest.left, HEAP_PAGE_BYTES));
	return 0;
}

static void ask(struct python_process *process, bool asleep)
{
	struct cursor words = memory;

	cursor_u64(&words);
	for (int i = 0; i < NR_CLUES; i++)
		*vec_push(&process->clues.words) = cursor_u64(&words);
	for (u32 first = 0; first < 2; first++)
		*vec_push(&process->clues.loops) =
			(struct loop_clues){ first, 3, 5, NR_CLUES - first, true };
	*vec_push(&process->queries) =
		(struct python_query){ .tid = 1, .asleep = asleep, .nr_loops = 2, .whole = true };
}

static void read_memory(struct wplat_python layout, u8 *bytes)
{
	auto_close int fd = open("/dev/null", O_WRONLY);
	struct writer *writer = writer_create(fd);
	struct python_frames frames = {};
	struct python_process *process;

	layout.runtime = BASE + 128;
	layout.code_type = CODE_TYPE;
	layout.runtime_interpreters = 0;
	layout.interpreter_threads = 8;
	layout.thread_frame = 24;
	process = python_process_create(0, &layout, 0, true);
	process->heap.fetch = fetch;
	for (int round = 0; round < NR_ROUNDS; round++) {
		ask(process, round == 1);
		python_process_answer(process);
		batch_for_each(record, &process->codes.records)
			python_frames_take_code(&frames, writer, (const void *)record);
		vec_for_each(frame, &process->frames) {
			python_frames_get(&frames, writer, frame);
			nr_named += !!frame->code;
		}
		python_process_end_round(process);
		/* The program goes on running. */
		bytes[(bytes[2] | bytes[3] << 8) % memory.left] += bytes[4];
	}
	python_process_destroy(process);
	python_frames_deinit(&frames);
	writer_destroy(writer);
}

static void read_loop(const u8 *data, size_t size)
{
	struct python_loop loop = {};
	struct liveness *liveness;
	byte_vec code = {};

	bytes_append(&code, data, size);
	python_loop_add(&loop, PYTHON_LOOP_NAME, BASE, size + data[1]);
	liveness = liveness_create(&loop, code);
	liveness_at(liveness, BASE + data[1]);
	liveness_destroy(liveness);
}

static void read_file(const u8 *data, size_t size)
{
	auto_close int fd = memfd_create("interpreter", 0);
	struct python_interpreter found;

	if (file_write_all(fd, data, size))
		abort();
	if (python_interpreter_read(fd, &found) > PYTHON_SUPPORTED)
		free(python_interpreter_note(&found, "input"));
}

/* So that the test can tell that its seeds lead somewhere. */
__attribute__((destructor)) static void report(void)
{
	fprintf(stderr, "named %llu frames\n", nr_named);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free u8 *bytes = NULL;
	const struct wplat_python *layout = size >= 8 ? python_layout(data[0]) : NULL;

	if (layout) {
		bytes = memcpy(xcalloc_array(size, 1), data, size);
		memory = cursor_over(bytes, size);
		read_memory(*layout, bytes);
		read_loop(data, size);
	} else {
		read_file(data, size);
	}
	return 0;
}
