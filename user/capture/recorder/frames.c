// SPDX-License-Identifier: GPL-2.0-only
#include <malloc.h>

#include "capture/recorder/frames.h"
#include "capture/recorder/jit_frames.h"

/* The keys of frames->modules. A file's is its serial number. */
#define KERNEL_MODULE(owner) (1ULL << 32 | (owner))
#define HIDDEN_KERNEL KERNEL_MODULE(~0U)
/* An inlined function has no address of its own, so its key in module->symbols is its name. */
#define INLINED(name) (~0ULL - (name))

/* What has been written of one DSO. */
struct module {
	u32 dso;
	struct map symbols;	  /* by address */
	struct map sites;	  /* by address, or for a file by offset */
	struct mapped_file *file; /* it holds no reference */
};

void frames_init(struct frames *frames, struct writer *writer, const struct kernel_source *past)
{
	*frames = (struct frames){ .writer = writer, .kernel.past = past };
}

static void module_destroy(struct module *module)
{
	map_deinit(&module->symbols);
	map_deinit(&module->sites);
	free(module);
}

static void forget_written(struct frames *frames)
{
	map_for_each(slot, &frames->modules)
		module_destroy(map_slot_pointer(slot));
	map_deinit(&frames->modules);
	frames->latest_serial = 0;
	map_deinit(&frames->markers);
	map_deinit(&frames->kernel_sites);
	map_deinit(&frames->kernel_marks);
}

void frames_forget_unused(struct frames *frames, u64 since)
{
	u64_vec keys = {};

	map_for_each(slot, &frames->modules) {
		struct module *module = map_slot_pointer(slot);

		if (!module->file || !mapped_file_unload(module->file, since))
			continue;
		module_destroy(module);
		*vec_push(&keys) = slot->key;
	}
	vec_for_each(key, &keys)
		map_set(&frames->modules, *key, 0);
	frames->latest_serial = 0;
	if (keys.count)
		malloc_trim(0);
	vec_deinit(&keys);
}

void frames_rotate(struct frames *frames, struct writer *writer)
{
	jit_frames_rotate(frames->jit, writer);
	frames_forget_unused(frames, ~0ULL);
	forget_written(frames);
	frames->writer = writer;
}

void frames_deinit(struct frames *frames)
{
	forget_written(frames);
	kernel_names_deinit(&frames->kernel);
	interner_deinit(&frames->kernel_owners);
	vec_deinit(&frames->places);
}

static struct module *module_for(struct frames *frames, u64 key, const char *path,
				 const char *build_id, u32 flags)
{
	struct module *module = map_get_pointer(&frames->modules, key);
	struct dso dso = { .flags = flags };

	if (module)
		return module;
	dso.path = writer_string(frames->writer, path);
	dso.build_id = writer_string(frames->writer, build_id);
	module = xnew(struct module);
	module->dso = writer_dso(frames->writer, &dso);
	map_set_pointer(&frames->modules, key, module);
	return module;
}

static u32 symbol_for(struct frames *frames, struct module *module, u64 key, const char *name,
		      u64 address)
{
	u32 id = map_get(&module->symbols, key);

	if (!id) {
		struct symbol symbol = { module->dso, writer_string(frames->writer, name ?: ""),
					 address };

		id = writer_symbol(frames->writer, &symbol);
		map_set(&module->symbols, key, id);
	}
	return id;
}

static inline struct frame_run known_run(const struct map *sites, u64 key)
{
	union code_site site = { map_get(sites, key) };

	return (struct frame_run){ site.first, site.count };
}

static struct frame_run remember_run(struct map *sites, u64 key, struct frame_run run)
{
	struct map_slot *slot = sites->count ? map_probe(sites, key) : NULL;
	union code_site site = { slot ? slot->value : 0 };

	site.first = run.first;
	site.count = run.count;
	if (slot && slot->value)
		slot->value = site.word;
	else
		map_set(sites, key, site.word);
	return run;
}

static struct frame_run single_run(struct frames *frames, u32 symbol, u32 offset)
{
	return (struct frame_run){
		writer_frame(frames->writer, &(struct frame){ .symbol = symbol, .offset = offset }),
		1
	};
}

static struct frame_run plain_run(struct frames *frames, struct module *module, u64 address)
{
	struct frame_run run = known_run(&module->sites, address);
	u32 symbol;

	if (run.count)
		return run;
	symbol = symbol_for(frames, module, address, NULL, address);
	return remember_run(&module->sites, address, single_run(frames, symbol, 0));
}

/* The name is only looked up for a function that is new. */
static u32 function_symbol(struct frames *frames, struct module *module, struct binary *binary,
			   const struct function *function, u64 start)
{
	return map_get(&module->symbols, start) ?:
		       symbol_for(frames, module, start, binary_name(binary, function), start);
}

static struct frame_run binary_run(struct frames *frames, struct module *module,
				   struct binary *binary, u64 offset)
{
	u64 address = binary_address(binary, offset);
	const struct function *function = binary_extent(binary, address);
	u64 start = function ? function->start : address;
	u32 last = 0;

