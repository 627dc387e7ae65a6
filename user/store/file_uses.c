// SPDX-License-Identifier: GPL-2.0-only
#include "store/file_uses.h"

#define USES_PER_RECORD 65536

static int compare_uses(const void *left, const void *right)
{
	const struct file_use *a = left, *b = right;

	return COMPARE(a->pid, b->pid)		   ?:
		       COMPARE(a->flags, b->flags) ?:
		       COMPARE(a->time, b->time)   ?:
						     COMPARE(a->path, b->path);
}

void file_uses_sort(struct file_use *uses, size_t count)
{
	if (count)
		qsort(uses, count, sizeof(*uses), compare_uses);
}

size_t file_uses_encode(const struct file_use *uses, size_t count, byte_vec *body)
{
	struct file_use before = {};
	size_t taken = 1;

	while (taken < MIN(count, USES_PER_RECORD) && uses[taken].pid == uses->pid &&
	       uses[taken].flags == uses->flags)
		taken++;
	bytes_put_varint(body, uses->flags);
	bytes_put_varint(body, uses->pid);
	bytes_put_varint(body, taken);
	for (size_t i = 0; i < taken; before = uses[i++]) {
		bytes_put_varint(body, uses[i].time - before.time);
		bytes_put_varint(body, zigzag_encode((u64)uses[i].path - before.path));
	}
	return taken;
}

/* The paths that something wrote. One path can have several strings. */
struct written {
	struct interner paths;
	size_t nr_paths; /* those that were added later were only asked about */
	enum __attribute__((packed)) {
		NOT_ASKED,
		WRITTEN,
		NOT_WRITTEN
	} * by_string;
};

static bool is_written(struct written *written, const struct recording *rec, u32 path)
{
	if (written->by_string[path] == NOT_ASKED) {
		u32 id = interner_add_text(&written->paths, recording_string(rec, path));

		written->by_string[path] = id < written->nr_paths ? WRITTEN : NOT_WRITTEN;
	}
	return written->by_string[path] == WRITTEN;
}

/* With @only, it keeps just the uses of those paths. */
static void decode(struct recording *rec, struct cursor *in, struct written *only)
{
	u64 flags = cursor_varint(in), pid = cursor_varint(in), count = cursor_varint(in);
	u64 time = 0, path = 0;

	in->failed |= (flags | pid) >> 32 != 0;
	while (count-- && !in->failed) {
		time += cursor_varint(in);
		path += zigzag_decode(cursor_varint(in));
		in->failed |= path >= rec->strings.count;
		if (!in->failed && (!only || is_written(only, rec, path)))
			*vec_push(&rec->file_uses) = (struct file_use){ time, pid, path, flags };
	}
}

void file_uses_load(struct recording *rec, struct cursor *in)
{
	struct cursor ahead = *in;

	if (!recording_has_details(rec))
		return;
	if (rec->how & READ_ALL_FILES || cursor_varint(&ahead) & FILE_WRITTEN) {
		decode(rec, in, NULL);
		return;
	}
	bytes_put_varint(&rec->encoded_reads, in->left);
	bytes_append(&rec->encoded_reads, in->at, in->left);
}

bool file_uses_finish(struct recording *rec)
{
	struct cursor rest = cursor_over(rec->encoded_reads.at, rec->encoded_reads.count);
	struct written written = {};
	bool valid = true;

	if (!rest.left)
		return true;
	written.by_string = xcalloc_array(rec->strings.count, sizeof(*written.by_string));
	vec_for_each(use, &rec->file_uses)
		interner_add_text(&written.paths, recording_string(rec, use->path));
	written.nr_paths = interner_count(&written.paths);
	while (valid && rest.left) {
		struct cursor in = cursor_take(&rest, cursor_varint(&rest));

		decode(rec, &in, &written);
		valid = !in.failed;
	}
	free(written.by_string);
	interner_deinit(&written.paths);
	vec_deinit(&rec->encoded_reads);
	return valid;
}
