// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/bottleneck_advice.h"
#include "render/format/json.h"
#include "render/format/style.h"

/* With this part of the time, one name stands for all. */
#define NEARLY_ALL 0.9
/* With less than this, it is only an example. */
#define NOTABLE 0.25

struct teller {
	FILE *out;
	const struct names *names;
	const struct bottleneck *it;
	double percent;
};

const char *const bottleneck_lock_remedies[NR_ACTIVITY_STATES] = {
	[ACTIVITY_UNKNOWN] = "Record the holder too, to see what it does meanwhile.",
	[ACTIVITY_RUNNING] = "Do less under the lock, or split it.",
	[ACTIVITY_RUNNABLE] = "Run fewer threads, or give them more CPUs.",
	[ACTIVITY_BLOCKED] = "Let go of the lock before that wait.",
};

void bottleneck_put_named(FILE *out, const struct names *names, const char *before, u32 name,
			  const char *after)
{
	if (name != NAME_UNKNOWN)
		fprintf(out, "%s%s%s", before, names_text(names, name), after);
}

static void put_named(const struct teller *teller, const char *before, u32 name, const char *after)
{
	bottleneck_put_named(teller->out, teller->names, before, name, after);
}

static void put_part(const struct teller *teller, double part)
{
	if (part < NEARLY_ALL)
		fprintf(teller->out, " for %.0f%% of that", 100 * part);
}

static void put_site(const struct teller *teller, struct call_site site)
{
	put_named(teller, " in ", site.function, "");
	put_named(teller, ", called from ", site.caller, "");
}

static void put_lock(const struct teller *teller, u32 name, enum wait_object_kind kind)
{
	static const char *const nouns[NR_OBJECT_KINDS] = {
		[OBJECT_CHILD] = "the end of ",	     [OBJECT_FUTEX] = "the futex ",
		[OBJECT_MUTEX] = "the mutex ",	     [OBJECT_RWLOCK] = "the rwlock ",
		[OBJECT_FILE_LOCK] = "the lock on ", [OBJECT_KERNEL_LOCK] = "the kernel's lock ",
	};

	if (kind == OBJECT_GIL)
		fputs("Python's GIL", teller->out);
	else
		fprintf(teller->out, "%s%s", nouns[kind] ?: "", names_text(teller->names, name));
}

static void put_waiters(const struct teller *teller, const char *verb)
{
	fprintf(teller->out, "'%s'%s %s %s ", names_text(teller->names, teller->it->waiter),
		teller->it->waiter_part < NEARLY_ALL ? " and others" : "", verb,
		style_time(teller->it->waited_ns).text);
}

static void put_cost(const struct teller *teller)
{
	fprintf(teller->out, ", which cost %s (%.0f%%).", style_time(teller->it->wall_ns).text,
		teller->percent);
}

static void put_queue_behind(const struct teller *teller)
{
	if (teller->it->behind_lock_ns <= teller->it->waited_ns / 10)
		return;
	fprintf(teller->out, " %s of the waiting was for %s, whose holder was held up in that way.",
		style_time(teller->it->behind_lock_ns).text,
		names_text(teller->names, teller->it->lock));
}

void bottleneck_put_occupation(FILE *out, const struct names *names,
			       const struct occupation *occupation)
{
	const struct teller *teller = &(struct teller){ out, .names = names };

	if (occupation->state == ACTIVITY_RUNNABLE) {
		fputs("waited for a CPU", teller->out);
		return;
	}
	if (occupation->state == ACTIVITY_RUNNING)
		fputs("ran", teller->out);
	else if (occupation->object == NAME_UNKNOWN)
		fputs("slept", teller->out);
	put_named(teller, "waited for ", occupation->object, "");
	put_named(teller, " (", occupation->syscall, ")");
	put_site(teller, occupation->site);
}

static void tell_deadlock(const struct teller *teller)
{
	const struct deadlock *deadlock = &teller->it->deadlock;
	u32 shown = MIN(deadlock->length, MAX_DEADLOCK_LINKS);

	fputs("Deadlock: ", teller->out);
	for (const struct deadlock_link *link = deadlock->links; link < deadlock->links + shown;
	     link++) {
		fprintf(teller->out, "%s'%s' (%u) waits", link == deadlock->links ? "" : "; ",
			names_text(teller->names, link->comm), link->tid);
		put_named(teller, " in ", link->site.function, "");
		fputs(" for ", teller->out);
		put_lock(teller, link->object, link->object_kind);
		if (link->object_kind != OBJECT_CHILD)
			put_named(teller, ", which '", link[1].comm, "' holds");
	}
	if (shown < deadlock->length)
		fprintf(teller->out, "; and so on, through %u threads", deadlock->length);
	fprintf(teller->out, ". Threads were stuck for %s in all. %s",
		style_time(teller->it->waited_ns).text,
		deadlock->length > 1 ? "Take those locks in one order everywhere." :
				       "Do not take it a second time.");
}

