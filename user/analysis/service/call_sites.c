// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/service/call_sites.h"
#include "util/file.h"

/* Of symbols. */
struct stack_summary {
	u32 function;
	u32 caller;
	u32 entry;
	u32 landmark; /* from 1 */
};

/* These servers queue for their locks in shared memory, and each waiter sleeps on its own object. */
static const struct landmark landmarks[] = {
	{ "ProcSleep", OBJECT_MUTEX, "a PostgreSQL table or row lock" },
	{ "LWLockAcquire", OBJECT_MUTEX, "a PostgreSQL LWLock" },
	{ "LWLockAcquireOrWait", OBJECT_MUTEX, "a PostgreSQL LWLock" },
	{ "LWLockWaitForVar", OBJECT_MUTEX, "a PostgreSQL LWLock" },
	{ "ngx_shmtx_lock", OBJECT_MUTEX, "the lock of an nginx shared zone" },
	/* Most of the time that reclaim takes is on a CPU. */
	{ "try_to_free_pages", OBJECT_RECLAIM, "memory reclaim" },
	{ "try_to_free_mem_cgroup_pages", OBJECT_RECLAIM, "memory.max" },
	{ "reclaim_high", OBJECT_RECLAIM, "memory.high" },
	{ "mem_cgroup_handle_over_high", OBJECT_RECLAIM, "memory.high" },
};

static u32 landmark_named(const char *name)
{
	size_t length = strcspn(name, ".");

	for (u32 i = 0; i < ARRAY_SIZE(landmarks); i++)
		if (!strncmp(landmarks[i].function, name, length) && !landmarks[i].function[length])
			return i + 1;
	return 0;
}

static bool has_prefix_among(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (!strncmp(text, *prefixes, strlen(*prefixes)))
			return true;
	return false;
}

bool call_sites_is_of_program(const struct recording *rec, const struct symbol *symbol)
{
	static const char *const libraries[] = { "libc.",     "libc-",	  "libpthread",
						 "libstdc++", "libc++",	  "ld-",
						 "[vdso]",    "libgcc_s", NULL };
	/* The C library's, and the standard libraries of C++ and Rust as they are mangled. */
	static const char *const linked_in[] = { "__",	   "_start",  "pthread_", "_ZSt", "_ZNSt",
						 "_ZNKSt", "_ZN3std", "_ZN4core", NULL };
	const struct dso *dso = &rec->dsos.at[symbol->dso];

	if (dso->flags & DSO_INTERPRETED)
		return *recording_string(rec, dso->path) != '[';
	return symbol->name && symbol->dso && !(dso->flags & DSO_KERNEL) &&
	       !has_prefix_among(path_basename(recording_string(rec, dso->path)), libraries) &&
	       !has_prefix_among(recording_string(rec, symbol->name), linked_in);
}

void call_sites_init(struct call_sites *sites, struct names *names)
{
	const struct recording *rec = names->rec;
	auto_free struct stack_summary *of_symbol =
		xcalloc_array(rec->symbols.count, sizeof(*of_symbol));

	*sites = (struct call_sites){ names,
				      xcalloc_array(rec->stacks.count, sizeof(*sites->of_stack)) };
	for (u32 id = 1; id < rec->symbols.count; id++) {
		of_symbol[id].function =
			call_sites_is_of_program(rec, &rec->symbols.at[id]) ? id : 0;
		of_symbol[id].landmark =
			landmark_named(recording_string(rec, rec->symbols.at[id].name));
	}
	/* A stack comes after its caller. */
	for (u32 id = 1; id < rec->stacks.count; id++) {
		const struct stack *stack = &rec->stacks.at[id];
		const struct stack_summary *own = &of_symbol[rec->frames.at[stack->frame].symbol];
		struct stack_summary *summary = &sites->of_stack[id];

		*summary = sites->of_stack[stack->caller];
		summary->landmark = summary->landmark ?: own->landmark;
		summary->entry = summary->entry ?: own->function;
		if (own->function && own->function != summary->function) {
			summary->caller = summary->function;
			summary->function = own->function;
		}
	}
}

void call_sites_deinit(struct call_sites *sites)
{
	free(sites->of_stack);
}

struct call_site call_sites_find(const struct call_sites *sites, u32 stack)
{
	return (struct call_site){ names_symbol(sites->names, sites->of_stack[stack].function),
				   names_symbol(sites->names, sites->of_stack[stack].caller) };
}

u32 call_sites_entry(const struct call_sites *sites, u32 stack)
{
	return names_symbol(sites->names, sites->of_stack[stack].entry);
}

const struct landmark *call_sites_landmark(const struct call_sites *sites, u32 stack)
{
	u32 number = sites->of_stack[stack].landmark;

	return number ? &landmarks[number - 1] : NULL;
}
