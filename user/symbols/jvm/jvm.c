// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/jvm/jvm.h"
#include "symbols/variables.h"
#include "util/file.h"

/* Words from an interpreter frame's frame pointer. These are fixed in HotSpot's source. */
#define SLOT_CALLER_SP 1
#define SLOT_METHOD 3
#define SLOT_BYTECODE(version) ((version) > 8 ? 8 : 7)
/* The interpreter's registers on x86-64. At a method's entry the last holds the caller's sp. */
#define REG_SCRATCH 0
#define REG_METHOD 3
#define REG_BYTECODE 13
#define WORD sizeof(u64)

#ifdef __x86_64__
#define KNOWS_FRAMES true
#else
#define KNOWS_FRAMES false
#endif

bool jvm_is_library(const char *path)
{
	return !strcmp(path_basename(path), "libjvm.so");
}

struct jvm *jvm_create_from_tables(u32 pid, u64 structs, u64 types)
{
	struct jvm *jvm = xnew(struct jvm);

	if (!jvm_layout_init(&jvm->layout, pid, structs, types) ||
	    !jvm_code_cache_init(&jvm->code, &jvm->layout)) {
		free(jvm);
		return NULL;
	}
	jvm->describes_all_code = jvm_flag_is_on(&jvm->layout, "DebugNonSafepoints");
	return jvm;
}

struct jvm *jvm_create(u32 pid, const struct space *space)
{
	vec_for_each(mapping, &space->mappings)
		if (jvm_is_library(mapping->file->path))
			return jvm_create_from_tables(
				pid, variable_address(pid, mapping, "gHotSpotVMStructs"),
				variable_address(pid, mapping, "gHotSpotVMTypes"));
	return NULL;
}

void jvm_destroy(struct jvm *jvm)
{
	if (!jvm)
		return;
	jvm_code_cache_deinit(&jvm->code);
	jvm_methods_deinit(&jvm->methods);
	free(jvm);
}

/* One step of a walk. */
struct step {
	struct jvm *jvm;
	struct machine *machine;
	u64 time;
};

static u64 stack_word(const struct step *step, u64 address)
{
	u64 value;

	return machine_read(step->machine, address, &value) ? value : 0;
}

/* Generated code is called only by generated code, apart from the stub at a thread's start. */
static bool return_to(const struct step *step, u64 pc, u64 sp, u64 fp)
{
	u64 *regs = step->machine->regs;

	if (sp <= regs[ARCH_REG_SP] ||
	    !jvm_code_cache_find(&step->jvm->code, &step->jvm->layout, pc - 1, step->time))
		return false;
	regs[ARCH_REG_PC] = pc;
	regs[ARCH_REG_SP] = sp;
	regs[ARCH_REG_FP] = fp;
	return true;
}

/* From a frame of so many bytes, with its return address. The caller's fp is saved below that. */
static bool pop_frame(const struct step *step, u64 bytes)
{
	u64 *regs = step->machine->regs, top = regs[ARCH_REG_SP] + bytes;

	return return_to(step, stack_word(step, top - WORD), top,
			 bytes > WORD ? stack_word(step, top - 2 * WORD) : regs[ARCH_REG_FP]);
}

/* An epilogue is: add to rsp, pop rbp, a poll for safepoints, ret. Returns what is left, or 0. */
static u64 bytes_left_in_epilogue(const struct jvm_layout *layout, u64 pc)
{
	static const struct {
		const char *start;
		size_t length;
	} polls[] = { { "\x49\x3b\xa7", 7 }, { "\x49\x3b\x67", 4 }, { "\x0f\x87", 6 },
		      { "\x4d\x8b\x97", 7 }, { "\x41\x85\x02", 3 }, { "\x85\x05", 6 } };
	char code[48] = "";
	const char *at;

	jvm_read(layout, pc, code, sizeof(code));
	at = code + (*code == '\x5d');
	for (size_t i = 0; i < ARRAY_SIZE(polls); i++)
		if (!strncmp(at, polls[i].start, strlen(polls[i].start)))
			at += polls[i].length;
	return *at != '\xc3' ? 0 : *code == '\x5d' ? 2 * WORD : WORD;
}