static void tell_lock(const struct teller *teller)
{
	const struct bottleneck *it = teller->it;

	put_waiters(teller, "waited");
	fputs("for ", teller->out);
	put_lock(teller, it->object, it->object_kind);
	put_cost(teller);
	if (it->culprit == NAME_UNKNOWN) {
		fputs(" Its holder was not seen. See where it is taken with: wplat waits --off-cpu -s object -g",
		      teller->out);
		return;
	}
	put_named(teller, " '", it->culprit, "' held it");
	put_part(teller, it->culprit_part);
	if (it->occupation.state != ACTIVITY_UNKNOWN) {
		fputs(", and meanwhile ", teller->out);
		bottleneck_put_occupation(teller->out, teller->names, &teller->it->occupation);
	}
	fprintf(teller->out, ". %s", bottleneck_lock_remedies[it->occupation.state]);
}

static void tell_gil(const struct teller *teller)
{
	put_waiters(teller, "waited");
	fputs("for Python's GIL", teller->out);
	put_cost(teller);
	fputs(" Only one thread runs Python at a time. Use processes, or move the work into code that releases the GIL.",
	      teller->out);
}

static void tell_disk(const struct teller *teller)
{
	const struct bottleneck *it = teller->it;

	put_waiters(teller, "waited");
	fputs("for the disk", teller->out);
	put_cost(teller);
	if (it->count)
		fprintf(teller->out, " %s wait%s took %s%s", style_count(it->count).text,
			it->count > 1 ? "s" : "", style_time(it->mean_ns).text,
			it->count > 1 ? " each" : "");
	else
		fputs(" That was", teller->out);
	put_named(teller, ", in ", it->syscall, "");
	put_named(teller, it->object_part < NOTABLE ? " on many files, such as " : " on ",
		  it->object, "");
	if (it->object_part >= NOTABLE)
		put_part(teller, it->object_part);
	fputc('.', teller->out);
	put_queue_behind(teller);
	fputs(it->kind == BOTTLENECK_SLOW_DISK ?
		      " Move the data to a faster disk, or see whether other I/O or io.max slows this one." :
		      " The disk is quick: keep the data in memory, or read and sync in larger batches.",
	      teller->out);
}

static void tell_throttle(const struct teller *teller)
{
	bool is_memory = teller->it->kind == BOTTLENECK_RECLAIM;

	put_waiters(teller, is_memory ? "spent" : "waited");
	fputs(is_memory ? "on finding free memory" : "while the kernel throttled I/O", teller->out);
	put_named(teller, " (", teller->it->object, ")");
	put_cost(teller);
	put_queue_behind(teller);
	fputs(is_memory ? " Allow it more memory, or use less." :
			  " Write less, use a faster disk, or raise that limit.",
	      teller->out);
}

static void tell_neighbour(const struct teller *teller)
{
	put_waiters(teller, "waited");
	fputs("for a CPU that other work had", teller->out);
	put_cost(teller);
	put_named(teller, " '", teller->it->culprit, "' had it");
	put_part(teller, teller->it->culprit_part);
	fputc('.', teller->out);
	put_queue_behind(teller);
	fputs(" Move that to other CPUs, or lower its cpu.weight.", teller->out);
}

static void tell_cpu_max(const struct teller *teller)
{
	put_waiters(teller, "waited");
	fputs("for a CPU while cpu.max was used up", teller->out);
	put_cost(teller);
	put_queue_behind(teller);
	fputs(" Raise that limit", teller->out);
	put_named(teller, ", on the cgroup '", teller->it->object, "' or one above it");
	fputc('.', teller->out);
}

static void tell_stage(const struct teller *teller)
{
	const struct bottleneck *it = teller->it;
	const struct stage *stage = &it->stage;

	put_named(teller, "'", it->culprit, "' is the stage that the others wait for: ");
	for (u32 i = 0; i < stage->nr_waiters; i++)
		put_named(teller,
			  !i			    ? "'" :
			  i + 1 < stage->nr_waiters ? ", '" :
						      " and '",
			  stage->waiters[i], "'");
	fprintf(teller->out, " waited %s for it. It was busy for %.0f%% of its time",
		style_time(it->waited_ns).text, 100 * stage->busy);
	if (it->occupation.state != ACTIVITY_UNKNOWN) {
		fputs(", and mostly ", teller->out);
		bottleneck_put_occupation(teller->out, teller->names, &teller->it->occupation);
	}
	fputs(". Make it faster", teller->out);
	if (stage->threads_needed)
		fprintf(teller->out, ", or give it %u threads in place of %u%s",
			stage->threads_needed, stage->threads,
			it->occupation.state == ACTIVITY_RUNNING ? " if there are CPUs for them" :
								   "");
	fprintf(teller->out, ", to save up to %s.", style_time(it->wall_ns).text);
}

