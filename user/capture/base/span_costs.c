// SPDX-License-Identifier: GPL-2.0-only
#include "capture/base/engine.h"

#if defined(__x86_64__)

/* nop; mov %eax, %eax; ret */
const u8 hit_sorts_code[] = { 0x90, 0x89, 0xc0, 0xc3 };
const u8 hit_sorts_offsets[] = { 0, 1, 3, 4 };

static enum hit_sort sort_of(u32 word)
{
	u8 first = word, second = word >> 8;
	bool pushes = ((first == 0x41 ? second : first) & 0xf8) == 0x50;
	bool branches = first == 0xe8 || first == 0xe9 || first == 0xeb || (first & 0xf0) == 0x70 ||
			(first == 0x0f && (second & 0xf0) == 0x80);

	if (first == 0xc3)
		return HIT_RETURN;
	return pushes || branches || first == 0x90 ? HIT_EMULATED : HIT_STEPPED;
}

#else

/* nop; add x0, x0, #0; ret */
const u8 hit_sorts_code[] = { 0x1f, 0x20, 0x03, 0xd5, 0, 0, 0, 0x91, 0xc0, 0x03, 0x5f, 0xd6 };
const u8 hit_sorts_offsets[] = { 0, 4, 8, 12 };

/* A branch is simulated just as a return is. */
static enum hit_sort sort_of(u32 word)
{
	if (word == 0xd503201f)
		return HIT_EMULATED;
	return word == 0xd65f03c0 || (word & 0x7c000000) == 0x14000000 ? HIT_RETURN : HIT_STEPPED;
}

#endif

static bool is_beginning(const struct wplat_probe *probe)
{
	return probe->role == WPLAT_PROBE_ENTRY || probe->role == WPLAT_PROBE_BEGIN;
}

static void note_shared_place(struct span_ends *kind, const struct probe_set *set,
			      const struct wplat_probe *probe)
{
	for (const struct wplat_probe *other = probe;
	     other-- > set->probes.at && other->offset == probe->offset;) {
		if (other->span != probe->span || is_beginning(other) == is_beginning(probe))
			continue;
		kind->one_hit = true;
		kind->is_empty = is_beginning(other);
	}
}

static void note_in_file(struct span_costs *costs, const struct probe_set *set,
			 const struct wplat_probe *probe)
{
	struct span_ends *kind = &costs->kinds[probe->span];
	u32 *known = is_beginning(probe) ? &kind->begin_ns : &kind->end_ns, word = 0;
	/* Most calls of a function that has a return of its own end there. */
	bool is_usual = probe->role == WPLAT_PROBE_RETURN && !(probe->flags & WPLAT_PROBE_SHARED);

	if ((*known && !is_usual) || pread(set->fd, &word, sizeof(word), (off_t)probe->offset) <= 0)
		return;
	*known = costs->hit_ns[sort_of(word)];
	kind->changed = true;
	note_shared_place(kind, set, probe);
}

static void note_in_kernel(struct span_costs *costs, const struct wplat_probe *probe)
{
	struct span_ends *kind = &costs->kinds[probe->span];

	if (probe->role != WPLAT_PROBE_END)
		kind->begin_ns = costs->kernel_ns[0];
	if (probe->role != WPLAT_PROBE_BEGIN)
		kind->end_ns = costs->kernel_ns[1];
	kind->changed = true;
}

void span_costs_note(struct span_costs *costs, const struct probe_set *set)
{
	vec_for_each(probe, &set->probes) {
		if (set->fd < 0)
			note_in_kernel(costs, probe);
		else
			note_in_file(costs, set, probe);
	}
}

/*
 * A span's length takes in what follows the reading of the clock at its first probe, and what comes
 * before that at its last. The second part is the same for any instruction, so together they are
 * one whole hit of the first.
 */
void span_costs_flush(struct span_costs *costs, byte_vec *batch)
{
	for (u32 span = 0; span < WPLAT_MAX_SPANS; span++) {
		struct span_ends *kind = &costs->kinds[span];
		struct record_span_cost *record;

		if (!kind->changed || !kind->begin_ns || !kind->end_ns)
			continue;
		kind->changed = false;
		record = batch_add(batch, RECORD_SPAN_COST, 0, sizeof(*record));
		record->span = span;
		record->cost_ns = kind->is_empty ? 0 : kind->begin_ns;
		record->overhead_ns = kind->begin_ns + (kind->one_hit ? 0 : kind->end_ns);
	}
}
