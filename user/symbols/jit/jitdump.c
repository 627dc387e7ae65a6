// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdint.h>
#include <unistd.h>

#include "symbols/jit/jitdump.h"
#include "symbols/jit/names.h"
#include "util/cursor.h"
#include "util/file.h"

#define MAGIC 0x4a695444
#define HEADER_BYTES 40
#define FLAG_CYCLE_COUNTER 1 /* its times are in the processor's own units */
#define PREFIX_BYTES 16
/* This much is read of any record. A function's code follows its name, and is not needed. */
#define WINDOW_BYTES 4096
#define MAX_LINES_BYTES (4 << 20)
#define MAX_FUNCTION_BYTES (16 << 20)
#define LEAST_COST_BYTES 128
/* V8 signs the header's padding, and counts addresses as if an ELF header preceded the code. */
#define V8_PADDING 0xdeadbeef
#define V8_LINE_BIAS 64

enum {
	CODE_LOAD,
	CODE_MOVE,
	CODE_DEBUG_INFO
};

bool jitdump_is_named(const char *path)
{
	const char *name = path_basename(path);

	return *name == 'j' && !fnmatch("jit-[0-9]*.dump", name, 0);
}

static struct cursor read_at(const struct jit_file *file, u8 *bytes, size_t size)
{
	ssize_t got = pread(file->input.fd, bytes, size, (off_t)file->consumed);

	return cursor_over(bytes, MAX(got, 0));
}

static void read_header(struct jitdump *dump)
{
	u8 bytes[HEADER_BYTES];
	struct cursor in = read_at(&dump->file, bytes, sizeof(bytes));
	u32 magic = cursor_u32(&in), size;

	cursor_u32(&in); /* the version */
	size = cursor_u32(&in);
	cursor_u32(&in); /* the machine */
	dump->line_bias = cursor_u32(&in) == V8_PADDING ? V8_LINE_BIAS : 0;
	cursor_take(&in, sizeof(u32) + sizeof(u64)); /* the process and the time */
	dump->timed = !(cursor_u64(&in) & FLAG_CYCLE_COUNTER) && !dump->other_clock;
	dump->broken = in.failed || magic != MAGIC || size < HEADER_BYTES;
	dump->file.consumed = MIN(size, (u64)dump->file.seen.st_size);
}

static void take_load(struct jitdump *dump, struct cursor *in, u64 time)
{
	struct jit_table *table = &dump->table;
	struct jit_code code = { .from = time, .first_line = dump->first_new_line };
	size_t length;
	u64 size;

	cursor_take(in, 2 * sizeof(u32) + sizeof(u64)); /* the process, the thread, an address */
	code.start = cursor_u64(in);
	size = cursor_u64(in);
	cursor_u64(in); /* its serial number */
	length = in->left ? strnlen((const char *)in->at, in->left) : 0;
	if (!length || size > UINT32_MAX)
		return;
	code.size = size;
	code.name = interner_add(&table->texts, in->at, length, NULL);
	if (code.start == dump->new_lines_address) {
		code.nr_lines = table->lines.count - code.first_line;
		dump->first_new_line = table->lines.count;
	}
	jit_table_add(table, code);
	dump->file.nr_read += length;
}

static void take_move(struct jitdump *dump, struct cursor *in, u64 time)
{
	struct jit_code *old, code;
	u64 from, to;

	cursor_take(in, 2 * sizeof(u32) + sizeof(u64));
	from = cursor_u64(in);
	to = cursor_u64(in);
	old = jit_table_find(&dump->table, from, time).code;
	if (in->failed || !old || old->start != from)
		return;
	/* With no times, there is no telling at which of its places a sample found it. */
	if (dump->timed)
		old->until = time;
	code = *old;
	code.start = to;
	code.from = time;
	jit_table_add(&dump->table, code);
}

static int compare_lines(const void *left, const void *right)
{
	const struct jit_line *a = left, *b = right;

	return COMPARE(a->offset, b->offset) ?: COMPARE(a->line, b->line);
}

/* Whether another of a function's entries may begin after this byte. */
static bool ends_entry(const struct jitdump *dump, struct cursor in, size_t at)
{
	cursor_take(&in, at + 1);
	return cursor_u64(&in) - dump->new_lines_address < MAX_FUNCTION_BYTES && !in.failed;
}

