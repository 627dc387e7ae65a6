// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/python/clues.h"
#include "symbols/elf.h"
#include "symbols/python/liveness.h"
#include "symbols/unwind.h"

#define MAX_NATIVE_FRAMES 4096
#define MAX_SLOTS 96
#define MAX_LOOP_BYTES (1 << 20) /* of one part */

/* A bit for each register that a call preserves. */
#define CALLEE_SAVED (ARCH_REG_LINK ? 0x3ffULL << 19 : 1ULL << 3 | 1ULL << 6 | 0xfULL << 12)

/* A file's unwind tables alone. */
struct tables {
	Elf *elf;
	struct binary *binary;	   /* NULL if it cannot be read */
	struct liveness *liveness; /* for an interpreter */
	bool used;
};

struct search {
	struct unwind_visitor visitor;
	struct clue_finder *finder;
	const struct clue_request *request;
	struct clues *clues;
	size_t most; /* loops */
	const struct mapping *latest;
	struct tables *tables; /* of that one */
};

static void read_loop(struct tables *tables, int fd, const struct python_interpreter *interpreter)
{
	struct python_loop *loop = &tables->binary->python_loop;
	byte_vec code = {};

	*loop = interpreter->loop;
	python_loop_complete(loop, &tables->binary->cfi);
	for (u32 i = 0; i < loop->count && loop->parts[i].size <= MAX_LOOP_BYTES; i++) {
		size_t size = loop->parts[i].size;
		off_t offset = (off_t)binary_offset(tables->binary, loop->parts[i].start);

		if (pread(fd, vec_reserve(&code, size) + code.count, size, offset) != (ssize_t)size)
			break;
		code.count += size;
	}
	tables->liveness = liveness_create(loop, code);
}

static struct tables *tables_create(const struct clue_request *request,
				    const struct mapping *mapping)
{
	struct tables *tables = xnew(struct tables);
	auto_close int fd = -1;

	if (mapping->file->kind == FILE_VDSO) {
		tables->elf = mapped_file_open_vdso(mapping->file);
	} else if (mapping->file->kind == FILE_ON_DISK) {
		fd = python_files_open(request->sample->pid, mapping);
		tables->elf = fd < 0 ? NULL : elf_open(fd);
	}
	if (!tables->elf)
		return tables;
	tables->binary = binary_create_bare(tables->elf);
	if (mapping->file == request->file)
		read_loop(tables, fd, request->interpreter);
	return tables;
}

static void tables_destroy(struct tables *tables)
{
	liveness_destroy(tables->liveness);
	binary_destroy(tables->binary);
	elf_end(tables->elf);
	free(tables);
}

static void keep_problem(struct clue_finder *finder, const struct tables *tables)
{
	const struct error *error = tables->liveness ? liveness_error(tables->liveness) : NULL;

	if (error && !finder->problem)
		finder->problem = xformat("%s", error->message);
}

static struct binary *binary_of(struct unwind_visitor *visitor, const struct mapping *mapping)
{
	struct search *search = container_of(visitor, struct search, visitor);
	struct map *all = &search->finder->tables;

	if (mapping == search->latest)
		return search->tables->binary;
	search->latest = mapping;
	search->tables = map_get_pointer(all, mapping->file->serial);
	if (!search->tables) {
		search->tables = tables_create(search->request, mapping);
		map_set_pointer(all, mapping->file->serial, search->tables);
		keep_problem(search->finder, search->tables);
	}
	search->tables->used = true;
	return search->tables->binary;
}

/* Only what could point to an object or an instruction is kept. */
static void add_word(struct clues *clues, u64 word)
{
	if (word >= 4096 && !(word >> 56) && word % 2 == 0)
		*vec_push(&clues->words) = word;
}

static void add_live(struct clues *clues, const struct machine *machine,
		     const struct live_places *live)
{
	for (const struct live_place *place = live->at; place < live->at + live->count; place++) {
		u64 word = machine->regs[place->reg];

		if (!place->in_memory || machine_read(machine, word + place->offset, &word))
			add_word(clues, word);
	}
}

static void add_slots(struct clues *clues, const struct machine *machine,
		      const struct unwind_rule *rule)
{
	u64 at = machine->regs[ARCH_REG_SP], end, word;

	if (!rule || rule->frame_address.base >= ARCH_NR_REGS)
		return;
	end = machine->regs[rule->frame_address.base] + rule->frame_address.offset;
	/* The registers that it pushed are its caller's. */
	end = MIN(end - (ARCH_REG_LINK ? 0 : rule->pushed_bytes), at + MAX_SLOTS * sizeof(u64));
	for (; at < end && machine_read(machine, at, &word); at += sizeof(u64))
		add_word(clues, word);
}

static bool visit(struct unwind_visitor *visitor, const struct mapping *mapping, u64 address,
		  const struct machine *machine, bool exact)
{
	struct search *search = container_of(visitor, struct search, visitor);
	struct binary *binary = binary_of(visitor, mapping);
	struct clues *clues = search->clues;
	struct loop_clues loop = { .first = clues->words.count };
	const struct live_places *live;

	if (!search->tables->liveness || mapping->file != search->request->file)
		return true;
	address = binary_address(binary, mapping_offset(mapping, address));
	if (!python_loop_holds(&binary->python_loop, address))
		return true;
	live = liveness_at(search->tables->liveness, address + !exact);
	loop.dispatches = live->dispatches;
	add_live(clues, machine, live);
	loop.nr_live = clues->words.count - loop.first;
	for (int reg = 0; reg < ARCH_REG_PC; reg++)
		if (CALLEE_SAVED >> reg & 1 || (exact && !ARCH_REG_LINK))
			add_word(clues, machine->regs[reg]);
	loop.nr_fresh = clues->words.count - loop.first;
	add_slots(clues, machine, cfi_rule(&binary->cfi, address));
	loop.count = clues->words.count - loop.first;
	*vec_push(&clues->loops) = loop;
	return clues->loops.count < search->most;
}

bool clues_find(struct clue_finder *finder, const struct clue_request *request, struct clues *clues)
{
	struct search search = {
		{ binary_of, visit },
		finder,
		request,
		clues,
		.most = clues->loops.count + request->max_loops,
	};
	const u64 *regs = sample_regs(request->sample);

	return unwind_visit(request->space, regs, regs + ARCH_NR_REGS, request->sample->stack_bytes,
			    MAX_NATIVE_FRAMES, &search.visitor);
}

void clue_finder_sweep(struct clue_finder *finder)
{
	struct map kept = {};

	map_for_each(slot, &finder->tables) {
		struct tables *tables = map_slot_pointer(slot);

		if (tables->used && tables->binary) {
			tables->used = false;
			map_set(&kept, slot->key, slot->value);
		} else {
			tables_destroy(tables);
		}
	}
	map_deinit(&finder->tables);
	finder->tables = kept;
}

void clue_finder_deinit(struct clue_finder *finder)
{
	map_for_each(slot, &finder->tables)
		tables_destroy(map_slot_pointer(slot));
	map_deinit(&finder->tables);
	free(finder->problem);
}
