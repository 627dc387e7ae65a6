/* SPDX-License-Identifier: GPL-2.0-only */
/* A running HotSpot JVM whose memory can be read, and the frames of its generated code. */
#ifndef WPLAT_SYMBOLS_JVM_JVM_H
#define WPLAT_SYMBOLS_JVM_JVM_H

#include "symbols/expression.h"
#include "symbols/jvm/code_cache.h"
#include "symbols/jvm/methods.h"
#include "symbols/spaces.h"

struct jvm {
	struct jvm_layout layout;
	struct jvm_code_cache code;
	struct jvm_methods methods;
	bool describes_all_code; /* and not only its calls and safepoints */
};

bool jvm_is_library(const char *path);
/* NULL unless the process is such a JVM. */
struct jvm *jvm_create(u32 pid, const struct space *space);
/* The arguments are jvm_layout_init()'s. */
struct jvm *jvm_create_from_tables(u32 pid, u64 structs, u64 types);
void jvm_destroy(struct jvm *jvm);
/*
 * Moves @machine from a frame in generated code to its caller's, or leaves it and returns false.
 * If the frame is the interpreter's or an adapter's, it sets *@scope to its method, either way. With
 * @exact, the frame was interrupted and has made no call.
 */
bool jvm_unwind(struct jvm *jvm, struct machine *machine, bool exact, u64 time,
		struct jvm_scope *scope);

#endif
