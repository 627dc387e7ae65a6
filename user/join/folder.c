// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "join/folder.h"
#include "store/segment_name.h"

/* The recorder deletes the oldest first, and an open file outlives that. */
#define MAX_HELD_OPEN 256
#define MAX_FIRST_CHUNK (FORMAT_MAX_CHUNK + (1U << 20))
/* Reading two clocks one after the other gives a difference that varies by less. */
#define LEAST_CLOCK_STEP (10 * NS_PER_MS)

static int is_segment(const struct dirent *entry)
{
	return segment_name_is_valid(entry->d_name);
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static void forget_segments(struct folder *folder)
{
	vec_for_each(segment, &folder->all) {
		free(segment->name);
		close_indirect(&segment->fd);
		if (segment->fault)
			error_destroy(segment->fault);
	}
	folder->all.count = 0;
}

/* With @newest, it leaves out those that are newer. */
static bool list_until(struct folder *folder, const char *newest)
{
	struct dirent **entries;
	int count = scandirat(folder->fd, ".", &entries, is_segment, by_name);

	forget_segments(folder);
	for (int i = 0; i < count; i++) {
		if (!newest || strcmp(entries[i]->d_name, newest) <= 0)
			*vec_push(&folder->all) =
				(struct segment){ xformat("%s", entries[i]->d_name), .fd = -1 };
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return count >= 0;
}

/* A listing can miss a file that is made meanwhile, and yet have a later one. A second cannot. */
static bool list(struct folder *folder)
{
	auto_free char *newest = NULL;

	if (!list_until(folder, NULL))
		return false;
	if (!folder->all.count)
		return true;
	newest = xformat("%s", folder->all.at[folder->all.count - 1].name);
	return list_until(folder, newest);
}

static void give_up(struct segment *segment, struct error *fault)
{
	segment->state = SEGMENT_USELESS;
	if (segment->fault)
		error_destroy(segment->fault);
	segment->fault = fault;
}

static struct error *cannot_read(const struct folder *folder, const struct segment *segment)
{
	return error_from_errno("cannot read %s/%s", folder->path, segment->name);
}

static int open_segment(const struct folder *folder, const struct segment *segment)
{
	return openat(folder->fd, segment->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

/* It is copied and not mapped, since a mapped file that shrinks kills its reader. */
static bool read_start(int fd, size_t size, byte_vec *bytes)
{
	ssize_t got = 1;

	vec_reserve(bytes, size - MIN(size, bytes->count));
	while (bytes->count < size && got > 0) {
		got = pread(fd, bytes->at + bytes->count, size - bytes->count, (off_t)bytes->count);
		bytes->count += MAX(got, 0);
	}
	return got >= 0;
}

static bool parse(const struct folder *folder, struct segment *segment, u32 how,
		  struct loaded_segment *loaded)
{
	auto_free char *name = xformat("%s/%s", folder->path, segment->name);
	struct error *error = NULL;

	if (loaded->bytes.count)
		error = recording_init(&loaded->rec, loaded->bytes.at, loaded->bytes.count, name,
				       how | READ_NO_TIME);
	if (error || !loaded->bytes.count) {
		loaded->rec = (struct recording){};
		give_up(segment, error);
		return false;
	}
	if (loaded->rec.end == RECORDING_DAMAGED && !segment->fault)
		segment->fault = error_create("%s is damaged", name);
	return true;
}

static u32 id_of(struct folder *folder, const struct recording *rec, const char *key)
{
	const char *text = recording_info(rec, key);

	return *text ? interner_add_text(&folder->ids, text) + 1 : 0;
}

static void take_info(struct folder *folder, struct segment *segment, const struct recording *rec)
{
	segment->run = id_of(folder, rec, "run");
	segment->boot = id_of(folder, rec, "boot");
	segment->number = strtoull(recording_info(rec, "segment"), NULL, 10);
	segment->began = strtoull(recording_info(rec, "segment-start"), NULL, 10);
	segment->clock_zero = strtoull(recording_info(rec, "clock-zero"), NULL, 10);
}

static void read_first_chunk(struct folder *folder, struct segment *segment, int fd)
{
	struct {
		struct file_header file;
		struct chunk_header chunk;
	} start = {};
	struct loaded_segment loaded = {};

	if (pread(fd, &start, sizeof(start), 0) < 0 ||
	    !read_start(fd,
			MIN(sizeof(start) + MIN(start.chunk.stored_size, MAX_FIRST_CHUNK),
			    segment->size),
			&loaded.bytes))
		give_up(segment, cannot_read(folder, segment));
	else if (parse(folder, segment, READ_NO_CODE, &loaded))
		take_info(folder, segment, &loaded.rec);
	loaded_segment_deinit(&loaded);
}

/* Returns false if it has been deleted. */
static bool glance(struct folder *folder, struct segment *segment)
{
	struct stat status;
	int fd;

	if (fstatat(folder->fd, segment->name, &status, 0) || !S_ISREG(status.st_mode)) {
		give_up(segment, NULL);
		return !fstatat(folder->fd, segment->name, &status, AT_SYMLINK_NOFOLLOW);
	}
	fd = open_segment(folder, segment);
	if (fd < 0) {
		give_up(segment, errno == ENOENT ? NULL : cannot_read(folder, segment));
		return segment->fault;
	}
	segment->size = status.st_size;
	read_first_chunk(folder, segment, fd);
	if (segment - folder->all.at < MAX_HELD_OPEN)
		segment->fd = fd;
	else
		close(fd);
	return true;
}

/*
 * From the newest back, so that a segment has its full size if the next has any time. Those before
 * a deleted one are gone too.
 */
static void glance_at_all(struct folder *folder)
{
	bool deleted = false;

	for (size_t i = folder->all.count; i--;) {
		if (deleted)
			give_up(&folder->all.at[i], NULL);
		else
			deleted = !glance(folder, &folder->all.at[i]);
	}
}

struct error *folder_init(struct folder *folder, const char *path)
{
	*folder = (struct folder){ path, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
				   .outline.cut_to = ~0ULL };
	if (folder->fd < 0 || !list(folder))
		return error_from_errno("cannot read %s", path);
	if (!folder->all.count)
		return error_remedy(
			error_create("%s is not a recording: it is a folder with no segments",
				     path),
			"give -i a file that wplat record wrote, or the folder of wplat record --retain");
	glance_at_all(folder);
	return NULL;
}

void folder_deinit(struct folder *folder)
{
	forget_segments(folder);
	vec_deinit(&folder->all);
	vec_deinit(&folder->usable);
	vec_deinit(&folder->pieces);
	interner_deinit(&folder->ids);
	recording_deinit(&folder->outline);
	close_indirect(&folder->fd);
}

static void measure(const struct folder *folder, struct segment *segment,
		    const struct recording *rec)
{
	u64 began = ~0ULL, ended = 0;

	vec_for_each(scope, &rec->scopes) {
		if (!scope_has_time(scope))
			continue;
		began = MIN(began, scope->began);
		ended = MAX(ended, scope_end(scope));
	}
	segment->began = began;
	segment->ended = ended;
	segment->state = began >= ended		     ? SEGMENT_USELESS :
			 rec->end == RECORDING_WHOLE ? SEGMENT_WHOLE :
						       SEGMENT_CUT_SHORT;
	if (rec->breaks.count || recording_is_cut(rec) || rec->weights != WEIGHTS_LEDGER)
		give_up(segment, error_create("%s/%s is not a segment that wplat record wrote",
					      folder->path, segment->name));
}

bool folder_load(struct folder *folder, struct segment *segment, u32 how,
		 struct loaded_segment *loaded)
{
	auto_close int opened = segment->fd < 0 ? open_segment(folder, segment) : -1;
	int fd = MAX(segment->fd, opened);
	struct segment before = *segment;

	*loaded = (struct loaded_segment){};
	if (fd < 0 || !read_start(fd, segment->size, &loaded->bytes))
		give_up(segment, errno == ENOENT ? NULL : cannot_read(folder, segment));
	else if (parse(folder, segment, how, loaded))
		measure(folder, segment, &loaded->rec);
	if (before.state == SEGMENT_UNREAD)
		folder->is_stale |= segment->state != SEGMENT_WHOLE;
	else
		folder->is_stale |=
			segment->state != before.state || segment->ended != before.ended;
	return segment->state != SEGMENT_USELESS;
}

void loaded_segment_deinit(struct loaded_segment *loaded)
{
	recording_deinit(&loaded->rec);
	vec_deinit(&loaded->bytes);
}

static bool share_a_run(const struct segment *before, const struct segment *after)
{
	return before->run && before->run == after->run;
}

/* One that has lost only its last mark still meets the next. */
static bool is_seamless(const struct segment *before, const struct segment *after)
{
	return share_a_run(before, after) && after->number == before->number + 1 &&
	       (before->state != SEGMENT_CUT_SHORT ||
		(after->state != SEGMENT_UNREAD && after->began <= before->ended));
}

static bool clocks_differ(u64 zero, u64 other)
{
	return MAX(zero, other) - MIN(zero, other) >= LEAST_CLOCK_STEP;
}

static void find_usable(struct folder *folder)
{
	struct segment *before = NULL;

	folder->usable.count = 0;
	vec_for_each(segment, &folder->all) {
		if (segment->state == SEGMENT_USELESS)
			continue;
		if (before && share_a_run(before, segment) && segment->number <= before->number) {
			give_up(segment, error_create("%s/%s repeats an earlier segment",
						      folder->path, segment->name));
			continue;
		}
		*vec_push(&folder->usable) = before = segment;
	}
}

/* Returns whether it had to be read. */
static bool examine(struct folder *folder, struct segment *segment)
{
	struct loaded_segment loaded;

	if (!segment || segment->state != SEGMENT_UNREAD)
		return false;
	folder_load(folder, segment, READ_NO_CODE, &loaded);
	loaded_segment_deinit(&loaded);
	return true;
}

/* Returns whether any had to be read. */
static bool examine_edges(struct folder *folder)
{
	bool any = false;

	for (size_t i = 0; i <= folder->usable.count; i++) {
		struct segment *before = i ? folder->usable.at[i - 1] : NULL;
		struct segment *after = i < folder->usable.count ? folder->usable.at[i] : NULL;

		if (before && after && is_seamless(before, after)) {
			if (clocks_differ(before->clock_zero, after->clock_zero))
				any |= examine(folder, after);
			continue;
		}
		any |= examine(folder, before);
		any |= examine(folder, after);
	}
	return any;
}

static enum break_cause cause_of_gap(const struct segment *before, const struct segment *after)
{
	if (before->boot != after->boot)
		return BREAK_REBOOT;
	if (!share_a_run(before, after))
		return BREAK_RESTART;
	for (const struct segment *segment = before; segment < after; segment++)
		if (segment->fault)
			return BREAK_DAMAGE;
	return BREAK_MISSING;
}

/* Only the wall clock relates two boots, and it may have gone back. */
static u64 length_of_gap(const struct segment *before, const struct segment *after)
{
	u64 from = before->ended, to = after->began;

	if (!before->boot || before->boot != after->boot) {
		if (!before->clock_zero || !after->clock_zero)
			return 0;
		from += before->clock_zero;
		to += after->clock_zero;
	}
	return to > from && !((to - from) >> FORMAT_TIME_BITS) ? to - from : 0;
}

static void add_break(struct folder *folder, const struct segment *segment, u64 time,
		      enum break_cause cause, u64 missing_ns)
{
	struct recording *outline = &folder->outline;
	u64 shift = folder->pieces.at[segment->piece].shift;

	outline->ended = MAX(outline->ended, time + shift);
	*vec_push(&outline->breaks) = (struct time_break){
		.time = outline->ended,
		.clock_zero = segment->clock_zero ? segment->clock_zero - shift : 0,
		.missing_ns = missing_ns,
		.cause = cause,
	};
}

static void begin_piece(struct folder *folder, const struct segment *before,
			struct segment *segment)
{
	struct piece piece = { segment->began, segment->ended, .cause = BREAK_START };

	if (before) {
		const struct piece *previous = &folder->pieces.at[before->piece];

		piece.shift = previous->ended + previous->shift - segment->began;
		piece.cause = cause_of_gap(before, segment);
		piece.continues_run = share_a_run(before, segment);
		piece.boot = previous->boot + (!segment->boot || piece.cause == BREAK_REBOOT);
	}
	segment->piece = folder->pieces.count;
	*vec_push(&folder->pieces) = piece;
	add_break(folder, segment, segment->began, piece.cause,
		  before ? length_of_gap(before, segment) : 0);
}

static void lay_out(struct folder *folder)
{
	const struct segment *before = NULL, *anchor = NULL;
	struct piece *piece = NULL;

	folder->pieces.count = folder->outline.breaks.count = 0;
	folder->outline.ended = 0;
	vec_for_each(each, &folder->usable) {
		struct segment *segment = *each;

		if (before && is_seamless(before, segment)) {
			segment->piece = before->piece;
		} else {
			begin_piece(folder, before, segment);
			anchor = segment;
		}
		if (clocks_differ(anchor->clock_zero, segment->clock_zero)) {
			add_break(folder, segment, segment->began, BREAK_CLOCK, 0);
			anchor = segment;
		}
		piece = &folder->pieces.at[segment->piece];
		piece->ended = MAX(piece->ended, segment->ended);
		before = segment;
	}
	if (!piece)
		return;
	piece->is_last = true;
	add_break(folder, anchor, piece->ended, BREAK_END, 0);
	folder->outline.began = folder->outline.breaks.at[0].time;
}

static struct error *has_no_time(struct folder *folder)
{
	vec_for_each(segment, &folder->all) {
		struct error *fault = segment->fault;

		segment->fault = NULL;
		if (fault)
			return fault;
	}
	return error_remedy(error_create("%s holds no recorded time yet", folder->path),
			    "a recorder writes once a second: try again");
}

struct error *folder_plan(struct folder *folder)
{
	do
		find_usable(folder);
	while (examine_edges(folder));
	folder->is_stale = false;
	lay_out(folder);
	return folder->usable.count ? NULL : has_no_time(folder);
}
