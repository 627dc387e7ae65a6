// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/on_cpu.h"
#include "analysis/query/span_choice.h"
#include "analysis/query/span_windows.h"

/* The rest of its length is blocked time. */
struct span_window {
	u64 start;
	u64 end;
	u64 running_ns;
	u64 runnable_ns;
};

struct thread_windows {
	VEC(struct span_window) windows; /* in order, and apart */
	const struct account *account;	 /* of the last */
	u32 place;
	u64 running_ns;
};

struct span_windows {
	struct selection *selection;
	VEC(struct thread_windows) threads;
	struct map index;	  /* from a place and a thread's id, to one of those + 1 */
	struct span_times *times; /* by place */
};

static u64 key_of(u32 place, const struct account *account)
{
	return (u64)place << 32 | account->label.tid;
}

static const struct thread_windows *thread_of(const struct span_windows *windows,
					      const struct sample_labels *labels)
{
	u32 number = labels->account ?
			     map_get(&windows->index, key_of(labels->place, labels->account)) :
			     0;

	return number ? &windows->threads.at[number - 1] : NULL;
}

/* A span does not say when it ran, so a part of it has the proportions of the whole. */
static struct span_window part_of(struct span_window whole, u64 start, u64 end)
{
	u64 length = whole.end - whole.start;

	return (struct span_window){ start, end, scale(whole.running_ns, end - start, length),
				     scale(whole.runnable_ns, end - start, length) };
}

static struct span_window cut_to_stretch(struct selection *selection, struct span_window whole,
					 const struct account *account)
{
	u64 start = MAX(whole.start, selection->from), end = MIN(whole.end, selection->to);
	struct span_window part;

	if (start == whole.start && end == whole.end)
		return whole;
	part = part_of(whole, start, MAX(start, end));
	if (selection_clocks(selection)->by_account) {
		struct run_clock clock = run_clock_of_account(
			selection_clocks(selection), account - selection->rec->accounts.at);
		u64 ran = run_clock_between(clock, start, end);

		part.running_ns = MIN(ran, whole.running_ns);
		part.runnable_ns = scale(whole.runnable_ns, part.end - start - part.running_ns,
					 whole.end - whole.start - whole.running_ns);
	}
	return part;
}

/* They come in the order of their ends, so a window can only cover or overlap the last few. */
static void add_window(struct thread_windows *thread, struct span_window window)
{
	const struct span_window *all = thread->windows.at;
	size_t *count = &thread->windows.count;

	if (*count && all[*count - 1].end > window.end)
		return;
	while (*count && all[*count - 1].start >= window.start)
		--*count;
	if (*count && all[*count - 1].end > window.start)
		window = part_of(window, all[*count - 1].end, window.end);
	if (window.start < window.end)
		*vec_push(&thread->windows) = window;
}

static void add_span(const struct placed_span *placed, void *context)
{
	struct span_windows *windows = context;
	const struct span *span = placed->span;
	struct span_window window = { span->began, span_end(span), span->running_ns,
				      span->runnable_ns };
	u32 number;

	if (!placed->account || !span_is_plain(span) || window.end < window.start)
		return;
	number = map_get(&windows->index, key_of(placed->place, placed->account));
	if (!number) {
		*vec_push(&windows->threads) = (struct thread_windows){ .place = placed->place };
		number = windows->threads.count;
		map_set(&windows->index, key_of(placed->place, placed->account), number);
	}
	windows->times[placed->place].count++;
	windows->threads.at[number - 1].account = placed->account;
	add_window(&windows->threads.at[number - 1],
		   cut_to_stretch(windows->selection, window, placed->account));
}

struct span_windows *span_windows_create(struct selection *selection)
{
	struct span_windows *windows = xnew(struct span_windows);

	windows->selection = selection;
	windows->times = xcalloc_array(selection->scopes.count, sizeof(*windows->times));
	span_choice_for_each(selection, add_span, windows);
	vec_for_each(thread, &windows->threads) {
		struct span_times *times = &windows->times[thread->place];

		vec_for_each(window, &thread->windows) {
			u64 length = window->end - window->start;

			thread->running_ns += window->running_ns;
			times->length_ns += length;
			times->runnable_ns += window->runnable_ns;
			times->blocked_ns +=
				length - MIN(length, window->running_ns + window->runnable_ns);
		}
		times->running_ns += thread->running_ns;
	}
	return windows;
}

