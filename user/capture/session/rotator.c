// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <unistd.h>

#include "capture/session/rotator.h"
#include "store/event_choice.h"
#include "capture/session/setup.h"

static struct error *open_interval(int *fd)
{
	*fd = memfd_create("interval", MFD_CLOEXEC);
	return *fd < 0 ? error_from_errno("cannot make room for an interval") : NULL;
}

struct error *rotator_init(struct rotator *rotator)
{
	*rotator = (struct rotator){ .previous_fd = -1 };
	return open_interval(&rotator->fd);
}

static void drop_previous(struct rotator *rotator)
{
	if (rotator->previous_writer)
		writer_destroy(rotator->previous_writer);
	close_indirect(&rotator->previous_fd);
	rotator->previous_writer = NULL;
	rotator->previous_fd = -1;
}

void rotator_deinit(struct rotator *rotator)
{
	drop_previous(rotator);
	close_indirect(&rotator->fd);
}

void rotator_prepare(struct session *session)
{
	session->next_checkpoint = 0;
}

/* The recorder's thread has the old writer until it comes to this record, and the new one after. */
struct error *rotator_rotate(struct rotator *rotator, struct session *session)
{
	struct record_rotate *rotate;
	int fd;
	struct error *error = open_interval(&fd);

	if (error)
		return error;
	*rotator = (struct rotator){ fd, rotator->fd, session->writer, rotator->nr_rotations + 1 };
	session->writer = writer_create(fd);
	setup_write(session->writer, session->options, session->engine->type->name);
	rotate = batch_add(&session->batch, RECORD_ROTATE, 0, sizeof(*rotate));
	rotate->writer = session->writer;
	return NULL;
}

bool rotator_is_ready(const struct rotator *rotator, const struct session *session)
{
	return rotator_is_busy(rotator) && session->progress.nr_rotations == rotator->nr_rotations;
}

struct error *rotator_take(struct rotator *rotator, struct interval *interval)
{
	int fd = rotator_is_busy(rotator) ? rotator->previous_fd : rotator->fd;
	struct error *error;

	interval->size = lseek(fd, 0, SEEK_END);
	interval->bytes = mmap(NULL, interval->size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (interval->bytes == MAP_FAILED)
		return error_from_errno("cannot read an interval");
	drop_previous(rotator);
	error = recording_init(&interval->rec, interval->bytes, interval->size, "an interval", 0) ?:
			recording_choose_event(&interval->rec, NULL, WANT_ANY);
	if (error)
		munmap(interval->bytes, interval->size);
	return error;
}

void interval_deinit(struct interval *interval)
{
	recording_deinit(&interval->rec);
	munmap(interval->bytes, interval->size);
}
