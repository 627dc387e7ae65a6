// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/service/bottlenecks.h"
#include "analysis/service/root_causes.h"
#include "analysis/service/stages.h"
#include "analysis/service/work_clock.h"

/* Parts of the time in which any thread had work. Some interrupt or kernel thread always runs. */
#define LEAST_COST 0.05
#define LEAST_COST_OF_NEIGHBOURS 0.1
/* A service that is nearly idle has no bottleneck, whatever its few moments of work go on. */
#define LEAST_OF_ELAPSED 100 /* one part in so many */
#define LEAST_NS (20 * NS_PER_MS)
/* A disk is slow if most of the time goes on waits as long as this. */
#define SLOW_IO (2 * NS_PER_MS)

const char *const bottleneck_kind_names[NR_BOTTLENECK_KINDS] = {
	"",	   "deadlock",	"lock",	   "gil",      "slow-disk", "frequent-io", "throttled-io",
	"reclaim", "neighbour", "cpu-max", "pipeline",
};

static double part_of(struct holdup_span part, u64 whole_ns)
{
	return ratio(holdups_length(part), whole_ns);
}

static struct holdup_span rest_of(struct holdup_span span, struct holdup_span front)
{
	return (struct holdup_span){ span.at + front.count, span.count - front.count };
}

static void add_waiters(struct bottleneck *bottleneck, struct holdup_span all)
{
	struct holdup_span span = all;

	bottleneck->waiter = holdups_narrow(&span, HOLDUP_WAITER);
	bottleneck->waiter_part = part_of(span, bottleneck->waited_ns);
	for (span = all; span.count && bottleneck->nr_steps < MAX_BOTTLENECK_STEPS;
	     span = all = rest_of(all, span)) {
		u32 step = holdups_narrow(&span, HOLDUP_STEP);

		if (bottleneck->nr_steps && part_of(span, bottleneck->waited_ns) < 0.1)
			break;
		bottleneck->steps[bottleneck->nr_steps++] = step;
	}
}

/* Of the holdups, those that waited for it themselves. */
static void add_waits(struct bottleneck *bottleneck, struct holdup_span all)
{
	struct holdup_span own = holdups_split(all, HOLDUP_LOCK, NAME_UNKNOWN);
	u64 own_ns = holdups_length(own), slow_ns = 0;

	bottleneck->behind_lock_ns = bottleneck->waited_ns - own_ns;
	bottleneck->lock = holdups_commonest(rest_of(all, own), HOLDUP_LOCK);
	for (size_t i = 0; i < own.count; i++) {
		u64 ns = own.at[i].end - own.at[i].start;

		bottleneck->count += own.at[i].begins_wait;
		slow_ns += ns >= SLOW_IO ? ns : 0;
	}
	bottleneck->mean_ns = scale(own_ns, 1, bottleneck->count);
	if (bottleneck->kind == BOTTLENECK_SLOW_DISK && slow_ns < own_ns / 2)
		bottleneck->kind = BOTTLENECK_FREQUENT_IO;
}

/* What is unknown gives way to the next, which is then shown with its part. */
static struct holdup_span known(struct holdup_span all, enum holdup_label label)
{
	return rest_of(all, holdups_split(all, label, NAME_UNKNOWN));
}

static void describe(struct bottleneck *bottleneck, struct holdup_span all)
{
	struct holdup_span span;

	bottleneck->waited_ns = holdups_length(all);
	add_waiters(bottleneck, all);
	add_waits(bottleneck, all);
	span = known(all, HOLDUP_OBJECT);
	bottleneck->object = holdups_narrow(&span, HOLDUP_OBJECT);
	bottleneck->object_part = part_of(span, bottleneck->waited_ns);
	bottleneck->object_kind = holdups_commonest(span, HOLDUP_OBJECT_KIND);
	bottleneck->syscall = holdups_commonest(span.count ? span : all, HOLDUP_SYSCALL);
	if (bottleneck->kind != BOTTLENECK_LOCK && bottleneck->kind != BOTTLENECK_GIL &&
	    bottleneck->kind != BOTTLENECK_NEIGHBOUR)
		return;
	span = known(all, HOLDUP_CULPRIT);
	bottleneck->culprit = holdups_narrow(&span, HOLDUP_CULPRIT);
	bottleneck->culprit_part = part_of(span, bottleneck->waited_ns);
	if (bottleneck->kind != BOTTLENECK_NEIGHBOUR)
		bottleneck->occupation = holdups_occupation(span);
}

