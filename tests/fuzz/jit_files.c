// SPDX-License-Identifier: GPL-2.0-only
/* Two versions of a file, with "||||" between them, are read as a map and as a jitdump. */
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/jit/names.h"
#include "symbols/jit/process.h"

#define LINE "1 1 f\n"

static void look_up(const struct jit_process *process, u64 address, u64 time)
{
	struct jit_place place = jit_process_find(process, address, time);
	struct jit_name name;

	if (!place.id)
		return;
	if (address < place.start || !*place.name)
		abort();
	jit_name_init(&name, place.name);
	if (place.file)
		jit_name_set_line(&name, place.file, place.line);
	jit_name_deinit(&name);
}

static void look_up_all(const struct jit_process *process, const struct jit_table *table)
{
	vec_for_each(code, &table->codes) {
		look_up(process, code->start, code->from);
		look_up(process, code->start + code->size - 1, 0);
	}
}

static void show(struct jit_process *process, int fd, const u8 *data, size_t size)
{
	if (ftruncate(fd, 0) || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	jit_process_refresh(process, 0, true);
	look_up_all(process, &process->map.table);
	look_up_all(process, &process->dump.table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jit_process *process = jit_process_create(0, false);
	const u8 *bars = size ? memmem(data, size, "||||", 4) : NULL;
	auto_close int fd = memfd_create("listing", 0);

	jit_process_set_dump(process, "/");
	process->map.file.path = xformat("/");
	process->map.file.input.fd = dup(fd);
	process->dump.file.input.fd = dup(fd);
	show(process, fd, (const u8 *)LINE, strlen(LINE));
	if (!jit_process_find(process, 1, 0).id)
		abort();
	show(process, fd, data, bars ? (size_t)(bars - data) : size);
	if (bars)
		show(process, fd, bars + 4, data + size - bars - 4);
	jit_process_put(process);
	return 0;
}