void span_windows_destroy(struct span_windows *windows)
{
	if (!windows)
		return;
	vec_for_each(thread, &windows->threads)
		vec_deinit(&thread->windows);
	vec_deinit(&windows->threads);
	map_deinit(&windows->index);
	free(windows->times);
	free(windows);
}

void selection_choose_spans(struct selection *selection, const struct filter *filter)
{
	span_windows_destroy(selection->spans);
	selection->spans = NULL;
	selection->filter = selection->matcher.filter = filter;
}

struct span_times span_windows_times(const struct span_windows *windows, u32 place)
{
	return windows->times[place];
}

/* The first that ends after @time, or NULL. */
static const struct span_window *window_after(const struct thread_windows *thread, u64 time)
{
	size_t past;

	if (!thread)
		return NULL;
	past = vec_count_leading(window, &thread->windows, window->end <= time);
	return past < thread->windows.count ? &thread->windows.at[past] : NULL;
}

u64 span_windows_next(const struct span_windows *windows, const struct sample_labels *labels,
		      u64 *start)
{
	const struct span_window *window = window_after(thread_of(windows, labels), *start);

	*start = window ? MAX(*start, window->start) : ~0ULL;
	return window ? window->end : ~0ULL;
}

/* The CPU weights of a thread's samples in its windows: of all, and of those given so far. */
struct sharing {
	u64 all;
	u64 seen;
};

struct sample_reader {
	const struct span_windows *windows;
	struct sharing *sharings;	/* by thread */
	weighted_sample_visitor *visit; /* NULL while they are being added up */
	void *context;
};

static void read_sample(const struct weighted_sample *sample, void *context)
{
	const struct sample_reader *reader = context;
	const struct thread_windows *thread = thread_of(reader->windows, &sample->labels);
	const struct span_window *window = window_after(thread, sample->time - 1);
	struct weighted_sample scaled = *sample;
	struct sharing *sharing;
	u64 given;

	if (!sample->count || !window || window->start >= sample->time)
		return;
	sharing = &reader->sharings[thread - reader->windows->threads.at];
	/* A count is not scaled to the time that the spans ran. */
	if (sample->counts_events) {
		if (reader->visit)
			reader->visit(sample, reader->context);
		return;
	}
	if (!reader->visit) {
		sharing->all += sample->weight.cpu_ns;
		return;
	}
	given = scale(thread->running_ns, sharing->seen, sharing->all);
	sharing->seen += sample->weight.cpu_ns;
	scaled.weight.cpu_ns = scale(thread->running_ns, sharing->seen, sharing->all) - given;
	scaled.weight.wall_ns =
		scale(scaled.weight.cpu_ns, sample->weight.wall_ns, sample->weight.cpu_ns);
	reader->visit(&scaled, reader->context);
}

static void give_unsampled(const struct sample_reader *reader, const struct thread_windows *thread)
{
	struct weight total = thread->account->total;
	struct weighted_sample sample =
		selection_sample(reader->windows->selection, thread->account, SOURCE_ON_CPU);

	sample.labels.syscall = SYSCALL_UNSAMPLED;
	sample.labels.parallelism = on_cpu_average_parallelism(total);
	sample.stand_in = NAME_UNSAMPLED;
	sample.time = thread->windows.at[thread->windows.count - 1].end;
	sample.weight = (struct weight){ scale(thread->running_ns, total.wall_ns, total.cpu_ns),
					 thread->running_ns };
	reader->visit(&sample, reader->context);
}

void span_windows_for_each_sample(struct selection *selection, weighted_sample_visitor *visit,
				  void *context)
{
	const struct span_windows *windows = selection_spans(selection);
	auto_free struct sharing *sharings =
		xcalloc_array(windows->threads.count, sizeof(*sharings));
	struct sample_reader reader = { windows, sharings, .context = context };

	on_cpu_for_each_sample(selection, read_sample, &reader);
	reader.visit = visit;
	on_cpu_for_each_sample(selection, read_sample, &reader);
	vec_for_each(thread, &windows->threads)
		if (thread->running_ns && !selection->counts_events &&
		    !sharings[thread - windows->threads.at].all)
			give_unsampled(&reader, thread);
}
