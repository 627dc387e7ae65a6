// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/batch.h"
#include "capture/recorder/plain_walk.h"

/* The stack and frame pointers are kept as offsets into the copy. */
struct walk {
	const u8 *stack;
	u64 size;
	u64 base; /* the address of the copy's start */
	u64 sp;
	u64 fp;
	u64 address;
	struct user_frame *next;
	const struct user_frame *end;
};

struct place {
	const struct mapping *mapping;
	struct map *sites;
};

enum stop {
	STOP_WHOLE = WALK_WHOLE,
	STOP_CUT = WALK_CUT,
	STOP_NOT_PLAIN = WALK_NOT_PLAIN,
	STOP_NEW_ADDRESS,
	STOP_OTHER_MAPPING,
};

static void learn(struct map *sites, const struct mapping *mapping, u32 pid, u64 offset)
{
	struct binary *binary = mapping_binary(mapping, pid);
	union code_site site = { map_get(sites, offset) };
	struct plain_step step = {};

	/* Go's frames follow rules of their own. */
	if (binary && !binary->go.count && !binary->go_preemption.size)
		step = plain_step_at(&binary->cfi, binary_address(binary, offset));
	site.has_step = true;
	site.kind = step.kind;
	site.size = step.size;
	site.fp_slot = step.fp_slot;
	map_set(sites, offset, site.word);
}

static inline u64 word_at(const u8 *stack, u64 offset)
{
	u64 word;

	memcpy(&word, stack + offset, sizeof(word));
	return word;
}

/* It calls nothing, so that all of the walk can stay in registers. @sites is not empty. */
static __attribute__((noinline)) enum stop follow(struct walk *walk, const struct mapping *mapping,
						  const struct map *sites)
{
	u64 sp = walk->sp, fp = walk->fp, address = walk->address;
	const u64 start = mapping->start, end = mapping->end, bias = mapping_offset(mapping, 0);
	const struct map known = *sites;
	struct user_frame *next = walk->next;
	enum stop stop;

	for (;;) {
		union code_site site = { map_probe(&known, address + bias)->value };
		u64 top;

		if (site.kind < PLAIN_FROM_SP) {
			stop = !site.has_step		    ? STOP_NEW_ADDRESS :
			       site.kind == PLAIN_OUTERMOST ? STOP_WHOLE :
							      STOP_NOT_PLAIN;
			if (site.has_step)
				*next++ = (struct user_frame){ address, site };
			break;
		}
		*next++ = (struct user_frame){ address, site };
		top = (site.kind == PLAIN_FROM_SP ? sp : fp) + site.size * sizeof(u64);
		if (top > walk->size || top < sp + sizeof(u64) || next == walk->end) {
			stop = top > walk->size ? STOP_CUT : STOP_NOT_PLAIN;
			break;
		}
		/* In an epilogue its slot is below the stack pointer, and it is already restored. */
		if (site.fp_slot * sizeof(u64) - 1 < top)
			fp = word_at(walk->stack, top - site.fp_slot * sizeof(u64)) - walk->base;
		address = word_at(walk->stack, top - sizeof(u64)) - 1;
		sp = top;
		if (address < start || address >= end) {
			stop = STOP_OTHER_MAPPING;
			break;
		}
	}
	walk->sp = sp;
	walk->fp = fp;
	walk->address = address;
	walk->next = next;
	return stop;
}

enum plain_walk plain_walk(struct frames *frames, const struct wplat_record_sample *sample,
			   const struct space *space, size_t limit, user_frame_vec *found)
{
	const u64 *regs = sample_regs(sample);
	struct walk walk = { .stack = (const u8 *)(regs + ARCH_NR_REGS),
			     .size = sample->stack_bytes,
			     .base = regs[ARCH_REG_SP],
			     .fp = regs[ARCH_REG_FP] - regs[ARCH_REG_SP],
			     .address = regs[ARCH_REG_PC] };
	enum stop stop = STOP_OTHER_MAPPING;
	struct place in = {}, before = {};

	found->count = 0;
	walk.next = vec_reserve(found, limit);
	walk.end = walk.next + limit;
	while (stop == STOP_OTHER_MAPPING) {
		struct place left = in;

		/* A stack goes back and forth between a program and its C library. */
		in = before;
		before = left;
		if (!in.mapping || walk.address < in.mapping->start ||
		    walk.address >= in.mapping->end) {
			in.mapping = space_find(space, walk.address);
			if (!in.mapping || in.mapping->file->kind == FILE_ANONYMOUS)
				return WALK_NOT_PLAIN;
			in.sites = frames_sites(frames, sample->pid, in.mapping);
		}
		while (!in.sites->count ||
		       (stop = follow(&walk, in.mapping, in.sites)) == STOP_NEW_ADDRESS)
			learn(in.sites, in.mapping, sample->pid,
			      mapping_offset(in.mapping, walk.address));
	}
	found->count = walk.next - found->at;
	return (enum plain_walk)stop;
}
