// SPDX-License-Identifier: GPL-2.0-only
/*
 * The memory of a made-up JVM, with a compiled method that an interpreted one has called, is damaged
 * and then read. Each three bytes of the input are an offset in it, and what to add to that byte.
 */
#include <stdint.h>
#include <unistd.h>

#include "symbols/jvm/jvm.h"

#define SEGMENT_SHIFT 8
#define CODE_OFFSET 128
#define MAX_FRAMES 16

struct block {
	u64 used;
	struct blob {
		const char *name;
		u64 size, frame_words, frame_complete, code_offset, id;
		const void *method;
		u64 points, points_end, scopes, methods;
	} blob;
	u64 points[2];
	u8 scopes[8];
	const void *methods[1];
	u8 code[(1 << SEGMENT_SHIFT) - CODE_OFFSET];
};

struct symbol {
	u64 length;
	char text[16];
};

static struct memory {
	struct block blocks[2];
	u8 segment_map[8];
	struct {
		const void *body;
	} method;
	struct body {
		const void *pool;
		u64 name, code_size, words, flags;
		u8 code[8], lines[8];
	} body;
	struct pool {
		const void *holder;
		u64 length, source;
		const void *entries[2];
	} pool;
	const void *class_name;
	struct symbol names[2];
	char kinds[2][16];
	u64 stack[16];
	u64 regs[ARCH_NR_REGS];
} memory;

#define IN_BLOB(member) (offsetof(struct block, member) - offsetof(struct block, blob))

static const u64 offsets[NR_JVM_FIELDS] = {
	[JVM_SIZEOF_BLOCK] = offsetof(struct block, blob),
	[JVM_BLOB_SIZE] = offsetof(struct blob, size),
	[JVM_BLOB_FRAME_WORDS] = offsetof(struct blob, frame_words),
	[JVM_BLOB_FRAME_COMPLETE] = offsetof(struct blob, frame_complete),
	[JVM_NMETHOD_METHOD] = offsetof(struct blob, method),
	[JVM_NMETHOD_ID] = offsetof(struct blob, id),
	[JVM_BODY_NAME] = offsetof(struct body, name),
	[JVM_BODY_CODE_SIZE] = offsetof(struct body, code_size),
	[JVM_BODY_WORDS] = offsetof(struct body, words),
	[JVM_SIZEOF_BODY] = offsetof(struct body, code),
	[JVM_POOL_LENGTH] = offsetof(struct pool, length),
	[JVM_SIZEOF_POOL] = offsetof(struct pool, entries),
	[JVM_SYMBOL_TEXT] = offsetof(struct symbol, text),
	[JVM_BLOB_CODE_OFFSET] = offsetof(struct blob, code_offset),
	[JVM_NMETHOD_METADATA_OFFSET] = offsetof(struct blob, methods),
	[JVM_NMETHOD_SCOPES_OFFSET] = offsetof(struct blob, scopes),
	[JVM_NMETHOD_POINTS_OFFSET] = offsetof(struct blob, points),
	[JVM_NMETHOD_DEPENDENCIES_OFFSET] = offsetof(struct blob, points_end),
	[JVM_POINT_SCOPE] = sizeof(u64),
	[JVM_SIZEOF_POINT] = 2 * sizeof(u64),
	[JVM_BODY_FLAGS] = offsetof(struct body, flags),
	[JVM_POOL_SOURCE] = offsetof(struct pool, source),
};

static void invent_memory(void)
{
	struct memory *m = &memory;
	struct blob blob = { m->kinds[0],
			     sizeof(struct block) - 8,
			     2,
			     0,
			     IN_BLOB(code),
			     1,
			     &m->method,
			     IN_BLOB(points),
			     IN_BLOB(scopes),
			     IN_BLOB(scopes),
			     IN_BLOB(methods) };

	*m = (struct memory){
		.blocks = { { 1, blob, { 64, 1 }, { 0, 0, 1, 1 }, { &m->method }, {} },
			    { .used = 1, .blob = blob } },
		.method = { &m->body },
		.body = { &m->pool, 1, 8, sizeof(struct body) / 8, 1, {}, { 7, 0xff, 8, 4 } },
		.pool = { &m->class_name, 2, 1, { NULL, &m->names[0] } },
		.class_name = &m->names[1],
		.names = { { 1, "f" }, { 3, "a/B" } },
		.kinds = { "nmethod", JVM_INTERPRETER },
		.stack = { (u64)&m->stack[12], (u64)m->blocks[1].code + 1, [4] = (u64)m->body.code,
			   [9] = (u64)&m->method, [11] = (u64)&m->stack[14] },
		.regs = { [ARCH_REG_SP] = (u64)m->stack, [ARCH_REG_PC] = (u64)m->blocks[0].code },
	};
	m->blocks[1].blob.name = m->kinds[1];
}

static struct jvm *invent_jvm(void)
{
	struct jvm *jvm = xnew(struct jvm);

	jvm->layout = (struct jvm_layout){ .pid = getpid(), .version = 17 };
	for (int field = 0; field < NR_JVM_FIELDS; field++) {
		bool has =
			field < JVM_FIRST_OPTIONAL || field == JVM_POINT_OFFSET || offsets[field];

		jvm->layout.fields[field].at = offsets[field];
		jvm->layout.fields[field].bytes = has ? sizeof(u64) : 0;
	}
	jvm->code.heaps[jvm->code.nr_heaps++] =
		(struct jvm_heap){ (u64)memory.blocks, (u64)(memory.blocks + 2),
				   (u64)memory.segment_map, SEGMENT_SHIFT };
	return jvm;
}

static u32 line_of(struct jvm *jvm, struct jvm_scope scope, u64 time)
{
	const struct jvm_method *method =
		jvm_methods_find(&jvm->methods, &jvm->layout, scope.method, time);

	return method ? jvm_method_line(method, &jvm->layout, scope.index) : 0;
}

/* Returns the sum of its frames' lines. */
static u32 walk(struct jvm *jvm, u64 time)
{
	struct machine machine = { .stack_start = (u64)memory.stack,
				   .stack = (u8 *)memory.stack,
				   .stack_size = sizeof(memory.stack) };
	bool going = true;
	u32 sum = 0;

	memcpy(machine.regs, memory.regs, sizeof(machine.regs));
	for (int depth = 0; going && depth < MAX_FRAMES; depth++) {
		u64 pc = machine.regs[ARCH_REG_PC];
		const struct jvm_blob *blob =
			jvm_code_cache_find(&jvm->code, &jvm->layout, pc, time);
		struct jvm_scope scopes[JVM_MAX_INLINED], interpreted = {};

		for (size_t i = blob && blob->method ?
					jvm_blob_scopes(blob, &jvm->layout, pc, scopes) :
					0;
		     i--;)
			sum += line_of(jvm, scopes[i], time);
		going = jvm_unwind(jvm, &machine, !depth, time, &interpreted);
		sum += line_of(jvm, interpreted, time);
	}
	return sum;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jvm *jvm = invent_jvm();

	invent_memory();
	/* Undamaged, both frames are at line 7. */
	if (walk(jvm, 0) != 2 * 7)
		abort();
	for (; size >= 3; data += 3, size -= 3)
		((u8 *)&memory)[(data[0] | data[1] << 8) % sizeof(memory)] += data[2];
	walk(jvm, 10 * NS_PER_S);
	jvm_destroy(jvm);
	return 0;
}
