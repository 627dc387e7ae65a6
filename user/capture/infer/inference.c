// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sys/eventfd.h>

#include "capture/infer/file_tracker.h"
#include "capture/infer/inference.h"
#include "util/stall.h"
#include "util/thread.h"

#define MAX_BACKLOG (16 << 20)

/* The thread's queue is a batch of fork and exit records, and of these. */
enum {
	NOTE_EXEC = 0x200, /* followed by the folder with its NUL, and the arguments */
	NOTE_MAP,	   /* followed by the path and a NUL */
	NOTE_FINISH,
};

struct note {
	struct wplat_record header;
	u32 pid;
	u32 user;
	u64 args_size;
};

struct inference {
	/* The caller's. */
	byte_vec gathered;
	bool is_urgent; /* what is gathered has files to look at before they change */
	bool finished;
	bool abandoned; /* the thread is blocked, and may yet use all of this */
	size_t backlog; /* the size of the queue at the latest exchange */
	u64 nr_dropped;
	pthread_t thread;
	int done; /* an eventfd, which the thread signals last */

	struct file_tracker tracker; /* the thread's */

	pthread_mutex_t lock; /* covers the rest */
	pthread_cond_t queued;
	pid_t tid;
	byte_vec queue;
	size_t nr_taken; /* bytes of the queue */
	byte_vec results;
};

static void move_bytes(byte_vec *to, byte_vec *from)
{
	if (from->count)
		bytes_append(to, from->at, from->count);
	from->count = 0;
}

static void take_exec(struct file_tracker *tracker, const struct note *note)
{
	const char *folder = (const char *)(note + 1);
	word_list words = {};

	words_add_args(&words, folder + strlen(folder) + 1, note->args_size);
	file_tracker_exec(
		tracker, note->pid, &words,
		(struct launch){ note->header.time, *folder == '/' ? folder : NULL, note->user });
	words_deinit(&words);
}

static void take(struct file_tracker *tracker, const struct wplat_record *record)
{
	const struct wplat_record_fork *fork = (const void *)record;
	const struct wplat_record_exit *exit = (const void *)record;
	const struct note *note = (const void *)record;

	switch (record->type) {
	case WPLAT_RECORD_FORK:
		file_tracker_fork(tracker, fork->pid, fork->parent_pid);
		break;
	case NOTE_EXEC:
		take_exec(tracker, note);
		break;
	case NOTE_MAP:
		file_tracker_map(tracker, record->time, note->pid, (const char *)(note + 1));
		break;
	case WPLAT_RECORD_EXIT:
		file_tracker_exit(tracker, record->time, exit->pid);
		bytes_append(&tracker->batch, exit, sizeof(*exit));
		break;
	default:
		file_tracker_finish(tracker, record->time);
	}
}

/* A record stays in the queue until it is dealt with, so that an exit is not lost with the thread. */
static void *work(void *context)
{
	struct inference *inference = context;
	byte_vec *queue = &inference->queue, copy = {};
	const struct wplat_record *record;

	pthread_mutex_lock(&inference->lock);
	inference->tid = gettid();
	do {
		while (!queue->count)
			pthread_cond_wait(&inference->queued, &inference->lock);
		record = (const void *)(queue->at + inference->nr_taken);
		copy.count = 0;
		bytes_append(&copy, record, record->size);
		record = (const void *)copy.at;
		pthread_mutex_unlock(&inference->lock);
		take(&inference->tracker, record);
		pthread_mutex_lock(&inference->lock);
		move_bytes(&inference->results, &inference->tracker.batch);
		inference->nr_taken += record->size;
		if (inference->nr_taken > queue->count / 2) {
			queue->count -= inference->nr_taken;
			memmove(queue->at, queue->at + inference->nr_taken, queue->count);
			inference->nr_taken = 0;
		}
	} while (record->type != NOTE_FINISH);
	pthread_mutex_unlock(&inference->lock);
	vec_deinit(&copy);
	eventfd_write(inference->done, 1);
	return NULL;
}

static void release(struct inference *inference)
{
	file_tracker_deinit(&inference->tracker);
	vec_deinit(&inference->gathered);
	vec_deinit(&inference->queue);
	vec_deinit(&inference->results);
	close_indirect(&inference->done);
	free(inference);
}

struct inference *inference_create(const struct capture_options *options)
{
	struct inference *inference;

