// SPDX-License-Identifier: GPL-2.0-only
/* Any bytes may be mapped as code, and lie beside the program as its package of split DWARF. */
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/embedded.h"
#include "symbols/lookup.h"
#include "symbols/plain_step.h"
#include "util/demangle.h"
#include "util/file.h"

#define ADDRESSES_TRIED 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
const char *__lsan_default_suppressions(void);

/* libelf forgets the sections that it has read if libdw then asks it for the whole file. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libelf.so";
}

static void ask_about(struct binary *binary, u64 address)
{
	source_place_vec places = {};

	free(demangle(binary_function(binary, address, &(u64){ 0 }) ?: ""));
	binary_places(binary, address, &places);
	if (!places.count || places.at->function)
		abort();
	vec_for_each(place, &places) {
		free(demangle(place->function ?: ""));
		free(xformat("%s", place->file ?: ""));
	}
	go_table_frame(&binary->go, address);
	plain_step_at(&binary->cfi, address);
	vec_deinit(&places);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_close int fd = memfd_create("binary", 0);
	auto_free char *self = xformat("/proc/%d/fd/%d", getpid(), fd);
	named_function_vec functions = {};
	struct binary *binary;
	Elf *elf;

	unlink("prog.dwp");
	if (file_write_all(fd, data, size) || symlink(self, "prog.dwp"))
		abort();
	close_indirect(&(int){ embedded_extract(fd, embedded_find(fd, size & -4096)) });
	elf = elf_open(fd);
	binary = elf ? binary_create(elf, fd, false, "prog", 0) : NULL;
	if (!binary)
		return 0;
	binary_list_functions(binary, &functions);
	for (size_t i = 0; i < MIN(functions.count, ADDRESSES_TRIED); i++)
		for (u64 part = 0; part < 4; part++)
			ask_about(binary, functions.at[i].start + functions.at[i].size * part / 4);
	vec_deinit(&functions);
	binary_destroy(binary);
	return 0;
}