static bool costs_enough(const struct bottleneck *bottleneck, const struct work_clock *clock,
			 u64 least_ns)
{
	double least =
		bottleneck->kind == BOTTLENECK_NEIGHBOUR ? LEAST_COST_OF_NEIGHBOURS : LEAST_COST;

	return bottleneck->wall_ns >= least_ns &&
	       ratio(bottleneck->wall_ns, clock->working_ns) >= least;
}

static int compare_holdups(const void *left, const void *right)
{
	const struct holdup *a = left, *b = right;

	return COMPARE(a->place, b->place)	 ?:
		       COMPARE(a->kind, b->kind) ?:
						   COMPARE(a->group, b->group);
}

static void find_in_scope(struct selection *selection, enum target target, struct holdup_span all,
			  const struct deadlocks *deadlocks, bottleneck_vec *bottlenecks)
{
	u32 place = all.at->place;
	u64 least_ns = MAX(LEAST_NS, selection->stretches[place].elapsed_ns / LEAST_OF_ELAPSED);
	struct work_clock clock = {};

	for (struct holdup_span rest = all, group; rest.count; rest = rest_of(rest, group)) {
		struct bottleneck bottleneck = { rest.at->kind, .place = place };
		bool is_deadlock = bottleneck.kind == BOTTLENECK_DEADLOCK;

		group = (struct holdup_span){
			rest.at, vec_count_leading(each, &rest, !compare_holdups(each, rest.at))
		};
		if (!is_deadlock && (!bottleneck.kind || target == TARGET_BUILD ||
				     holdups_length(group) < least_ns))
			continue;
		/* It takes more memory than all the rest. */
		if (!clock.readings.count)
			work_clock_init(&clock, selection_running(selection),
					selection->scopes.at[place], all);
		bottleneck.wall_ns = work_clock_share(&clock, group);
		if (is_deadlock)
			bottleneck.deadlock = deadlocks->all.at[group.at->group];
		else if (!costs_enough(&bottleneck, &clock, least_ns))
			continue;
		describe(&bottleneck, group);
		*vec_push(bottlenecks) = bottleneck;
	}
	work_clock_deinit(&clock);
}

static void find_held_up(struct selection *selection, const enum target *targets,
			 const struct call_sites *sites, const struct deadlocks *deadlocks,
			 bottleneck_vec *bottlenecks)
{
	holdup_vec holdups = {};
	struct holdup_span all, scope;

	root_causes_find(selection, sites, deadlocks, &holdups);
	vec_sort(&holdups, compare_holdups);
	for (all = (struct holdup_span){ holdups.at, holdups.count }; all.count;
	     all = rest_of(all, scope)) {
		scope = (struct holdup_span){
			all.at, vec_count_leading(each, &all, each->place == all.at->place)
		};
		find_in_scope(selection, targets[scope.at->place], scope, deadlocks, bottlenecks);
	}
	vec_deinit(&holdups);
}

static bool has_any_service(const struct selection *selection, const enum target *targets)
{
	for (u32 place = 0; place < selection->scopes.count; place++)
		if (targets[place] != TARGET_BUILD)
			return true;
	return false;
}

bool bottlenecks_need_code(struct selection *selection)
{
	auto_free enum target *targets = NULL;

	if (!recording_says(selection->rec, "off-cpu", "yes"))
		return false;
	targets = targets_create(selection);
	return has_any_service(selection, targets);
}

void bottlenecks_find(struct selection *selection, const enum target *targets,
		      bottleneck_vec *bottlenecks)
{
	bool has_service = has_any_service(selection, targets);
	struct deadlocks deadlocks;
	struct call_sites sites;

	if (!recording_says(selection->rec, "off-cpu", "yes"))
		return;
	call_sites_init(&sites, &selection->names);
	deadlocks_init(&deadlocks, selection, &sites);
	if (has_service || deadlocks.all.count)
		find_held_up(selection, targets, &sites, &deadlocks, bottlenecks);
	if (has_service)
		stages_find(selection, &sites, targets, bottlenecks);
	deadlocks_deinit(&deadlocks);
	call_sites_deinit(&sites);
}
