/* SPDX-License-Identifier: GPL-2.0-only */
/* What a running JVM has at an address in its generated code. */
#ifndef WPLAT_SYMBOLS_JVM_CODE_CACHE_H
#define WPLAT_SYMBOLS_JVM_CODE_CACHE_H

#include "symbols/jvm/layout.h"

#define JVM_MAX_HEAPS 8
#define JVM_MAX_INLINED 64
#define JVM_INTERPRETER "Interpreter"

/* A compiled method, the interpreter or a stub. */
struct jvm_blob {
	u64 start;
	u64 end;
	u64 code;
	u64 frame_complete; /* the address after its prologue */
	u64 frame_bytes;    /* with the return address; 0 if it has no fixed frame */
	u64 method;	    /* or 0 */
	u32 compile_id;
	u32 serial; /* another blob at the same address has another */
	u64 checked;
	bool is_interpreter;
	char name[48]; /* of its kind, or of the stub */
};

struct jvm_heap {
	u64 start;
	u64 end;
	u64 segment_map;
	u32 segment_shift;
};

struct jvm_code_cache {
	struct jvm_heap heaps[JVM_MAX_HEAPS];
	size_t nr_heaps;
	VEC(struct jvm_blob *) blobs; /* those that have been needed, by address */
	u32 last_serial;
};

/* A method, and the index of a bytecode in it. */
struct jvm_scope {
	u64 method;
	u32 index;
};

/* Returns false if the JVM has none that can be read. */
bool jvm_code_cache_init(struct jvm_code_cache *cache, const struct jvm_layout *jvm);
void jvm_code_cache_deinit(struct jvm_code_cache *cache);
/* NULL if there is none. It lasts until the next call. */
const struct jvm_blob *jvm_code_cache_find(struct jvm_code_cache *cache,
					   const struct jvm_layout *jvm, u64 address, u64 time);
/*
 * The methods at the first point after @address that the compiler has described, innermost first
 * and ending with the blob's own. Returns their number, or 0 if they are not known.
 */
size_t jvm_blob_scopes(const struct jvm_blob *blob, const struct jvm_layout *jvm, u64 address,
		       struct jvm_scope scopes[JVM_MAX_INLINED]);

#endif
