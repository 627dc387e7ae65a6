// SPDX-License-Identifier: GPL-2.0-only
#include "capture/stacks.h"

#define KERNEL_MODULE(owner) (1ULL << 32 | (owner))

/* What has been written of one DSO. */
struct module {
	u32 dso;
	struct map symbols; /* by address */
	struct map frames;
};

void stacks_init(struct stacks *stacks, struct writer *writer, const struct kernel_source *past)
{
	*stacks = (struct stacks){ .writer = writer, .past = past };
}

void stacks_deinit(struct stacks *stacks)
{
	map_for_each(slot, &stacks->modules) {
		struct module *module = map_slot_pointer(slot);

		map_deinit(&module->symbols);
		map_deinit(&module->frames);
		free(module);
	}
	map_deinit(&stacks->modules);
	map_deinit(&stacks->markers);
	kernel_symbols_deinit(&stacks->kernel);
	vec_deinit(&stacks->frames);
}

static struct module *module_for(struct stacks *stacks, u64 key, const char *path,
				 const char *build_id, u32 flags)
{
	struct module *module = map_get_pointer(&stacks->modules, key);
	struct dso dso = { .flags = flags };

	if (module)
		return module;
	dso.path = writer_string(stacks->writer, path);
	dso.build_id = writer_string(stacks->writer, build_id);
	module = xnew(struct module);
	module->dso = writer_dso(stacks->writer, &dso);
	map_set_pointer(&stacks->modules, key, module);
	return module;
}

static u32 frame_in(struct stacks *stacks, struct module *module,
		    const struct function_table *table, u64 address)
{
	u32 id = map_get(&module->frames, address);
	const struct function *function;
	struct frame frame = {};
	u64 start;

	if (id)
		return id;
	function = table ? function_table_find(table, address) : NULL;
	start = function ? function->start : address;
	frame.offset = address - start;
	frame.symbol = map_get(&module->symbols, start);
	if (!frame.symbol) {
		u32 name = function ?
				   writer_string(stacks->writer, function_name(table, function)) :
				   0;

		frame.symbol =
			writer_symbol(stacks->writer, &(struct symbol){ module->dso, name, start });
		map_set(&module->symbols, start, frame.symbol);
	}
	id = writer_frame(stacks->writer, &frame);
	map_set(&module->frames, address, id);
	return id;
}

/* A frame that stands for something other than code. @name is a literal. */
static u32 marker_in(struct stacks *stacks, u32 dso, const char *name)
{
	u32 id = map_get(&stacks->markers, (size_t)name);

	if (!id) {
		struct symbol symbol = { .dso = dso, .name = writer_string(stacks->writer, name) };

		id = writer_frame(
			stacks->writer,
			&(struct frame){ .symbol = writer_symbol(stacks->writer, &symbol) });
		map_set(&stacks->markers, (size_t)name, id);
	}
	return id;
}

/* Stands for all of a kernel that we were not allowed to sample. */
static u32 hidden_kernel_frame(struct stacks *stacks)
{
	return marker_in(
		stacks,
		module_for(stacks, KERNEL_MODULE(~0U), "[kernel]", "", DSO_KERNEL | DSO_UNREADABLE)
			->dso,
		"[kernel]");
}

static void add_kernel_frame(struct stacks *stacks, u64 address)
{
	struct kernel_symbols *kernel = &stacks->kernel;
	const struct function *function;
	struct module *module;
	u32 owner;

	if (!address) {
		*vec_push(&stacks->frames) = hidden_kernel_frame(stacks);
		return;
	}
	if (!stacks->kernel_loaded)
		kernel_symbols_init(kernel, stacks->past);
	stacks->kernel_loaded = true;
	function = function_table_find(&kernel->table, address);
	owner = function ? function->owner : 0;
	module = module_for(stacks, KERNEL_MODULE(owner), interner_get(&kernel->owners, owner), "",
			    DSO_KERNEL | (kernel->table.functions.count ? 0 : DSO_UNREADABLE));
	*vec_push(&stacks->frames) = frame_in(stacks, module, &kernel->table, address);
}

static void add_user_frame(struct stacks *stacks, const struct space *space, u64 address)
{
	const struct mapping *mapping = space_find(space, address);
	struct mapped_file *file;
	struct binary *binary;
	struct module *module;

	if (!mapping) {
		*vec_push(&stacks->frames) = marker_in(stacks, 0, "[unknown]");
		return;
	}
	file = mapping->file;
	binary = mapped_file_binary(file);
	module = module_for(stacks, file->serial, file->path, file->build_id,
			    !binary	     ? DSO_UNREADABLE :
			    binary->stripped ? DSO_STRIPPED :
					       0);
	address += mapping->offset - mapping->start;
	*vec_push(&stacks->frames) = frame_in(stacks, module, binary ? &binary->functions : NULL,
					      binary ? binary_address(binary, address) : address);
}

/* A return address is just past its call, which may be in the next function. */
u32 stacks_intern(struct stacks *stacks, const struct wplat_record_sample *sample,
		  const struct space *space)
{
	const u64 *kernel =
		(const u64 *)((const struct wplat_stamp *)(sample + 1) + sample->nr_stamps);
	const u64 *user = kernel + sample->nr_kernel;

	stacks->frames.count = 0;
	for (u32 i = 0; i < sample->nr_kernel; i++)
		add_kernel_frame(stacks, kernel[i] - !!i);
	if (sample->header.flags & WPLAT_SAMPLE_KERNEL_CUT)
		*vec_push(&stacks->frames) = marker_in(stacks, 0, "[cut]");
	for (u32 i = 0; i < sample->nr_user; i++)
		add_user_frame(stacks, space, user[i] - !!i);
	if (sample->header.flags & WPLAT_SAMPLE_USER_CUT)
		*vec_push(&stacks->frames) = marker_in(stacks, 0, "[cut]");
	return writer_stack(stacks->writer, stacks->frames.at, stacks->frames.count);
}
