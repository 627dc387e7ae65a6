// SPDX-License-Identifier: GPL-2.0-only
#include <sys/uio.h>

#include "symbols/jvm/layout.h"
#include "util/cursor.h"

#define MAX_ENTRIES 4096
#define NAME_BYTES 48

/* The rows of the two tables. Each ends with one that has no type. */
struct field_entry {
	u64 type;
	u64 name;
	u64 field_type;
	u32 is_static;
	u64 offset;
	u64 address;
};

struct type_entry {
	u64 type;
	u64 base;
	u32 flags[3];
	u64 size;
};

/* One with no name is the type's size. A field that has moved or been renamed has several rows. */
static const struct {
	enum jvm_field field;
	const char *type;
	const char *name;
} wanted[] = {
	{ JVM_HEAP_MEMORY, "CodeHeap", "_memory" },
	{ JVM_HEAP_SEGMENT_MAP, "CodeHeap", "_segmap" },
	{ JVM_HEAP_SEGMENT_SHIFT, "CodeHeap", "_log2_segment_size" },
	{ JVM_SPACE_LOW, "VirtualSpace", "_low" },
	{ JVM_SPACE_LIMIT, "VirtualSpace", "_high_boundary" },
	{ JVM_BLOCK_USED, "HeapBlock::Header", "_used" },
	{ JVM_SIZEOF_BLOCK, "HeapBlock", "" },
	{ JVM_BLOB_NAME, "CodeBlob", "_name" },
	{ JVM_BLOB_SIZE, "CodeBlob", "_size" },
	{ JVM_BLOB_FRAME_WORDS, "CodeBlob", "_frame_size" },
	{ JVM_BLOB_FRAME_COMPLETE, "CodeBlob", "_frame_complete_offset" },
	{ JVM_NMETHOD_METHOD, "nmethod", "_method" },
	{ JVM_NMETHOD_METHOD, "CompiledMethod", "_method" },
	{ JVM_NMETHOD_ID, "nmethod", "_compile_id" },
	{ JVM_METHOD_BODY, "Method", "_constMethod" },
	{ JVM_BODY_POOL, "ConstMethod", "_constants" },
	{ JVM_BODY_NAME, "ConstMethod", "_name_index" },
	{ JVM_BODY_CODE_SIZE, "ConstMethod", "_code_size" },
	{ JVM_BODY_WORDS, "ConstMethod", "_constMethod_size" },
	{ JVM_SIZEOF_BODY, "ConstMethod", "" },
	{ JVM_POOL_HOLDER, "ConstantPool", "_pool_holder" },
	{ JVM_POOL_LENGTH, "ConstantPool", "_length" },
	{ JVM_SIZEOF_POOL, "ConstantPool", "" },
	{ JVM_CLASS_NAME, "Klass", "_name" },
	{ JVM_SYMBOL_LENGTH, "Symbol", "_length" },
	{ JVM_SYMBOL_TEXT, "Symbol", "_body" },
	{ JVM_MAJOR_VERSION, "Abstract_VM_Version", "_vm_major_version" },
	{ JVM_ONLY_HEAP, "CodeCache", "_heap" },
	{ JVM_HEAPS, "CodeCache", "_heaps" },
	{ JVM_ARRAY_LENGTH, "GrowableArrayBase", "_len" },
	{ JVM_ARRAY_LENGTH, "GenericGrowableArray", "_len" },
	{ JVM_ARRAY_DATA, "GrowableArray<int>", "_data" },
	{ JVM_BLOB_CODE, "CodeBlob", "_code_begin" },
	{ JVM_BLOB_CODE_OFFSET, "CodeBlob", "_code_offset" },
	{ JVM_BLOB_DATA_OFFSET, "CodeBlob", "_data_offset" },
	{ JVM_BLOB_MUTABLE_DATA, "CodeBlob", "_mutable_data" },
	{ JVM_BLOB_RELOCATION_SIZE, "CodeBlob", "_relocation_size" },
	{ JVM_NMETHOD_IMMUTABLE_DATA, "nmethod", "_immutable_data" },
	{ JVM_NMETHOD_METADATA_OFFSET, "nmethod", "_metadata_offset" },
	{ JVM_NMETHOD_SCOPES, "CompiledMethod", "_scopes_data_begin" },
	{ JVM_NMETHOD_SCOPES_OFFSET, "nmethod", "_scopes_data_offset" },
	{ JVM_NMETHOD_POINTS_OFFSET, "nmethod", "_scopes_pcs_offset" },
	{ JVM_NMETHOD_DEPENDENCIES_OFFSET, "nmethod", "_dependencies_offset" },
	{ JVM_POINT_OFFSET, "PcDesc", "_pc_offset" },
	{ JVM_POINT_SCOPE, "PcDesc", "_scope_decode_offset" },
	{ JVM_SIZEOF_POINT, "PcDesc", "" },
	{ JVM_BODY_FLAGS, "ConstMethod", "_flags" },
	{ JVM_BODY_FLAGS, "ConstMethod", "_flags._flags" },
	{ JVM_POOL_SOURCE, "ConstantPool", "_source_file_name_index" },
	{ JVM_CLASS_SOURCE, "InstanceKlass", "_source_file_name_index" },
	{ JVM_FLAGS, "JVMFlag", "flags" },
	{ JVM_FLAGS, "Flag", "flags" },
	{ JVM_NR_FLAGS, "JVMFlag", "numFlags" },
	{ JVM_NR_FLAGS, "Flag", "numFlags" },
	{ JVM_FLAG_NAME, "JVMFlag", "_name" },
	{ JVM_FLAG_NAME, "Flag", "_name" },
	{ JVM_FLAG_VALUE, "JVMFlag", "_addr" },
	{ JVM_FLAG_VALUE, "Flag", "_addr" },
	{ JVM_SIZEOF_FLAG, "JVMFlag", "" },
	{ JVM_SIZEOF_FLAG, "Flag", "" },
};

