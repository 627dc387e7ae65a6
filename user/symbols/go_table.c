// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/arch.h"
#include "symbols/elf.h"
#include "symbols/go_table.h"

#define MAX_VALUE_STEPS (1 << 18) /* in one function's table */
#define MAX_HEADER_BYTES 256
#define INLINE_INDEX_TABLE 2
#define INLINE_TREE_DATA 3
#define FLAG_WRITES_SP 2
/* How many inline trees must make sense, among how many functions, for a base to be believed. */
#define TREES_CHECKED 16
#define FUNCTIONS_CHECKED 512

/* The words of the runtime's moduledata. A slice takes three: address, length and capacity. */
enum module_word {
	MODULE_HEADER,
	MODULE_NAMES,
	MODULE_UNITS = MODULE_NAMES + 3,
	MODULE_FILES = MODULE_UNITS + 3,
	MODULE_VALUES = MODULE_FILES + 3,
	MODULE_RECORDS = MODULE_VALUES + 3,
	MODULE_LAST_PC = 21,
	MODULE_TEXT,
	/* The base of the inline trees is one of these. Releases move it and keep the magic. */
	MODULE_FIRST_BASE = 38,
	MODULE_LAST_BASE = 48,
};

struct go_layout {
	u32 magic;
	bool absolute; /* it holds pointers where later ones hold 32-bit offsets */
	bool has_start_line;
	u8 call_size; /* of an entry in an inline tree */
	u8 call_name_at;
};

static const struct go_layout layouts[] = {
	{ 0xfffffffa, true, false, 20, 12 },  /* Go 1.16 */
	{ 0xfffffff0, false, false, 20, 12 }, /* Go 1.18 */
	{ 0xfffffff1, false, true, 16, 4 },   /* Go 1.20 */
};

/* The part of a function's record that every layout has, after its address. */
struct fields {
	u32 name;
	u32 arguments;
	u32 defer_return;
	u32 frame_sizes; /* this and the next two are offsets into ->values */
	u32 files;
	u32 lines;
	u32 nr_tables;
	u32 unit;
};

struct record {
	u64 start;
	u64 limit; /* the start of the next function */
	struct fields fields;
	struct {
		u8 id;
		u8 flags;
		u8 unused;
		u8 nr_data;
	} tail;
	u64 tables; /* the address of ->nr_tables offsets, which ->nr_data references follow */
};

static struct cursor skip(struct cursor cursor, u64 bytes)
{
	cursor_take(&cursor, bytes);
	return cursor;
}

static u32 u32_at(struct cursor cursor, u64 offset)
{
	cursor = skip(cursor, offset);
	return cursor_u32(&cursor);
}

/* NULL unless a string starts just there. */
static const char *text_at(struct cursor strings, u32 offset)
{
	struct cursor rest = skip(strings, offset);

	if (!rest.left || !*rest.at || (offset && rest.at[-1]))
		return NULL;
	return memchr(rest.at, 0, rest.left) ? (const char *)rest.at : NULL;
}

static u64 field_size(const struct go_table *table)
{
	return table->layout->absolute ? table->image.word_size : sizeof(u32);
}

/* The index has two fields for each function: its address, and the offset of its record. */
static u64 index_field(struct go_table *table, size_t number)
{
	u64 address = table->records + number * field_size(table);

	return table->layout->absolute ? image_pointer(&table->image, address) :
					 u32_at(image_at(&table->image, address), 0);
}

static u64 start_of(struct go_table *table, size_t index)
{
	return table->text + index_field(table, 2 * index);
}

static bool read_record(struct go_table *table, size_t index, struct record *record)
{
	u64 address = table->records + index_field(table, 2 * index + 1) + field_size(table);
	struct cursor cursor = image_at(&table->image, address);
	size_t before = cursor.left;

	record->start = start_of(table, index);
	record->limit = start_of(table, index + 1);
	cursor_copy(&cursor, &record->fields, sizeof(record->fields));
	if (table->layout->has_start_line)
		cursor_u32(&cursor);
	cursor_copy(&cursor, &record->tail, sizeof(record->tail));
	record->tables = address + before - cursor.left;
	return !cursor.failed && record->start < record->limit;
}

