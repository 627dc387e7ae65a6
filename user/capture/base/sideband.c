// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>

#include "capture/base/moved_text.h"
#include "capture/base/sideband.h"
#include "util/file.h"
#include "util/perf_abi.h"
#include "util/proc_memory.h"

/* Other threads can outlive the first, and any thread is sampled a little after its exit record. */
enum leaving {
	LEADER_EXITED = 1,
	SEEN_GONE
};

static struct record_map *add_mapping(byte_vec *batch, u32 pid, u64 time, struct mapping mapping)
{
	struct record_map *record = batch_add(batch, RECORD_MAP, time, sizeof(*record));

	record->pid = pid;
	record->mapping = mapping;
	return record;
}

static void add_map(byte_vec *batch, const struct mapping_notice *notice, struct mapped_file *file)
{
	struct mapping mapping = { notice->start, notice->end, notice->offset, file };

	add_mapping(batch, notice->pid, notice->time, mapping)->header.flags =
		moved_text_may_be_at(notice->path) ? RECORD_MAP_MAY_BE_COPY : 0;
}

static void add_space(byte_vec *batch, u16 type, u32 pid, u32 parent_pid)
{
	struct record_space *record = batch_add(batch, type, 0, sizeof(*record));

	record->pid = pid;
	record->parent_pid = parent_pid;
}

static void translate_mmap(struct sideband *sideband, const struct perf_event_header *header,
			   struct cursor *body, struct mapping_notice *notice, byte_vec *batch)
{
	bool code = !(header->misc & PERF_RECORD_MISC_MMAP_DATA);

	cursor_u32(body);
	notice->start = cursor_u64(body);
	notice->end = notice->start + cursor_u64(body);
	notice->offset = cursor_u64(body);
	if (header->type == PERF_RECORD_MMAP2) {
		u8 identity[24];

		cursor_copy(body, identity, sizeof(identity));
		if (header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			build_id_format(identity + 4, identity[0], notice->build_id);
		else
			memcpy(&notice->inode, identity + 8, sizeof(notice->inode));
		/* Some kernels have this record from before it gained protections and flags. */
		if (body->left && *body->at != '/' && *body->at != '[')
			cursor_u64(body);
	}
	notice->path = cursor_text(body);
	if (sideband->build_id_of && !*notice->build_id)
		snprintf(notice->build_id, sizeof(notice->build_id), "%s",
			 sideband->build_id_of(notice->path, sideband->context));
	notice->outsider = !scope_filter_has(&sideband->filter, notice->pid);
	if (!code || body->failed || notice->start >= notice->end)
		return;
	add_map(batch, notice, file_table_pin(sideband->files, notice));
	if (sideband->on_mapping)
		sideband->on_mapping(notice, sideband->context);
}

void sideband_translate(struct sideband *sideband, const struct perf_event_header *header,
			struct cursor body, u64 time, byte_vec *batch)
{
	u32 pid = cursor_u32(&body), parent_pid;

