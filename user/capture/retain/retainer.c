// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "capture/retain/retainer.h"
#include "capture/retain/triggers.h"
#include "capture/session/setup.h"
#include "util/file.h"

/* A segment is this part of a bound, so the folder holds at least the rest of it. */
#define SEGMENTS_IN_BOUND 16
/* The recorder remembers all that it has named in a segment, so these bound its memory. */
#define LONGEST_SEGMENT (300 * NS_PER_S)
#define LARGEST_SEGMENT (4ULL << 20)
/* The wall clock is slewed along with the monotonic one, so only a step moves them apart. */
#define SMALLEST_STEP (10 * NS_PER_MS)
#define ROOM_TO_RESUME (256ULL << 10)
#define RETRY_INTERVAL (5 * NS_PER_S)
/* How much a trigger's copy has of the time before its cause began. */
#define BEFORE_TRIGGER (60 * NS_PER_S)
#define SIGNAL_INTERVAL NS_PER_S

struct retainer {
	struct segmenter segmenter;
	const struct retention *retention;
	const struct capture_options *options;
	const char *engine;
	char *run;
	char *boot;
	struct segment_files segments;
	struct triggers triggers;
	u64 segment_ns;

	/* The segment that is being written. */
	struct writer *writer;
	struct writer *previous_writer;
	u64 number; /* within the run; it skips one where time is missing */
	u64 began;
	u64 written_until;
	u64 full_size;
	u64 clock_zero;
	int failure; /* why it has been given up, or 0 */
	u64 failed;  /* when */

	bool paused;
	bool told_of_room;
	bool told_of_bound;
	_Atomic u64 asked; /* when a copy was asked for, or 0 */
	u64 answered;

	pthread_mutex_t lock; /* covers the rest */
	retainer_notice_vec notices;
	struct retainer_status status;
};

static struct retainer *retainer_of(struct segmenter *segmenter)
{
	return container_of(segmenter, struct retainer, segmenter);
}

static void say(struct retainer *retainer, bool warning, struct error *text)
{
	pthread_mutex_lock(&retainer->lock);
	*vec_push(&retainer->notices) = (struct retainer_notice){ text, warning };
	pthread_mutex_unlock(&retainer->lock);
}

static bool is_lack_of_room(int code)
{
	return code == ENOSPC || code == EDQUOT;
}

/* Being preempted between the two clocks would look like a step. */
static u64 read_clock_zero(void)
{
	struct timespec date;
	u64 before;

	for (int tries = 0; tries < 10; tries++) {
		before = clock_now();
		clock_gettime(CLOCK_REALTIME, &date);
		if (clock_now() - before < SMALLEST_STEP / 10)
			break;
	}
	return date.tv_sec * NS_PER_S + date.tv_nsec - before;
}

static u64 choose_full_size(const struct retainer *retainer)
{
	u64 room = retainer->segments.bytes + segment_files_free_bytes(&retainer->segments);

	return MIN(MIN(retainer->retention->bytes ?: room, room) / SEGMENTS_IN_BOUND,
		   LARGEST_SEGMENT);
}

/* With a block or two, it would resume and pause again and again. */
static bool waits_for_room(const struct retainer *retainer)
{
	return retainer->failure == ENOSPC &&
	       segment_files_free_bytes(&retainer->segments) < ROOM_TO_RESUME;
}

static struct writer *next(struct segmenter *segmenter, u64 time)
{
	struct retainer *retainer = retainer_of(segmenter);
	auto_free char *number = xformat("%llu", retainer->number++);
	struct writer *writer;

	if (waits_for_room(retainer))
		retainer->segments.open_failure = ENOSPC;
	else
		segment_files_open(&retainer->segments);
	retainer->previous_writer = retainer->writer;
	retainer->writer = writer = writer_create_on(&retainer->segments.sink);
	retainer->began = retainer->written_until = time;
	retainer->full_size = choose_full_size(retainer);
	retainer->clock_zero = read_clock_zero();
	retainer->failure = 0;
	setup_write(writer, retainer->options, retainer->engine);
	writer_info_number(writer, "clock-zero", retainer->clock_zero);
	writer_info(writer, "run", retainer->run);
	writer_info(writer, "boot", retainer->boot);
	writer_info(writer, "segment", number);
	writer_info_number(writer, "segment-start", time);
	/* A failure sticks, so the first checkpoint meets it again. */
	error_destroy(writer_commit(writer, false));
	return writer;
}

