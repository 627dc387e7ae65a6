// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/jit/names.h"
#include "symbols/jvm/methods.h"
#include "util/cursor.h"

/* Another class may be loaded where an unloaded one was, so a method in use is read again. */
#define LIFETIME (2 * NS_PER_S)
#define MAX_METHODS (1 << 20)
#define MAX_TEXTS_BYTES (64 << 20)
#define MAX_NAME_BYTES 1024
#define MAX_LINES_BYTES (64 << 10)
#define COPY_BYTES 128
#define HAS_LINES 1
#define LONG_ENTRY 0xff

void jvm_methods_deinit(struct jvm_methods *methods)
{
	map_for_each(slot, &methods->by_address)
		free(map_slot_pointer(slot));
	map_deinit(&methods->by_address);
	interner_deinit(&methods->texts);
}

/* NULL unless it looks like a name. The caller frees it. */
static char *read_symbol(const struct jvm_layout *jvm, u64 symbol)
{
	u8 copy[MAX_NAME_BYTES];
	size_t size = symbol ? jvm_read(jvm, symbol, copy, sizeof(copy)) : 0;
	u64 length = jvm_get_copied(jvm, copy, size, JVM_SYMBOL_LENGTH);
	struct cursor in = cursor_over(copy, size);

	cursor_take(&in, jvm_offset(jvm, JVM_SYMBOL_TEXT));
	length = MIN(length, in.left);
	return length && !memchr(in.at, 0, length) ? xstrndup_text((const char *)in.at, length) :
						     NULL;
}

/* Java 8 sets the low bit of some entries. */
static char *read_constant(const struct jvm_layout *jvm, u64 pool, u64 length, u64 index)
{
	u64 entry = pool + jvm_offset(jvm, JVM_SIZEOF_POOL) + index * sizeof(u64);

	return index && index < length ? read_symbol(jvm, jvm_word(jvm, entry) & ~1ULL) : NULL;
}

/* A class says only "List.java", which is in the folder of its package. */
static u32 add_file(struct jvm_methods *methods, const char *holder, const char *source)
{
	const char *slash = strrchr(holder, '/');
	auto_free char *path =
		source ? xformat("%.*s%s", slash ? (int)(slash + 1 - holder) : 0, holder, source) :
			 NULL;

	return interner_add_text(&methods->texts, path ?: "");
}

static bool read_names(struct jvm_methods *methods, const struct jvm_layout *jvm, u64 pool,
		       u64 name_index, struct jvm_method *method)
{
	auto_free char *name = NULL, *holder = NULL, *source = NULL, *text = NULL;
	u8 copy[COPY_BYTES];
	size_t size = jvm_read(jvm, pool, copy, sizeof(copy));
	u64 length = jvm_get_copied(jvm, copy, size, JVM_POOL_LENGTH);
	u64 class = jvm_get_copied(jvm, copy, size, JVM_POOL_HOLDER);

	name = read_constant(jvm, pool, length, name_index);
	holder = name ? read_symbol(jvm, jvm_get(jvm, class, JVM_CLASS_NAME)) : NULL;
	if (!holder)
		return false;
	source = read_constant(jvm, pool, length,
			       jvm_get_copied(jvm, copy, size, JVM_POOL_SOURCE) ?:
				       jvm_get(jvm, class, JVM_CLASS_SOURCE));
	text = jit_name_of_java(holder, name);
	method->name = interner_add_text(&methods->texts, text);
	method->file = add_file(methods, holder, source);
	return true;
}

static bool read_method(struct jvm_methods *methods, const struct jvm_layout *jvm, u64 address,
			struct jvm_method *method)
{
	u64 body = jvm_get(jvm, address, JVM_METHOD_BODY), end;
	u8 copy[COPY_BYTES];
	size_t size = body ? jvm_read(jvm, body, copy, sizeof(copy)) : 0;

	if (!size || methods->texts.bytes.count > MAX_TEXTS_BYTES)
		return false;
	method->code = body + jvm_offset(jvm, JVM_SIZEOF_BODY);
	method->code_size = jvm_get_copied(jvm, copy, size, JVM_BODY_CODE_SIZE);
	end = body + jvm_get_copied(jvm, copy, size, JVM_BODY_WORDS) * sizeof(u64);
	if (end < method->code + method->code_size)
		return false;
	if (jvm_get_copied(jvm, copy, size, JVM_BODY_FLAGS) & HAS_LINES)
		method->lines_size = MIN(end - method->code - method->code_size, MAX_LINES_BYTES);
	return read_names(methods, jvm, jvm_get_copied(jvm, copy, size, JVM_BODY_POOL),
			  jvm_get_copied(jvm, copy, size, JVM_BODY_NAME), method);
}

const struct jvm_method *jvm_methods_find(struct jvm_methods *methods, const struct jvm_layout *jvm,
					  u64 address, u64 time)
{
	struct jvm_method *known = map_get_pointer(&methods->by_address, address);
	struct jvm_method found = { .checked = time };

	if (known && time < known->checked + LIFETIME)
		return known;
	if (address % sizeof(u64) || (!known && methods->by_address.count == MAX_METHODS) ||
	    !read_method(methods, jvm, address, &found))
		return known;
	if (known && known->name == found.name && known->code == found.code)
		found.serial = known->serial;
	else
		found.serial = ++methods->last_serial;
	known = known ?: xnew(struct jvm_method);
	*known = found;
	map_set_pointer(&methods->by_address, address, known);
	return known;
}

static u32 unpack_signed(const struct jvm_layout *jvm, struct cursor *in)
{
	u32 value = jvm_unpack(jvm, in);

	return value >> 1 ^ -(value & 1);
}

/* An entry is one byte, with five bits that add to the index and three to the line; or is long. */
u32 jvm_method_line(const struct jvm_method *method, const struct jvm_layout *jvm, u32 index)
{
	auto_free u8 *table = xcalloc_array(method->lines_size + 1, 1);
	struct cursor in = cursor_over(
		table, jvm_read(jvm, method->code + method->code_size, table, method->lines_size));
	u32 at = 0, line = 0, best_at = 0, best = 0;

	for (u8 byte; cursor_copy(&in, &byte, 1), byte;) {
		at += byte == LONG_ENTRY ? unpack_signed(jvm, &in) : byte >> 3U;
		line += byte == LONG_ENTRY ? unpack_signed(jvm, &in) : byte & 7U;
		if (at <= index && at >= best_at) {
			best_at = at;
			best = line;
		}
	}
	return in.failed ? 0 : best;
}