static bool unwind_compiled(const struct step *step, const struct jvm_blob *blob, bool exact)
{
	u64 *regs = step->machine->regs, fp = regs[ARCH_REG_FP], bytes = blob->frame_bytes;

	if (exact && regs[ARCH_REG_PC] < blob->frame_complete) {
		if (!pop_frame(step, WORD) && !pop_frame(step, 2 * WORD) && !pop_frame(step, bytes))
			return false;
		/* The prologue may not have saved it yet. It changes it only to point into the frame. */
		if (fp >= regs[ARCH_REG_SP] || fp < step->machine->stack_start)
			regs[ARCH_REG_FP] = fp;
		return true;
	}
	if (exact)
		bytes = bytes_left_in_epilogue(&step->jvm->layout, regs[ARCH_REG_PC]) ?: bytes;
	return pop_frame(step, bytes);
}

static const struct jvm_method *method_at(const struct step *step, u64 address)
{
	return address ? jvm_methods_find(&step->jvm->methods, &step->jvm->layout, address,
					  step->time) :
			 NULL;
}

/* Until a method has its frame, the frame pointer is still its caller's. */
static bool unwind_method_entry(const struct step *step, struct jvm_scope *scope)
{
	u64 *regs = step->machine->regs, sp = regs[REG_BYTECODE], fp = regs[ARCH_REG_FP];

	if (!stack_word(step, sp) && !stack_word(step, sp - WORD))
		return false;
	if (!method_at(step, regs[REG_METHOD]))
		return false;
	scope->method = regs[REG_METHOD];
	return return_to(step, stack_word(step, regs[ARCH_REG_SP]), sp, fp) ||
	       return_to(step, regs[REG_SCRATCH], sp, fp);
}

static bool unwind_interpreted(const struct step *step, bool exact, struct jvm_scope *scope)
{
	u64 *regs = step->machine->regs, fp = regs[ARCH_REG_FP];
	u64 caller_sp = stack_word(step, fp - SLOT_CALLER_SP * WORD);
	u64 address = stack_word(step, fp - SLOT_METHOD * WORD);
	u64 bytecode = stack_word(step, fp - SLOT_BYTECODE(step->jvm->layout.version) * WORD);
	const struct jvm_method *method = caller_sp > fp ? method_at(step, address) : NULL;

	if (exact && (!method || regs[REG_BYTECODE] - regs[ARCH_REG_SP] < fp - regs[ARCH_REG_SP]) &&
	    unwind_method_entry(step, scope))
		return true;
	if (method) {
		/* The slot is brought up to date only before a call. */
		if (exact && regs[REG_BYTECODE] - method->code < method->code_size)
			bytecode = regs[REG_BYTECODE];
		scope->method = address;
		scope->index =
			bytecode - method->code < method->code_size ? bytecode - method->code : 0;
	}
	return return_to(step, stack_word(step, fp + WORD), caller_sp, stack_word(step, fp));
}

bool jvm_unwind(struct jvm *jvm, struct machine *machine, bool exact, u64 time,
		struct jvm_scope *scope)
{
	struct step step = { jvm, machine, time };
	const struct jvm_blob *blob = jvm_code_cache_find(
		&jvm->code, &jvm->layout, machine->regs[ARCH_REG_PC] - !exact, time);

	if (!KNOWS_FRAMES || !blob)
		return false;
	if (blob->is_interpreter)
		return unwind_interpreted(&step, exact, scope);
	/* An adapter is the start of a call, which moves the arguments to where the callee wants them. */
	if (exact && !strcmp(blob->name, "I2C/C2I adapters") &&
	    method_at(&step, machine->regs[REG_METHOD]))
		scope->method = machine->regs[REG_METHOD];
	return blob->frame_bytes && unwind_compiled(&step, blob, exact);
}
