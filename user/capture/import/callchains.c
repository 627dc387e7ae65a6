// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/uapi.h>

#include "capture/import/callchains.h"
#include "capture/import/kernel_maps.h"

/* No mapping holds it, so a stack that ends in it is shown as cut. */
#define UNKNOWN_CALLER 1
#define MIN_LBR_ENTRIES 8

static u32 cookie_index(struct callchains *chains, u32 tid, u64 cookie)
{
	u64 key[] = { tid, cookie };

	return interner_add(&chains->cookies, key, sizeof(key), NULL);
}

void callchains_gather(struct callchains *chains, const struct perf_event_attr *attr,
		       const struct perf_record *record)
{
	struct cursor body = record->body, chain;
	u32 index;
	u64 count;

	if (attr_has_lbr_stacks(attr))
		chains->lbr_depth = MAX(chains->lbr_depth,
					record->branches.left / sizeof(struct perf_branch_entry));
	if (record->header->type != KERNEL_DEFERRED_CALLCHAIN)
		return;
	index = cookie_index(chains, record->tid, cursor_u64(&body));
	count = cursor_u64(&body);
	chain = cursor_take(&body, MIN(count, WPLAT_MAX_FRAMES) * sizeof(u64));
	if (chain.left)
		*vec_slot(&chains->deferred, index) = (struct deferred_chain){
			interner_add(&chains->chains, chain.at, chain.left, NULL), chain.left
		};
}

static void add_deferred(struct callchains *chains, u32 tid, u64 cookie)
{
	u32 index = cookie_index(chains, tid, cookie);
	struct deferred_chain chain = *vec_slot(&chains->deferred, index);

	*vec_push(&chains->built) = PERF_CONTEXT_USER;
	if (chain.size)
		memcpy(vec_extend(&chains->built, chain.size / sizeof(u64)),
		       interner_get(&chains->chains, chain.id), chain.size);
}

/* Returns the index at which the addresses of that context begin, or 0. */
static size_t find_context(const u64_vec *chain, u64 context)
{
	for (size_t i = 0; i < chain->count; i++)
		if (chain->at[i] == context)
			return i + 1;
	return 0;
}

/* An LBR has 8, 16 or 32 entries, and forgets the outermost calls when they are all in use. */
static bool is_full(const struct callchains *chains, size_t depth)
{
	return depth == chains->lbr_depth && depth >= MIN_LBR_ENTRIES && powerof2(depth);
}

/* The LBR's calls take the place of all but the first of the user addresses. */
static void add_lbr(struct callchains *chains, struct cursor branches)
{
	size_t depth = branches.left / sizeof(struct perf_branch_entry);
	size_t user = find_context(&chains->built, PERF_CONTEXT_USER);
	u64_vec *built = &chains->built;
	struct perf_branch_entry call;

	if (!user) {
		*vec_push(built) = PERF_CONTEXT_USER;
		user = built->count;
	}
	built->count = MIN(built->count, user + 1);
	while (branches.left) {
		cursor_copy(&branches, &call, sizeof(call));
		if (built->count == user)
			*vec_push(built) = call.to;
		/* A chain has return addresses, which are just past their calls. */
		if (call.from)
			*vec_push(built) = call.from + 1;
	}
	if (is_full(chains, depth))
		*vec_push(built) = UNKNOWN_CALLER;
}

/* The event's limit is on both halves together. Only a user half can be marked as cut. */
static bool reaches_limit(const u64_vec *chain, const struct perf_event_attr *attr)
{
	size_t count = 0, user = find_context(chain, PERF_CONTEXT_USER);

	vec_for_each(address, chain)
		count += *address < (u64)PERF_CONTEXT_MAX;
	return attr->sample_max_stack && count == attr->sample_max_stack && user &&
	       user < chain->count && !(attr->sample_type & PERF_SAMPLE_STACK_USER);
}

/* A precise sample's chain begins where the interrupt came, which is later than its address. */
static void begin_at(u64_vec *chain, u64 context, u64 address)
{
	size_t first = find_context(chain, context);

	if (address && first && first < chain->count && chain->at[first] < (u64)PERF_CONTEXT_MAX)
		chain->at[first] = address;
}

void callchains_complete(struct callchains *chains, const struct perf_event_attr *attr,
			 struct perf_record *sample)
{
	u32 mode = sample->header->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_user = mode == PERF_RECORD_MISC_USER;
	u64_vec *built = &chains->built;

	built->count = 0;
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		sample->ip = ADDRESS_OF_GUEST;
	else if (mode == PERF_RECORD_MISC_HYPERVISOR)
		sample->ip = ADDRESS_OF_HYPERVISOR;
	/* A decoded trace's chain may begin without a context. */
	for (struct cursor in = sample->callchain; in.left;) {
		u64 address = cursor_u64(&in);

		if (!built->count && address < (u64)PERF_CONTEXT_MAX)
			*vec_push(built) = in_user ? PERF_CONTEXT_USER : PERF_CONTEXT_KERNEL;
		if (address == CONTEXT_DEFERRED)
			add_deferred(chains, sample->tid, cursor_u64(&in));
		else
			*vec_push(built) = address;
	}
	if (attr_has_lbr_stacks(attr) && sample->branches.left)
		add_lbr(chains, sample->branches);
	else if (reaches_limit(built, attr))
		*vec_push(built) = UNKNOWN_CALLER;
	begin_at(built, in_user ? PERF_CONTEXT_USER : PERF_CONTEXT_KERNEL, sample->ip);
	sample->callchain = cursor_over(built->at, built->count * sizeof(u64));
}

void callchains_deinit(struct callchains *chains)
{
	interner_deinit(&chains->cookies);
	interner_deinit(&chains->chains);
	vec_deinit(&chains->deferred);
	vec_deinit(&chains->built);
}