/*
 * The V8 in Node 20 frees a script's name before it writes it, which spoils the first bytes, even
 * with NULs. Only the next entry shows where such a name ends. The caller frees it.
 */
static char *take_v8_name(const struct jitdump *dump, struct cursor *in, bool is_last)
{
	size_t limit = MIN(in->left, PATH_MAX), length = 0;
	bool spoiled = false;
	char *name;

	for (size_t i = 0; i < limit && (is_last || in->at[i] || !ends_entry(dump, *in, i)); i++)
		length = in->at[i] || !is_last ? i + 1 : length;
	name = xcalloc_array(length + 1, 1);
	cursor_copy(in, name, length + 1);
	name[length] = 0;
	for (size_t i = 0; i < length; i++)
		spoiled |= iscntrl((u8)name[i]);
	if (spoiled)
		memset(name, JIT_SPOILED, MIN(length, JIT_SPOILED_BYTES));
	return name;
}

static void take_lines(struct jitdump *dump, u32 size)
{
	auto_free u8 *bytes = xcalloc_array(size, 1);
	struct cursor in = read_at(&dump->file, bytes, size);
	struct jit_table *table = &dump->table;
	u32 first = dump->first_new_line, file = 0;
	bool has_file = false;

	cursor_take(&in, PREFIX_BYTES);
	table->lines.count = first;
	dump->new_lines_address = cursor_u64(&in);
	for (u64 count = cursor_u64(&in); count && !in.failed; count--) {
		u64 offset = cursor_u64(&in) - dump->new_lines_address - dump->line_bias;
		u32 line = cursor_u32(&in);
		auto_free char *name = NULL;

		cursor_u32(&in); /* the column */
		name = dump->line_bias ? take_v8_name(dump, &in, count == 1) :
					 xformat("%s", cursor_text(&in));
		/* This byte stands for the name before. */
		if (strcmp(name, "\xff") != 0) {
			file = interner_add_text(&table->texts, name);
			has_file = true;
		}
		if (!in.failed && has_file && offset <= UINT32_MAX)
			*vec_push(&table->lines) = (struct jit_line){ offset, file, line };
	}
	if (table->lines.count > first)
		qsort(table->lines.at + first, table->lines.count - first, sizeof(struct jit_line),
		      compare_lines);
	dump->file.nr_read += size;
}

/* Returns false if the next one is not all there. */
static bool take_record(struct jitdump *dump, u64 end)
{
	struct jit_file *file = &dump->file;
	u8 bytes[WINDOW_BYTES];
	struct cursor in = read_at(file, bytes, MIN(sizeof(bytes), end - file->consumed));
	u32 kind = cursor_u32(&in), size = cursor_u32(&in);
	u64 time = cursor_u64(&in);

	dump->broken = !in.failed && size < PREFIX_BYTES;
	if (in.failed || dump->broken || size > end - file->consumed)
		return false;
	in.left = MIN(in.left, size - PREFIX_BYTES);
	if (!dump->timed)
		time = file->owner->live && dump->whole ? file->checked : 0;
	/* A time that has not come yet is on another clock, such as a time namespace's. */
	else if (file->owner->live && time > clock_now())
		time = file->checked;
	dump->latest = MAX(dump->latest, time);
	if (kind == CODE_LOAD)
		take_load(dump, &in, time);
	else if (kind == CODE_MOVE)
		take_move(dump, &in, time);
	else if (kind == CODE_DEBUG_INFO && size <= MAX_LINES_BYTES)
		take_lines(dump, size);
	file->consumed += size;
	file->nr_read += LEAST_COST_BYTES;
	return true;
}

void jitdump_read(struct jit_file *file, bool rewritten, bool last)
{
	struct jitdump *dump = container_of(file, struct jitdump, file);
	u64 size = file->seen.st_size, start;
	u64 end = file->input.remote ? jit_file_unread(file, size, &start) : size;

	if (rewritten)
		jit_table_retire(&dump->table, file->written);
	if (!file->consumed && size < HEADER_BYTES)
		return;
	if (!file->consumed)
		read_header(dump);
	while (!dump->broken && file->consumed < end && take_record(dump, end))
		dump->broken = file->nr_read >= JIT_MAX_BYTES || jit_table_is_full(&dump->table);
	if (end < size || file->nr_read >= JIT_MAX_BYTES || jit_table_is_full(&dump->table))
		jit_file_count_loss(file, SYMFILE_TOO_LONG);
	dump->whole = file->consumed == size;
}