	/* A process outside our PID namespace has no id. */
	if (!pid)
		return;
	switch (header->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		translate_mmap(sideband, header, &body,
			       &(struct mapping_notice){ .pid = pid, .time = time }, batch);
		break;
	case PERF_RECORD_COMM:
		if (header->misc & PERF_RECORD_MISC_COMM_EXEC) {
			map_set(&sideband->leaving, pid, 0);
			scope_filter_exec(&sideband->filter, pid);
			add_space(batch, RECORD_SPACE_DROP, pid, 0);
		}
		break;
	case PERF_RECORD_FORK:
		parent_pid = cursor_u32(&body);
		if (parent_pid != pid) {
			map_set(&sideband->leaving, pid, 0);
			scope_filter_fork(&sideband->filter, pid, parent_pid);
			add_space(batch, RECORD_SPACE_FORK, pid, parent_pid);
		}
		break;
	case PERF_RECORD_EXIT:
		cursor_u32(&body);
		if (cursor_u32(&body) == pid)
			map_set(&sideband->leaving, pid, LEADER_EXITED);
		break;
	default:
		break;
	}
}

/* Most processes map the same few libraries, so a scan opens each device, inode and path once. */
struct scan {
	struct interner seen;
	VEC(struct mapped_file *) files;
	maps_line_vec lines; /* of the process in hand */
};

static void describe(const struct maps_line *line, struct mapping_notice *notice)
{
	notice->start = line->start;
	notice->end = line->end;
	notice->offset = line->offset;
	notice->inode = line->inode;
	notice->path = line->path;
}

bool sideband_parse_line(const char *text, struct mapping_notice *notice)
{
	struct maps_line line;

	if (!maps_parse_line(text, &line) || !line.executable)
		return false;
	describe(&line, notice);
	return true;
}

static void scan_line(struct sideband *sideband, struct scan *scan, u32 pid, size_t index,
		      byte_vec *batch)
{
	const struct maps_line *line = &scan->lines.at[index];
	struct mapping_notice notice = { .pid = pid,
					 .outsider = !scope_filter_has(&sideband->filter, pid) };
	auto_free char *key = xformat("%d %llx %llx %llx %s", notice.outsider, line->device,
				      line->inode, line->offset, line->path);
	struct moved_text moved;
	bool added;
	u32 id = interner_add(&scan->seen, key, strlen(key), &added);

	describe(line, &notice);
	if (added)
		*vec_push(&scan->files) = file_table_pin(sideband->files, &notice);
	else
		mapped_file_get(scan->files.at[id]);
	add_map(batch, &notice, scan->files.at[id]);
	if (notice.outsider || !moved_text_find(pid, &scan->lines, index, &moved))
		return;
	moved.code.file = file_table_pin(sideband->files, &moved.source);
	add_mapping(batch, pid, 0, moved.code);
}

void sideband_scan(struct sideband *sideband, u32 only, byte_vec *batch)
{
	struct scan scan = {};
	u32_vec pids = {};

	if (only)
		*vec_push(&pids) = only;
	else
		dir_list_numbers("/proc", &pids);
	vec_for_each(pid, &pids) {
		auto_free char *maps = proc_read_maps(*pid);
		bool stalled = !maps && errno == ETIMEDOUT;

		if (stalled && !map_get(&sideband->unscanned, *pid) &&
		    scope_filter_has(&sideband->filter, *pid))
			symfile_count_loss(SYMFILE_SLOW);
		map_set(&sideband->unscanned, *pid, stalled);
		maps_parse(maps, &scan.lines);
		for (size_t i = 0; i < scan.lines.count; i++)
			if (scan.lines.at[i].executable)
				scan_line(sideband, &scan, *pid, i, batch);
	}
	vec_deinit(&pids);
	vec_deinit(&scan.files);
	vec_deinit(&scan.lines);
	interner_deinit(&scan.seen);
}

static void scan_again(struct sideband *sideband, byte_vec *batch)
{
	u32_vec pids = {};

	map_for_each(slot, &sideband->unscanned)
		*vec_push(&pids) = slot->key;
	vec_for_each(pid, &pids)
		sideband_scan(sideband, *pid, batch);
	vec_deinit(&pids);
}

void sideband_sweep(struct sideband *sideband, byte_vec *batch)
{
	struct map still = {};

	scan_again(sideband, batch);
	map_for_each(slot, &sideband->leaving) {
		if (slot->value == SEEN_GONE) {
			scope_filter_exit(&sideband->filter, slot->key);
			add_space(batch, RECORD_SPACE_DROP, slot->key, 0);
		} else {
			map_set(&still, slot->key,
				kill((pid_t)slot->key, 0) && errno == ESRCH ? SEEN_GONE :
									      LEADER_EXITED);
		}
	}
	map_deinit(&sideband->leaving);
	sideband->leaving = still;
	scope_filter_sweep(&sideband->filter);
}

void sideband_deinit(struct sideband *sideband)
{
	map_deinit(&sideband->leaving);
	map_deinit(&sideband->unscanned);
	scope_filter_deinit(&sideband->filter);
}
