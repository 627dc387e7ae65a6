// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/java_frames.h"
#include "symbols/jvm/jvm.h"

/* What the walk found in one frame of generated code. */
struct walked {
	u64 address;
	bool exact;
	struct jvm_scope interpreted;
};

struct java_frames {
	struct jvm *jvm;
	VEC(struct walked) walk; /* innermost first */
	/* What has been written. */
	struct map symbols;	/* by the string of the name, twice, plus whether it is inlined */
	struct map compiled;	/* runs, by a blob's serial number and an offset */
	struct map interpreted; /* frames, by a method's serial number and an index */
};

bool java_frames_step(struct java_frames *java, struct machine *machine, bool exact, u64 time)
{
	struct walked *frame = vec_push(&java->walk);

	*frame = (struct walked){ .address = machine->regs[ARCH_REG_PC] - !exact, .exact = exact };
	return jvm_unwind(java->jvm, machine, exact, time, &frame->interpreted);
}

struct java_frames *java_frames_create(u32 pid, const struct space *space)
{
	struct jvm *jvm = space ? jvm_create(pid, space) : NULL;
	struct java_frames *java = jvm ? xnew(struct java_frames) : NULL;

	if (java)
		java->jvm = jvm;
	return java;
}

void java_frames_forget_written(struct java_frames *java)
{
	map_deinit(&java->symbols);
	map_deinit(&java->compiled);
	map_deinit(&java->interpreted);
}

void java_frames_destroy(struct java_frames *java)
{
	if (!java)
		return;
	java_frames_forget_written(java);
	jvm_destroy(java->jvm);
	vec_deinit(&java->walk);
	free(java);
}

void java_frames_begin_walk(struct java_frames *java)
{
	java->walk.count = 0;
}

/* Where frames are written. */
struct output {
	struct java_frames *java;
	struct writer *writer;
	u32 dso;
	u64 time;
};

static u32 symbol_for(const struct output *out, const char *name, bool inlined)
{
	struct symbol symbol = { .dso = out->dso, .name = writer_string(out->writer, name) };
	u64 key = 2ULL * symbol.name + inlined;

	if (!map_get(&out->java->symbols, key))
		map_set(&out->java->symbols, key, writer_symbol(out->writer, &symbol));
	return map_get(&out->java->symbols, key);
}

static const struct jvm_method *method_at(const struct output *out, u64 address)
{
	struct jvm *jvm = out->java->jvm;

	return jvm_methods_find(&jvm->methods, &jvm->layout, address, out->time);
}

/* @index is NULL if the place in the method is not known. */
static u32 write_method(const struct output *out, const struct jvm_method *method, const u32 *index,
			bool inlined)
{
	const struct jvm *jvm = out->java->jvm;
	struct frame frame = {
		.symbol = symbol_for(out, interner_get(&jvm->methods.texts, method->name), inlined),
		.line = index ? jvm_method_line(method, &jvm->layout, *index) : 0,
		.flags = inlined ? FRAME_INLINED : 0,
	};

	if (frame.line)
		frame.file =
			writer_string(out->writer, interner_get(&jvm->methods.texts, method->file));
	return writer_frame(out->writer, &frame);
}

static struct frame_run interpreted_run(const struct output *out, struct jvm_scope scope)
{
	const struct jvm_method *method = method_at(out, scope.method);
	struct map *written = &out->java->interpreted;
	u64 key;

	if (!method)
		return (struct frame_run){};
	key = (u64)method->serial << 32 | scope.index;
	if (!map_get(written, key))
		map_set(written, key, write_method(out, method, &scope.index, false));
	return (struct frame_run){ map_get(written, key), 1 };
}

/* Between the points that it has described, the code may be any inlined method's. */
static struct frame_run write_compiled(const struct output *out, const struct jvm_blob *blob,
				       u64 address, bool described)
{
	const struct jvm_method *methods[JVM_MAX_INLINED], *own = method_at(out, blob->method);
	struct jvm_scope scopes[JVM_MAX_INLINED];
	size_t count = 0;
	u32 last = 0;

	if (!own)
		return (struct frame_run){};
	if (described && address >= blob->frame_complete)
		count = jvm_blob_scopes(blob, &out->java->jvm->layout, address, scopes);
	for (size_t i = 0; i < count; i++) {
		methods[i] = method_at(out, scopes[i].method);
		count = methods[i] ? count : 0;
	}
	if (!count)
		return (struct frame_run){ write_method(out, own, NULL, false), 1 };
	for (size_t i = count; i--;)
		last = write_method(out, methods[i], &scopes[i].index, i + 1 < count);
	return (struct frame_run){ last + 1 - count, count };
}

static struct frame_run blob_run(const struct output *out, const struct jvm_blob *blob, u64 address,
				 bool is_call)
{
	bool described = blob->method && (is_call || out->java->jvm->describes_all_code);
	u64 key = (u64)blob->serial << 32 | (described ? address - blob->start + 1 : 0);
	u64 known = map_get(&out->java->compiled, key);
	struct frame_run run = { known >> 32, (u32)known };

	if (known)
		return run;
	if (blob->method) {
		run = write_compiled(out, blob, address, described);
	} else {
		run.first = writer_frame(
			out->writer,
			&(struct frame){ .symbol = symbol_for(out, blob->name, false) });
		run.count = 1;
	}
	map_set(&out->java->compiled, key, (u64)run.first << 32 | run.count);
	return run;
}

struct frame_run java_frames_at(struct java_frames *java, struct writer *writer, u32 dso,
				u64 address, u64 time)
{
	const struct jvm_blob *blob =
		jvm_code_cache_find(&java->jvm->code, &java->jvm->layout, address, time);
	struct output out = { java, writer, dso, time };
	struct walked frame = { .exact = true };

	if (java->walk.count && java->walk.at[java->walk.count - 1].address == address)
		frame = java->walk.at[--java->walk.count];
	if (frame.interpreted.method)
		return interpreted_run(&out, frame.interpreted);
	return blob ? blob_run(&out, blob, address, !frame.exact) : (struct frame_run){};
}