static bool find_record(struct go_table *table, u64 address, struct record *record)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (start_of(table, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && read_record(table, low - 1, record) && address < record->limit;
}

/*
 * A table is pairs of a change in the value and the length of code that then has it. Returns the
 * value at @offset into the function, or -1. Sets *@end to the end of the last pair that was read.
 */
static int scan_values(const struct go_table *table, u32 values, u64 offset, u64 *end)
{
	struct cursor cursor = skip(table->values, values);
	u32 value = -1;

	*end = 0;
	for (int step = 0; values && step < MAX_VALUE_STEPS; step++) {
		u32 change = cursor_varint(&cursor);

		if (cursor.failed || (step && !change))
			break;
		value += -(change & 1) ^ change >> 1;
		*end += (u64)(u32)cursor_varint(&cursor) * table->quantum;
		if (offset < *end)
			return (int)value;
	}
	return -1;
}

static int value_at(const struct go_table *table, u32 values, u64 offset)
{
	return scan_values(table, values, offset, &(u64){ 0 });
}

/* C that Go's own linker took in has names and no tables. So have its markers, such as go:buildid. */
static bool describe(const struct go_table *table, const struct record *record,
		     struct go_function *function)
{
	const char *name = text_at(table->names, record->fields.name);
	u64 room = record->limit - record->start, size;

	scan_values(table, record->fields.frame_sizes, ~0ULL, &size);
	*function = (struct go_function){ name, record->start, MIN(size ?: room, room) };
	return name && (size || !strpbrk(name, ".:"));
}

bool go_table_function(struct go_table *table, size_t index, struct go_function *function)
{
	struct record record;

	return read_record(table, index, &record) && describe(table, &record, function);
}

bool go_table_find(struct go_table *table, u64 address, struct go_function *function)
{
	struct record record;

	return find_record(table, address, &record) && describe(table, &record, function) &&
	       address - function->start < function->size;
}

/* Its address, or 0 if nothing was inlined into the function. */
static u64 inline_tree(struct go_table *table, const struct record *record)
{
	u64 data = record->tables + record->fields.nr_tables * sizeof(u32),
	    size = field_size(table);
	u32 offset;

	if (record->fields.nr_tables <= INLINE_INDEX_TABLE ||
	    record->tail.nr_data <= INLINE_TREE_DATA)
		return 0;
	data = roundup(data, size) + INLINE_TREE_DATA * size;
	if (table->layout->absolute)
		return image_pointer(&table->image, data);
	offset = u32_at(image_at(&table->image, data), 0);
	return offset == ~0U ? 0 : table->inline_base + offset;
}

/* Which entry of the inline tree the code at @offset belongs to, or -1. */
static int inline_index(struct go_table *table, const struct record *record, u64 offset)
{
	struct cursor tables = image_at(&table->image, record->tables);

	return value_at(table, u32_at(tables, INLINE_INDEX_TABLE * sizeof(u32)), offset);
}

/* Returns the callee's name, or NULL. Sets *@offset to code that has the position of the call. */
static const char *read_call(struct go_table *table, const struct record *record, u64 tree,
			     int index, u64 *offset)
{
	const struct go_layout *layout = table->layout;
	struct cursor call = image_at(&table->image,
				      tree + (u64)index * layout->call_size + layout->call_name_at);
	const char *name = text_at(table->names, cursor_u32(&call));

	*offset = cursor_u32(&call);
	/* A caller comes before its callees, so no walk goes round in a circle. */
	if (call.failed || *offset >= record->limit - record->start ||
	    inline_index(table, record, *offset) >= index)
		return NULL;
	return name;
}

static struct source_place place_at(const struct go_table *table, const struct record *record,
				    u64 offset)
{
	int file = value_at(table, record->fields.files, offset);
	int line = value_at(table, record->fields.lines, offset);
	struct cursor unit = skip(table->units, ((u64)record->fields.unit + file) * sizeof(u32));
	const char *path = text_at(table->files, cursor_u32(&unit));

	if (file < 0 || line < 0 || unit.failed || !path)
		return (struct source_place){};
	return (struct source_place){ .file = path, .line = line };
}

bool go_table_places(struct go_table *table, u64 address, source_place_vec *places)
{
	struct source_place found[MAX_INLINE_DEPTH];
	struct record record;
	size_t count = 0;
	u64 offset, tree;

	if (!find_record(table, address, &record))
		return false;
	offset = address - record.start;
	tree = table->has_inlines ? inline_tree(table, &record) : 0;
	for (;;) {
		int index = tree ? inline_index(table, &record, offset) : -1;
		struct source_place *place = &found[count++];

		*place = place_at(table, &record, offset);
		if (index < 0)
			break;
		place->function = read_call(table, &record, tree, index, &offset);
		if (!place->function || count == ARRAY_SIZE(found))
			return false;
	}
	if (!found->file)
		return false;
	for (places->count = 0; count--;)
		*vec_push(places) = found[count];
	return true;
}

/* Go 1.16 has no flags, and the later ones do not tell all of these apart. */
static enum go_frame_kind kind_of(const struct go_table *table, const struct record *record)
{
	static const struct {
		const char *name;
		enum go_frame_kind kind;
	} special[] = {
		{ "runtime.goexit", GO_FRAME_OUTERMOST },
		{ "runtime.mstart", GO_FRAME_OUTERMOST },
		{ "runtime.rt0_go", GO_FRAME_OUTERMOST },
		{ "runtime.mcall", GO_FRAME_OUTERMOST }, /* the scheduler, which never returns */
		{ "runtime.asyncPreempt", GO_FRAME_INJECTED },
		{ "runtime.sigpanic", GO_FRAME_INJECTED },
		/* It returns to the very start of the code that ends a signal. */
		{ "runtime.sigtramp", ARCH_REG_LINK ? GO_FRAME_SWITCHING : GO_FRAME_INJECTED },
		{ "runtime.asmcgocall", GO_FRAME_SWITCHING },
		{ "runtime.cgocallback", GO_FRAME_SWITCHING },
		{ "runtime.clone", GO_FRAME_SWITCHING },
		{ "runtime.gogo", GO_FRAME_SWITCHING },
		{ "runtime.morestack", GO_FRAME_SWITCHING },
		{ "runtime.nanotime1", GO_FRAME_SWITCHING },
		{ "runtime.systemstack", GO_FRAME_SWITCHING },
		{ "runtime.walltime1", GO_FRAME_SWITCHING },
	};
	const char *name = text_at(table->names, record->fields.name);

	for (size_t i = 0; name && i < ARRAY_SIZE(special); i++)
		if (!strcmp(name, special[i].name))
			return special[i].kind;
	return record->tail.flags & FLAG_WRITES_SP ? GO_FRAME_SWITCHING : GO_FRAME_PLAIN;
}

struct go_frame go_table_frame(struct go_table *table, u64 address)
{
	u64 known = map_get(&table->frames, address);
	struct record record;
	int size;

	if (!known && find_record(table, address, &record)) {
		size = value_at(table, record.fields.frame_sizes, address - record.start);
		known = size < 0 ? 0 : (u64)kind_of(table, &record) << 32 | size;
		map_set(&table->frames, address, known);
	}
	return (struct go_frame){ known >> 32, (u32)known };
}

static u64 module_word(struct go_table *table, u64 module, u64 number)
{
	return image_pointer(&table->image, module + number * table->image.word_size);
}

/* The names come straight after the header, and a slice of the linker's has no spare room. */
static bool may_be_module(struct go_table *table, u64 module)
{
	u64 header = module_word(table, module, MODULE_HEADER), length;

	if (!header || module_word(table, module, MODULE_NAMES) - header - 1 >= MAX_HEADER_BYTES)
		return false;
	length = module_word(table, module, MODULE_NAMES + 1);
	return length && length == module_word(table, module, MODULE_NAMES + 2);
}

/* The header has the offset of each table that the module points to, and they must all agree. */
static bool read_module(struct go_table *table, u64 module)
{
	struct cursor *parts[] = { &table->names, &table->units, &table->files, &table->values };
	struct image *image = &table->image;
	u64 address = module_word(table, module, MODULE_HEADER), count;
	struct cursor header = image_at(image, address);
	u32 magic = cursor_u32(&header), sizes = cursor_u32(&header);

	table->layout = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		if (layouts[i].magic == magic)
			table->layout = &layouts[i];
	if (!table->layout || sizes >> 24 != image->word_size)
		return false;
	table->quantum = sizes >> 16 & 0xff;
	count = image_word(image, &header);
	cursor_take(&header, (table->layout->absolute ? 1UL : 2UL) * image->word_size);
	for (u64 word = MODULE_NAMES; word <= MODULE_RECORDS; word += 3)
		if (module_word(table, module, word) != address + image_word(image, &header))
			return false;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		*parts[i] = image_at(image, module_word(table, module, MODULE_NAMES + 3 * i));
	table->records = module_word(table, module, MODULE_RECORDS);
	table->text = table->layout->absolute ? 0 : module_word(table, module, MODULE_TEXT);
	/* The last test fails if the code was split into sections that then moved apart. */
	if (count >= image_at(image, table->records).left / (2 * field_size(table)) ||
	    start_of(table, count) != module_word(table, module, MODULE_LAST_PC))
		return false;
	table->count = count;
	return true;
}

/* Only the module knows where the code starts, and after external linking where the table is. */
static u64 find_module(struct go_table *table)
{
	vec_for_each(segment, &table->image.segments) {
		const GElf_Phdr *header = &segment->header;
		u64 step = table->image.word_size;

		if (!(header->p_flags & PF_W))
			continue;
		/* A segment that cannot be read becomes empty. */
		for (u64 at = -header->p_vaddr % step; at < header->p_filesz; at += step)
			if (may_be_module(table, header->p_vaddr + at) &&
			    read_module(table, header->p_vaddr + at))
				return header->p_vaddr + at;
	}
	return 0;
}

static bool inline_trees_make_sense(struct go_table *table)
{
	size_t checked = 0;

	for (size_t i = 0; i < MIN(table->count, FUNCTIONS_CHECKED) && checked < TREES_CHECKED;
	     i++) {
		struct record record;
		u64 tree = read_record(table, i, &record) ? inline_tree(table, &record) : 0, offset;

		if (tree && !read_call(table, &record, tree, 0, &offset))
			return false;
		checked += !!tree;
	}
	return checked;
}

bool go_table_is_likely(Elf *elf)
{
	GElf_Shdr unused;

	return elf_find_section(elf, ".go.buildinfo", &unused) ||
	       elf_find_section(elf, ".gopclntab", &unused) || !elf_nextscn(elf, NULL);
}

void go_table_init(struct go_table *table, Elf *elf)
{
	u64 module;

	*table = (struct go_table){};
	if (!go_table_is_likely(elf))
		return;
	image_init(&table->image, elf);
	module = find_module(table);
	if (!module) {
		image_relocate(&table->image);
		module = find_module(table);
	}
	for (u64 word = MODULE_FIRST_BASE;
	     module && !table->has_inlines && word <= MODULE_LAST_BASE; word++) {
		table->inline_base = module_word(table, module, word);
		table->has_inlines = inline_trees_make_sense(table);
	}
}

void go_table_deinit(struct go_table *table)
{
	image_deinit(&table->image);
	map_deinit(&table->frames);
}
