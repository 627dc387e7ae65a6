// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <unistd.h>

#include "capture/reel.h"
#include "capture/setup.h"

static struct error *open_interval(int *fd)
{
	*fd = memfd_create("interval", MFD_CLOEXEC);
	return *fd < 0 ? error_from_errno("cannot make room for an interval") : NULL;
}

struct error *reel_init(struct reel *reel)
{
	*reel = (struct reel){ .cut_fd = -1 };
	return open_interval(&reel->fd);
}

static void drop_cut(struct reel *reel)
{
	if (reel->cut_writer)
		writer_destroy(reel->cut_writer);
	close_indirect(&reel->cut_fd);
	reel->cut_writer = NULL;
	reel->cut_fd = -1;
}

void reel_deinit(struct reel *reel)
{
	drop_cut(reel);
	close_indirect(&reel->fd);
}

void reel_prepare(struct session *session)
{
	session->next_checkpoint = 0;
}

/* The recorder's thread has the old writer until it comes to this record, and the new one after. */
struct error *reel_cut(struct reel *reel, struct session *session)
{
	struct record_turn *turn;
	int fd;
	struct error *error = open_interval(&fd);

	if (error)
		return error;
	*reel = (struct reel){ fd, reel->fd, session->writer, reel->nr_cuts + 1 };
	session->writer = writer_create(fd);
	setup_write(session->writer, session->options, session->engine->type->name);
	turn = batch_add(&session->batch, RECORD_TURN, 0, sizeof(*turn));
	turn->writer = session->writer;
	return NULL;
}

bool reel_is_ready(const struct reel *reel, const struct session *session)
{
	return reel_is_busy(reel) && session->tally.nr_turns == reel->nr_cuts;
}

struct error *reel_take(struct reel *reel, struct interval *interval)
{
	int fd = reel_is_busy(reel) ? reel->cut_fd : reel->fd;
	struct error *error;

	interval->size = lseek(fd, 0, SEEK_END);
	interval->bytes = mmap(NULL, interval->size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (interval->bytes == MAP_FAILED)
		return error_from_errno("cannot read an interval");
	drop_cut(reel);
	error = recording_init(&interval->rec, interval->bytes, interval->size, "an interval", 0);
	if (error)
		munmap(interval->bytes, interval->size);
	return error;
}

void interval_deinit(struct interval *interval)
{
	recording_deinit(&interval->rec);
	munmap(interval->bytes, interval->size);
}
