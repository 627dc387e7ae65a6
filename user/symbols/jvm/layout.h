/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a running HotSpot JVM's structures. It describes them itself, in tables that it exports for
 * debuggers, so no offset here depends on its version or on how it was built.
 */
#ifndef WPLAT_SYMBOLS_JVM_LAYOUT_H
#define WPLAT_SYMBOLS_JVM_LAYOUT_H

#include "util/base.h"

/* A JVM that lacks any of those before JVM_FIRST_OPTIONAL is not read. */
enum jvm_field {
	JVM_HEAP_MEMORY,
	JVM_HEAP_SEGMENT_MAP,
	JVM_HEAP_SEGMENT_SHIFT,
	JVM_SPACE_LOW,
	JVM_SPACE_LIMIT,
	JVM_BLOCK_USED,
	JVM_SIZEOF_BLOCK,
	JVM_BLOB_NAME,
	JVM_BLOB_SIZE,
	JVM_BLOB_FRAME_WORDS,
	JVM_BLOB_FRAME_COMPLETE,
	JVM_NMETHOD_METHOD,
	JVM_NMETHOD_ID,
	JVM_METHOD_BODY,
	JVM_BODY_POOL,
	JVM_BODY_NAME,
	JVM_BODY_CODE_SIZE,
	JVM_BODY_WORDS,
	JVM_SIZEOF_BODY,
	JVM_POOL_HOLDER,
	JVM_POOL_LENGTH,
	JVM_SIZEOF_POOL,
	JVM_CLASS_NAME,
	JVM_SYMBOL_LENGTH,
	JVM_SYMBOL_TEXT,
	JVM_MAJOR_VERSION,

	JVM_FIRST_OPTIONAL,
	JVM_ONLY_HEAP = JVM_FIRST_OPTIONAL, /* Java 8 */
	JVM_HEAPS,
	JVM_ARRAY_LENGTH,
	JVM_ARRAY_DATA,
	JVM_BLOB_CODE,
	JVM_BLOB_CODE_OFFSET,
	JVM_BLOB_DATA_OFFSET,
	JVM_BLOB_MUTABLE_DATA,
	JVM_BLOB_RELOCATION_SIZE,
	JVM_NMETHOD_IMMUTABLE_DATA,
	JVM_NMETHOD_METADATA_OFFSET,
	JVM_NMETHOD_SCOPES,
	JVM_NMETHOD_SCOPES_OFFSET,
	JVM_NMETHOD_POINTS_OFFSET,
	JVM_NMETHOD_DEPENDENCIES_OFFSET,
	JVM_POINT_OFFSET,
	JVM_POINT_SCOPE,
	JVM_SIZEOF_POINT,
	JVM_BODY_FLAGS,
	JVM_POOL_SOURCE,
	JVM_CLASS_SOURCE,
	JVM_FLAGS,
	JVM_NR_FLAGS,
	JVM_FLAG_NAME,
	JVM_FLAG_VALUE,
	JVM_SIZEOF_FLAG,
	NR_JVM_FIELDS
};

struct jvm_layout {
	u32 pid;
	u32 version; /* Java's: 8, 11, 17... */
	struct {
		u64 at;	  /* an offset, a static field's address, or a type's size */
		u8 bytes; /* 0 if this JVM has no such field */
	} fields[NR_JVM_FIELDS];
};

/* The addresses of gHotSpotVMStructs and gHotSpotVMTypes. Returns whether it can be read. */
bool jvm_layout_init(struct jvm_layout *jvm, u32 pid, u64 structs, u64 types);
/* Returns how many bytes it got. */
size_t jvm_read(const struct jvm_layout *jvm, u64 address, void *bytes, size_t size);
/* These give 0 or "" for what cannot be read. The @object of a static field is 0. */
u64 jvm_word(const struct jvm_layout *jvm, u64 address);
u64 jvm_get(const struct jvm_layout *jvm, u64 object, enum jvm_field field);
void jvm_read_text(const struct jvm_layout *jvm, u64 address, char *text, size_t room);
/* From a @copy of the first @size bytes of an object. */
u64 jvm_get_copied(const struct jvm_layout *jvm, const u8 *copy, size_t size, enum jvm_field field);
/* Whether an option such as -XX:+NAME is on. */
bool jvm_flag_is_on(const struct jvm_layout *jvm, const char *name);

struct cursor;
/* A number in HotSpot's compressed streams. */
u32 jvm_unpack(const struct jvm_layout *jvm, struct cursor *in);

static inline bool jvm_has(const struct jvm_layout *jvm, enum jvm_field field)
{
	return jvm->fields[field].bytes;
}

static inline u64 jvm_offset(const struct jvm_layout *jvm, enum jvm_field field)
{
	return jvm->fields[field].at;
}

#endif