	if (!options->file_uses || options->no_args || options->in_intervals ||
	    (options->target.command && path_is_on_server(".")))
		return NULL;
	inference = xnew(struct inference);
	*inference = (struct inference){ .done = eventfd(0, EFD_CLOEXEC),
					 .lock = PTHREAD_MUTEX_INITIALIZER,
					 .queued = PTHREAD_COND_INITIALIZER };
	file_tracker_init(&inference->tracker, options->files);
	batch_add_info(&inference->results, "files", "inferred");
	if (inference->done >= 0 &&
	    !thread_start_without_signals(&inference->thread, 0, work, inference))
		return inference;
	release(inference);
	return NULL;
}

void inference_destroy(struct inference *inference)
{
	byte_vec unwanted = {};

	inference_finish(inference, clock_now(), &unwanted);
	vec_deinit(&unwanted);
	if (inference && !inference->abandoned)
		release(inference);
}

static bool has_room(struct inference *inference)
{
	if (!inference || inference->finished)
		return false;
	if (inference->backlog + inference->gathered.count < MAX_BACKLOG)
		return true;
	inference->nr_dropped++;
	return false;
}

void inference_fork(struct inference *inference, const struct wplat_record_fork *fork)
{
	if (fork->pid == fork->tid && has_room(inference))
		bytes_append(&inference->gathered, fork, sizeof(*fork));
}

void inference_exec(struct inference *inference, u64 time, u32 pid, u32 user,
		    const struct proc_program *program)
{
	const char *folder = program->cwd ?: "";
	struct note *note;

	if (!has_room(inference))
		return;
	note = batch_add(&inference->gathered, NOTE_EXEC, time,
			 sizeof(*note) + strlen(folder) + 1 + program->args_size);
	*note = (struct note){ note->header, pid, user, program->args_size };
	memcpy(stpcpy((char *)(note + 1), folder) + 1, program->args, program->args_size);
	inference->is_urgent = true;
}

void inference_map(struct inference *inference, u64 time, u32 pid, const char *path)
{
	struct note *note;

	/* Anonymous memory is "//anon". */
	if (path[0] != '/' || path[1] == '/' || !has_room(inference))
		return;
	note = batch_add(&inference->gathered, NOTE_MAP, time, sizeof(*note) + strlen(path) + 1);
	note->pid = pid;
	memcpy(note + 1, path, strlen(path));
}

bool inference_exit(struct inference *inference, const struct wplat_record_exit *exit)
{
	if (!has_room(inference))
		return false;
	bytes_append(&inference->gathered, exit, sizeof(*exit));
	inference->is_urgent = true;
	return true;
}

void inference_exchange(struct inference *inference, byte_vec *batch)
{
	if (!inference || inference->finished)
		return;
	pthread_mutex_lock(&inference->lock);
	move_bytes(&inference->queue, &inference->gathered);
	move_bytes(batch, &inference->results);
	inference->backlog = inference->queue.count;
	pthread_mutex_unlock(&inference->lock);
	if (inference->is_urgent || inference->backlog > MAX_BACKLOG / 16)
		pthread_cond_signal(&inference->queued);
	if (inference->nr_dropped)
		batch_add_loss(batch, LOSS_FILE_USE, inference->nr_dropped);
	inference->is_urgent = false;
	inference->nr_dropped = 0;
}

static void take_back_exits(struct inference *inference, byte_vec *batch)
{
	batch_for_each(record, &inference->queue) {
		if ((const u8 *)record < inference->queue.at + inference->nr_taken)
			continue;
		if (record->type == WPLAT_RECORD_EXIT)
			bytes_append(batch, record, record->size);
		batch_add_loss(batch, LOSS_FILE_USE, 1);
	}
}

void inference_finish(struct inference *inference, u64 time, byte_vec *batch)
{
	pid_t tid;

	if (!inference || inference->finished)
		return;
	batch_add(&inference->gathered, NOTE_FINISH, time, sizeof(struct wplat_record));
	inference->is_urgent = true;
	inference_exchange(inference, batch);
	inference->finished = true;
	pthread_mutex_lock(&inference->lock);
	tid = inference->tid;
	pthread_mutex_unlock(&inference->lock);
	inference->abandoned = !stall_wait_for(inference->done, tid);
	if (inference->abandoned)
		pthread_detach(inference->thread);
	else
		pthread_join(inference->thread, NULL);
	pthread_mutex_lock(&inference->lock);
	move_bytes(batch, &inference->results);
	take_back_exits(inference, batch);
	pthread_mutex_unlock(&inference->lock);
}