static struct writer *begin(struct segmenter *segmenter, const char *engine)
{
	retainer_of(segmenter)->engine = engine;
	return next(segmenter, clock_now());
}

static void observe(struct segmenter *segmenter, const struct wplat_record *record,
		    const char *name)
{
	const struct wplat_record_scope *scope = (const void *)record;
	struct retainer *retainer = retainer_of(segmenter);

	/* The first segment was opened before the engine started. */
	if (record->type == WPLAT_RECORD_SCOPE && !scope->scope)
		retainer->written_until = MAX(retainer->written_until, scope->began);
	triggers_take(&retainer->triggers, record, name);
}

static bool signal_is_due(const struct retainer *retainer, u64 time)
{
	u64 asked = retainer->asked;

	return asked && asked <= time && time - retainer->answered >= SIGNAL_INTERVAL;
}

static bool trigger_is_due(const struct retainer *retainer, u64 time)
{
	const struct trigger *trigger = &retainer->triggers.pending;

	return trigger->text && trigger->time + retainer->retention->save_after_ns <= time;
}

static bool may_resume(const struct retainer *retainer, u64 time)
{
	if (retainer->failure == ENOSPC)
		return !waits_for_room(retainer);
	return retainer->failure == EMSGSIZE || time - retainer->failed >= RETRY_INTERVAL;
}

static bool is_due(struct segmenter *segmenter, u64 time)
{
	struct retainer *retainer = retainer_of(segmenter);
	s64 step = (s64)(read_clock_zero() - retainer->clock_zero);

	if (signal_is_due(retainer, time) || trigger_is_due(retainer, time))
		return true;
	if (retainer->failure && may_resume(retainer, time))
		return true;
	return time + segmenter->checkpoint_interval / 2 >=
		       retainer->began + retainer->segment_ns ||
	       (!retainer->failure && (writer_size(retainer->writer) >= retainer->full_size ||
				       (u64)llabs(step) >= SMALLEST_STEP));
}

static void save(struct retainer *retainer, enum copy_cause cause, u64 ns, const char *why)
{
	auto_free char *path = NULL;
	struct error *error = copy_make(&retainer->segments, cause, ns, why, &path);

	say(retainer, error, error ?: error_create("saved %s: %s", path, why));
}

static void save_for_signal(struct retainer *retainer, u64 time)
{
	u64 asked = retainer->asked;

	/* One that has come since the checkpoint gets a copy of its own. */
	if (asked <= time)
		atomic_compare_exchange_strong(&retainer->asked, &asked, 0);
	retainer->answered = time;
	save(retainer, COPY_SIGNAL, ~0ULL, "SIGUSR2 asked for it");
}

static void save_for_trigger(struct retainer *retainer, u64 time)
{
	const struct trigger *trigger = &retainer->triggers.pending;

	save(retainer, trigger->cause, time - MIN(trigger->began, time) + BEFORE_TRIGGER,
	     trigger->text);
	triggers_clear(&retainer->triggers);
}

static void give_up_segment(struct retainer *retainer, int code, u64 time)
{
	const char *path = retainer->segments.path;

	retainer->failure = errno = code;
	retainer->failed = time;
	retainer->number++;
	if (code == EMSGSIZE && !retainer->told_of_bound)
		say(retainer, true,
		    error_remedy(error_create("%s has gaps: one second's records exceed its bound",
					      path),
				 "give --retain a larger size, or sample less with -F"));
	else if (code != EMSGSIZE && !retainer->paused)
		say(retainer, true,
		    error_remedy(error_from_errno("paused: cannot write to %s", path), "%s",
				 is_lack_of_room(code) ?
					 "free some space, and it goes on by itself" :
					 "it tries again every few seconds"));
	retainer->told_of_bound |= code == EMSGSIZE;
	retainer->paused |= code != EMSGSIZE;
	segment_files_close(&retainer->segments);
}

static void note_written(struct retainer *retainer, u64 time)
{
	if (segment_files_advance(&retainer->segments, time - MIN(retainer->written_until, time))) {
		give_up_segment(retainer, errno, time);
		return;
	}
	retainer->written_until = time;
	if (retainer->paused)
		say(retainer, false,
		    error_create("resumed: %s takes writes again", retainer->segments.path));
	retainer->paused = false;
}