size_t jvm_read(const struct jvm_layout *jvm, u64 address, void *bytes, size_t size)
{
	ssize_t got = process_vm_readv((pid_t)jvm->pid, &(struct iovec){ bytes, size }, 1,
				       &(struct iovec){ (void *)(size_t)address, size }, 1, 0);

	return MAX(got, 0);
}

static u64 read_number(const struct jvm_layout *jvm, u64 address, size_t size)
{
	u64 value = 0;

	return size && jvm_read(jvm, address, &value, size) == size ? value : 0;
}

u64 jvm_word(const struct jvm_layout *jvm, u64 address)
{
	return read_number(jvm, address, sizeof(u64));
}

u64 jvm_get(const struct jvm_layout *jvm, u64 object, enum jvm_field field)
{
	return read_number(jvm, object + jvm_offset(jvm, field), jvm->fields[field].bytes);
}

u64 jvm_get_copied(const struct jvm_layout *jvm, const u8 *copy, size_t size, enum jvm_field field)
{
	struct cursor in = cursor_over(copy, size);
	u64 value = 0;

	cursor_take(&in, jvm_offset(jvm, field));
	cursor_copy(&in, &value, jvm->fields[field].bytes);
	return value;
}

void jvm_read_text(const struct jvm_layout *jvm, u64 address, char *text, size_t room)
{
	text[jvm_read(jvm, address, text, room - 1)] = 0;
}

static u8 bytes_of(const struct jvm_layout *jvm, u64 type_name)
{
	char type[NAME_BYTES];

	jvm_read_text(jvm, type_name, type, sizeof(type));
	if (strchr(type, '*'))
		return sizeof(u64);
	if (!strcmp(type, "bool"))
		return 1;
	if (!strcmp(type, "u2") || strstr(type, "short") || strstr(type, "int16"))
		return sizeof(u16);
	return !strcmp(type, "u4") || !strcmp(type, "int") || strstr(type, "int32") ? sizeof(u32) :
										      sizeof(u64);
}

static void take_entry(struct jvm_layout *jvm, const struct field_entry *entry)
{
	char type[NAME_BYTES], name[NAME_BYTES] = "";

	jvm_read_text(jvm, entry->type, type, sizeof(type));
	if (entry->name)
		jvm_read_text(jvm, entry->name, name, sizeof(name));
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		if (strcmp(type, wanted[i].type) != 0 || strcmp(name, wanted[i].name) != 0)
			continue;
		jvm->fields[wanted[i].field].at = entry->is_static ? entry->address : entry->offset;
		jvm->fields[wanted[i].field].bytes = bytes_of(jvm, entry->field_type);
	}
}

static void read_tables(struct jvm_layout *jvm, u64 structs, u64 types)
{
	auto_free struct field_entry *fields = xcalloc_array(MAX_ENTRIES, sizeof(*fields));
	auto_free struct type_entry *sizes = xcalloc_array(MAX_ENTRIES, sizeof(*sizes));

	jvm_read(jvm, jvm_word(jvm, structs), fields, MAX_ENTRIES * sizeof(*fields));
	jvm_read(jvm, jvm_word(jvm, types), sizes, MAX_ENTRIES * sizeof(*sizes));
	for (size_t i = 0; i < MAX_ENTRIES && fields[i].type; i++)
		take_entry(jvm, &fields[i]);
	for (size_t i = 0; i < MAX_ENTRIES && sizes[i].type; i++)
		take_entry(jvm,
			   &(struct field_entry){ .type = sizes[i].type, .offset = sizes[i].size });
}

bool jvm_layout_init(struct jvm_layout *jvm, u32 pid, u64 structs, u64 types)
{
	*jvm = (struct jvm_layout){ .pid = pid };
	read_tables(jvm, structs, types);
	for (int field = 0; field < JVM_FIRST_OPTIONAL; field++)
		if (!jvm_has(jvm, field))
			return false;
	/* Up to Java 8, HotSpot had version numbers of its own. */
	jvm->version = jvm_has(jvm, JVM_ONLY_HEAP) ? 8 : jvm_get(jvm, 0, JVM_MAJOR_VERSION);
	return jvm->version && (jvm_has(jvm, JVM_BLOB_CODE) || jvm_has(jvm, JVM_BLOB_CODE_OFFSET));
}

bool jvm_flag_is_on(const struct jvm_layout *jvm, const char *name)
{
	u64 flag = jvm_get(jvm, 0, JVM_FLAGS), count = jvm_get(jvm, 0, JVM_NR_FLAGS);

	for (u64 i = 0; i < MIN(count, MAX_ENTRIES); i++) {
		char text[NAME_BYTES];

		jvm_read_text(jvm, jvm_get(jvm, flag, JVM_FLAG_NAME), text, sizeof(text));
		if (!strcmp(text, name))
			return read_number(jvm, jvm_get(jvm, flag, JVM_FLAG_VALUE), 1);
		flag += jvm_offset(jvm, JVM_SIZEOF_FLAG);
	}
	return false;
}

/* Up to five digits in base 64. One below 192 is the last. Since Java 20 each is stored plus one. */
u32 jvm_unpack(const struct jvm_layout *jvm, struct cursor *in)
{
	u32 value = 0;

	for (int i = 0; i < 5; i++) {
		u8 byte;

		cursor_copy(in, &byte, 1);
		value += (u32)(byte - (jvm->version >= 20)) << 6 * i;
		if (byte < 192)
			break;
	}
	return value;
}