	binary_places(binary, address, &frames->places);
	vec_for_each(place, &frames->places) {
		struct frame frame = { .line = place->line };

		if (place->file)
			frame.file = writer_string(frames->writer, place->file);
		if (place->function) {
			frame.symbol =
				symbol_for(frames, module,
					   INLINED(writer_string(frames->writer, place->function)),
					   place->function, 0);
			frame.offset = address;
			frame.flags = FRAME_INLINED;
		} else {
			frame.symbol = function_symbol(frames, module, binary, function, start);
			frame.offset = address - start;
		}
		last = writer_frame(frames->writer, &frame);
	}
	return remember_run(
		&module->sites, offset,
		(struct frame_run){ last + 1 - frames->places.count, frames->places.count });
}

static struct frame_run marker_in(struct frames *frames, u32 dso, const char *name)
{
	u32 id = map_get(&frames->markers, (size_t)name);

	if (!id) {
		struct symbol symbol = { .dso = dso, .name = writer_string(frames->writer, name) };

		id = writer_frame(
			frames->writer,
			&(struct frame){ .symbol = writer_symbol(frames->writer, &symbol) });
		map_set(&frames->markers, (size_t)name, id);
	}
	return (struct frame_run){ id, 1 };
}

struct frame_run frames_marker(struct frames *frames, const char *name)
{
	return marker_in(frames, 0, name);
}

u32 frames_kernel_class(struct frames *frames, u64 address, u32 (*classify)(const char *name))
{
	u64 mark = map_get(&frames->kernel_marks, address);
	struct kernel_function function;

	if (!mark) {
		kernel_names_find(&frames->kernel, address, &function);
		mark = 1ULL + (function.name ? classify(function.name) : 0);
		map_set(&frames->kernel_marks, address, mark);
	}
	return mark - 1;
}

/* All that is known of an address is the module or the BPF program that it lay in. */
static struct frame_run range_run(struct frames *frames, const struct kernel_range *range)
{
	struct module *module = module_for(
		frames, KERNEL_MODULE(interner_add_text(&frames->kernel_owners, range->owner)),
		range->owner, "", DSO_KERNEL | (range->name ? 0 : DSO_UNREADABLE));

	return marker_in(frames, module->dso, range->name ?: range->owner);
}

struct frame_run frames_in_kernel(struct frames *frames, u64 address)
{
	struct frame_run run = known_run(&frames->kernel_sites, address);
	const struct kernel_range *range;
	struct kernel_function function;
	struct module *module;
	u32 symbol;

	if (run.count)
		return run;
	if (address)
		frames->kernel_hidden = !kernel_names_find(&frames->kernel, address, &function);
	range = kernel_range_at(frames->kernel.past, address);
	if (address && range && (range->name || !function.name))
		return range_run(frames, range);
	if (!address || frames->kernel_hidden) {
		module = module_for(frames, HIDDEN_KERNEL, "[kernel]", "",
				    DSO_KERNEL | DSO_UNREADABLE);
		return marker_in(frames, module->dso, "[kernel]");
	}
	module = module_for(
		frames, KERNEL_MODULE(interner_add_text(&frames->kernel_owners, function.owner)),
		function.owner, "", DSO_KERNEL);
	symbol = symbol_for(frames, module, function.start, function.name, function.start);
	return remember_run(&frames->kernel_sites, address,
			    single_run(frames, symbol, address - function.start));
}

static u32 flags_of(const struct binary *binary)
{
	if (!binary)
		return DSO_UNREADABLE;
	return (binary->stripped ? DSO_STRIPPED : 0) |
	       (binary->python_loop.count ? DSO_INTERPRETER : 0);
}

static struct module *module_of_file(struct frames *frames, u32 pid, const struct mapping *mapping)
{
	struct mapped_file *file = mapping->file;
	struct binary *binary;

	if (frames->latest_serial == file->serial)
		return frames->latest_module;
	binary = mapping_binary(mapping, pid);
	frames->latest_serial = file->serial;
	frames->latest_module =
		module_for(frames, file->serial, file->path, file->build_id, flags_of(binary));
	frames->latest_module->file = file;
	return frames->latest_module;
}

struct map *frames_sites(struct frames *frames, u32 pid, const struct mapping *mapping)
{
	return &module_of_file(frames, pid, mapping)->sites;
}

void frames_prefetch(const struct frames *frames, const struct space *space, u64 address)
{
	const struct mapping *mapping = space_find(space, address);
	const struct module *module =
		mapping ? map_get_pointer(&frames->modules, mapping->file->serial) : NULL;

	if (module && module->sites.count)
		__builtin_prefetch(&module->sites.slots[map_mix(mapping_offset(mapping, address)) &
							(module->sites.capacity - 1)]);
}

struct frame_run frames_in_process(struct frames *frames, u32 pid, const struct mapping *mapping,
				   u64 address, u64 time)
{
	struct binary *binary;
	struct module *module;
	struct frame_run run;

	if (!mapping)
		return frames_marker(frames, "[unknown]");
	if (mapping->file->kind == FILE_ANONYMOUS && !strcmp(mapping->file->path, STEPPING_PAGE)) {
		module = module_for(frames, mapping->file->serial, STEPPING_PAGE, "", 0);
		return marker_in(frames, module->dso, STEPPING_PAGE);
	}
	if (mapping->file->kind == FILE_ANONYMOUS)
		return jit_frames_at(frames->jit, pid, address, time);
	module = module_of_file(frames, pid, mapping);
	address = mapping_offset(mapping, address);
	run = known_run(&module->sites, address);
	if (run.count)
		return run;
	binary = mapping_binary(mapping, pid);
	return binary && binary_address(binary, address) ?
		       binary_run(frames, module, binary, address) :
		       plain_run(frames, module, address);
}