static void publish_status(struct retainer *retainer)
{
	const struct segment_files *segments = &retainer->segments;
	u64 oldest_ns = segments->list.count ? segments->list.at->start_ms * NS_PER_MS :
					       segments->recorded_ns;

	pthread_mutex_lock(&retainer->lock);
	retainer->status =
		(struct retainer_status){ segments->recorded_ns - oldest_ns, segments->bytes };
	pthread_mutex_unlock(&retainer->lock);
}

static struct error *committed(struct segmenter *segmenter, u64 time, bool ends_file,
			       struct error *failure)
{
	struct retainer *retainer = retainer_of(segmenter);
	struct segment_files *segments = &retainer->segments;
	int code = failure ? failure->code : 0;

	error_destroy(failure);
	if (retainer->previous_writer)
		writer_destroy(retainer->previous_writer);
	retainer->previous_writer = NULL;
	if (segment_files_folder_is_gone(segments))
		return error_remedy(error_create("%s has been removed", segments->path),
				    "start the recorder again, and it makes a new folder");
	if (segments->made_room && !retainer->told_of_room)
		say(retainer, true,
		    error_remedy(
			    error_create("the disk is full, so %s is losing its oldest part early",
					 segments->path),
			    "free some space, or give --retain a size that fits"));
	retainer->told_of_room = segments->made_room;
	if (code && !retainer->failure)
		give_up_segment(retainer, code, time);
	else if (!retainer->failure)
		note_written(retainer, time);
	if (ends_file)
		segment_files_close(segments);
	if (ends_file && signal_is_due(retainer, time))
		save_for_signal(retainer, time);
	if (ends_file && trigger_is_due(retainer, time))
		save_for_trigger(retainer, time);
	triggers_end_checkpoint(&retainer->triggers, time);
	publish_status(retainer);
	return NULL;
}

/* Where /proc is closed to us, the time and our pid do. */
static char *read_id(const char *name)
{
	auto_free char *text = file_read(NULL, "/proc/sys/kernel/random/%s", name);

	return text ? xstrndup_text(text, strcspn(text, "\n")) :
		      xformat("%llx-%x", read_clock_zero() + clock_now(), getpid());
}

struct error *retainer_create(const char *path, const struct retention *retention,
			      const struct capture_options *options, const struct invoker *owner,
			      struct retainer **result)
{
	u64 segment_ns = MIN(retention->time_ns / SEGMENTS_IN_BOUND ?: ~0ULL, LONGEST_SEGMENT);
	struct retainer *retainer = *result = xnew(struct retainer);

	*retainer = (struct retainer){
		.segmenter = { MIN(segment_ns, NS_PER_S), begin, observe, is_due, committed, next },
		.retention = retention,
		.options = options,
		.run = read_id("uuid"),
		.boot = read_id("boot_id"),
		.segments = { .fd = -1, .open_fd = -1 },
		.segment_ns = segment_ns,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	return triggers_init(&retainer->triggers, retention, options) ?:
		       segment_files_init(&retainer->segments, path, retention, owner);
}

void retainer_destroy(struct retainer *retainer)
{
	if (!retainer)
		return;
	if (retainer->previous_writer)
		writer_destroy(retainer->previous_writer);
	if (retainer->writer)
		writer_destroy(retainer->writer);
	segment_files_deinit(&retainer->segments);
	triggers_deinit(&retainer->triggers);
	vec_for_each(notice, &retainer->notices)
		error_destroy(notice->text);
	vec_deinit(&retainer->notices);
	free(retainer->run);
	free(retainer->boot);
	free(retainer);
}

struct segmenter *retainer_segmenter(struct retainer *retainer)
{
	return &retainer->segmenter;
}

int retainer_folder_fd(const struct retainer *retainer)
{
	return retainer->segments.fd;
}

void retainer_ask_for_copy(struct retainer *retainer)
{
	retainer->asked = clock_now();
}

retainer_notice_vec retainer_poll(struct retainer *retainer, struct retainer_status *status)
{
	retainer_notice_vec notices;

	pthread_mutex_lock(&retainer->lock);
	notices = retainer->notices;
	retainer->notices = (retainer_notice_vec){};
	*status = retainer->status;
	pthread_mutex_unlock(&retainer->lock);
	return notices;
}

void retainer_finish(struct retainer *retainer)
{
	segment_files_close(&retainer->segments);
	if (retainer->asked)
		save_for_signal(retainer, retainer->written_until);
	if (retainer->triggers.pending.text)
		save_for_trigger(retainer, retainer->written_until);
}