char *bottleneck_advice(const struct names *names, const struct bottleneck *bottleneck,
			double percent)
{
	static void (*const tell[NR_BOTTLENECK_KINDS])(const struct teller *) = {
		[BOTTLENECK_DEADLOCK] = tell_deadlock, [BOTTLENECK_LOCK] = tell_lock,
		[BOTTLENECK_GIL] = tell_gil,	       [BOTTLENECK_SLOW_DISK] = tell_disk,
		[BOTTLENECK_FREQUENT_IO] = tell_disk,  [BOTTLENECK_THROTTLED_IO] = tell_throttle,
		[BOTTLENECK_RECLAIM] = tell_throttle,  [BOTTLENECK_NEIGHBOUR] = tell_neighbour,
		[BOTTLENECK_CPU_MAX] = tell_cpu_max,   [BOTTLENECK_STAGE] = tell_stage,
	};
	char *text = NULL;
	size_t size;
	struct teller teller = { open_memstream(&text, &size), names, bottleneck, percent };

	if (!teller.out)
		abort();
	tell[bottleneck->kind](&teller);
	if (fclose(teller.out))
		abort();
	return text;
}

void bottleneck_add_name(json_object *object, const char *key, const struct names *names, u32 name)
{
	if (name != NAME_UNKNOWN)
		json_add_text(object, key, names_text(names, name));
}

void bottleneck_add_occupation(json_object *object, const struct names *names,
			       const struct occupation *occupation)
{
	json_add_text(object, "state", activity_state_names[occupation->state]);
	bottleneck_add_name(object, "syscall", names, occupation->syscall);
	bottleneck_add_name(object, "object", names, occupation->object);
	bottleneck_add_name(object, "function", names, occupation->site.function);
	bottleneck_add_name(object, "caller", names, occupation->site.caller);
}

static void add_deadlock(json_object *threads, const struct names *names,
			 const struct deadlock *deadlock)
{
	for (u32 i = 0; i < MIN(deadlock->length, MAX_DEADLOCK_LINKS); i++) {
		const struct deadlock_link *link = &deadlock->links[i];
		json_object *thread = json_append_object(threads);

		json_add_number(thread, "tid", link->tid);
		bottleneck_add_name(thread, "comm", names, link->comm);
		bottleneck_add_name(thread, "object", names, link->object);
		json_add_number(thread, "holder_tid", link[1].tid);
		bottleneck_add_name(thread, "holder", names, link[1].comm);
		bottleneck_add_name(thread, "function", names, link->site.function);
	}
}

static void add_stage(json_object *finding, const struct names *names, const struct stage *stage)
{
	json_object *waiters = json_add_array(finding, "waiting_stages");

	for (u32 i = 0; i < stage->nr_waiters; i++)
		json_append_text(waiters, names_text(names, stage->waiters[i]));
	json_add_fraction(finding, "busy", stage->busy);
	json_add_number(finding, "threads_had", stage->threads);
	if (stage->threads_needed)
		json_add_number(finding, "threads_needed", stage->threads_needed);
}

void bottleneck_add_json(json_object *finding, const struct names *names,
			 const struct bottleneck *bottleneck)
{
	enum bottleneck_kind kind = bottleneck->kind;

	json_add_number(finding, "waited_ns", bottleneck->waited_ns);
	json_add_number(finding, "count", bottleneck->count);
	bottleneck_add_name(finding, "comm", names, bottleneck->waiter);
	bottleneck_add_name(finding, "syscall", names, bottleneck->syscall);
	bottleneck_add_name(finding, kind == BOTTLENECK_CPU_MAX ? "cgroup" : "object", names,
			    bottleneck->object);
	bottleneck_add_name(finding,
			    kind == BOTTLENECK_STAGE	 ? "stage" :
			    kind == BOTTLENECK_NEIGHBOUR ? "behind" :
							   "holder",
			    names, bottleneck->culprit);
	if (bottleneck->occupation.state != ACTIVITY_UNKNOWN)
		bottleneck_add_occupation(json_add_object(finding, "activity"), names,
					  &bottleneck->occupation);
	bottleneck_add_name(finding, "lock", names, bottleneck->lock);
	if (bottleneck->behind_lock_ns)
		json_add_number(finding, "lock_waited_ns", bottleneck->behind_lock_ns);
	if (kind == BOTTLENECK_DEADLOCK)
		add_deadlock(json_add_array(finding, "threads"), names, &bottleneck->deadlock);
	if (kind == BOTTLENECK_STAGE)
		add_stage(finding, names, &bottleneck->stage);
}
