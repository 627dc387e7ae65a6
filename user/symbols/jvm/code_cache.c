// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/jvm/code_cache.h"
#include "util/cursor.h"

/* Code that was on a stack is not freed and replaced as soon as this. */
#define LIFETIME (250 * NS_PER_MS)
#define MAX_BLOBS (1 << 18)
#define MAX_BLOB_BYTES (64 << 20)
#define MAX_HOPS 1024
#define FREE_SEGMENT 0xff
#define HEADER_BYTES 512

static void add_heap(struct jvm_code_cache *cache, const struct jvm_layout *jvm, u64 address)
{
	u64 memory = address + jvm_offset(jvm, JVM_HEAP_MEMORY);
	u64 segment_map = address + jvm_offset(jvm, JVM_HEAP_SEGMENT_MAP);
	struct jvm_heap heap = { jvm_get(jvm, memory, JVM_SPACE_LOW),
				 jvm_get(jvm, memory, JVM_SPACE_LIMIT),
				 jvm_get(jvm, segment_map, JVM_SPACE_LOW),
				 jvm_get(jvm, address, JVM_HEAP_SEGMENT_SHIFT) };

	if (heap.start < heap.end && heap.segment_shift < 32)
		cache->heaps[cache->nr_heaps++] = heap;
}

bool jvm_code_cache_init(struct jvm_code_cache *cache, const struct jvm_layout *jvm)
{
	u64 list = jvm_get(jvm, 0, JVM_HEAPS), heaps = jvm_get(jvm, list, JVM_ARRAY_DATA);
	u64 count = jvm_get(jvm, list, JVM_ARRAY_LENGTH);

	*cache = (struct jvm_code_cache){};
	if (jvm_has(jvm, JVM_ONLY_HEAP))
		add_heap(cache, jvm, jvm_get(jvm, 0, JVM_ONLY_HEAP));
	for (u64 i = 0; !jvm_has(jvm, JVM_ONLY_HEAP) && i < MIN(count, JVM_MAX_HEAPS); i++)
		add_heap(cache, jvm, jvm_word(jvm, heaps + i * sizeof(u64)));
	return cache->nr_heaps;
}

void jvm_code_cache_deinit(struct jvm_code_cache *cache)
{
	vec_for_each(blob, &cache->blobs)
		free(*blob);
	vec_deinit(&cache->blobs);
}

/* A heap has a byte for each segment: how many segments to go back, or 0 where a block begins. */
static u64 find_block(const struct jvm_heap *heap, const struct jvm_layout *jvm, u64 address)
{
	u64 segment = (address - heap->start) >> heap->segment_shift;
	u8 back;

	for (int hops = 0; hops < MAX_HOPS; hops++, segment -= back) {
		if (!jvm_read(jvm, heap->segment_map + segment, &back, 1) || back == FREE_SEGMENT ||
		    back > segment)
			break;
		if (!back)
			return heap->start + (segment << heap->segment_shift);
	}
	return 0;
}

static bool read_blob(const struct jvm_layout *jvm, u64 block, struct jvm_blob *blob)
{
	u8 copy[HEADER_BYTES];
	size_t got = jvm_read(jvm, block, copy, sizeof(copy));
	size_t skipped = MIN(got, jvm_offset(jvm, JVM_SIZEOF_BLOCK)), size = got - skipped;
	const u8 *header = copy + skipped;
	u64 length = jvm_get_copied(jvm, header, size, JVM_BLOB_SIZE);

	if (!jvm_get_copied(jvm, copy, got, JVM_BLOCK_USED) || length > MAX_BLOB_BYTES ||
	    block > ~0ULL / 2)
		return false;
	blob->start = block + skipped;
	blob->end = blob->start + length;
	blob->code = jvm_get_copied(jvm, header, size, JVM_BLOB_CODE) ?:
			     blob->start + jvm_get_copied(jvm, header, size, JVM_BLOB_CODE_OFFSET);
	/* A stub's may be -1, for "never". */
	blob->frame_complete =
		blob->code + jvm_get_copied(jvm, header, size, JVM_BLOB_FRAME_COMPLETE);
	if (blob->frame_complete >= blob->end)
		blob->frame_complete = blob->code;
	blob->frame_bytes = jvm_get_copied(jvm, header, size, JVM_BLOB_FRAME_WORDS) * sizeof(u64);
	jvm_read_text(jvm, jvm_get_copied(jvm, header, size, JVM_BLOB_NAME), blob->name,
		      sizeof(blob->name));
	blob->is_interpreter = !strcmp(blob->name, JVM_INTERPRETER);
	if (!strcmp(blob->name, "nmethod") || !strcmp(blob->name, "native nmethod")) {
		blob->method = jvm_get_copied(jvm, header, size, JVM_NMETHOD_METHOD);
		blob->compile_id = jvm_get_copied(jvm, header, size, JVM_NMETHOD_ID);
		return blob->method;
	}
	return *blob->name;
}

static bool look_up(const struct jvm_code_cache *cache, const struct jvm_layout *jvm, u64 address,
		    struct jvm_blob *blob)
{
	for (const struct jvm_heap *heap = cache->heaps; heap < cache->heaps + cache->nr_heaps;
	     heap++)
		if (address >= heap->start && address < heap->end)
			return read_blob(jvm, find_block(heap, jvm, address), blob) &&
			       address >= blob->start && address < blob->end;
	return false;
}

/* It takes the place of those that it overlaps. */
static struct jvm_blob *insert(struct jvm_code_cache *cache, const struct jvm_blob *blob)
{
	size_t first = vec_count_leading(old, &cache->blobs, (*old)->end <= blob->start);
	struct jvm_blob **at = vec_reserve(&cache->blobs, 1);
	size_t last = first;

	while (last < cache->blobs.count && at[last]->start < blob->end)
		free(at[last++]);
	memmove(at + first + 1, at + last, (cache->blobs.count - last) * sizeof(void *));
	cache->blobs.count += 1 - (last - first);
	at[first] = memcpy(xnew(struct jvm_blob), blob, sizeof(*blob));
	at[first]->serial = ++cache->last_serial;
	return at[first];
}

/* What was known stays in use when nothing can be read: the code ran before the JVM exited. */
const struct jvm_blob *jvm_code_cache_find(struct jvm_code_cache *cache,
					   const struct jvm_layout *jvm, u64 address, u64 time)
{
	size_t index = vec_count_leading(blob, &cache->blobs, (*blob)->end <= address);
	struct jvm_blob *known = index < cache->blobs.count ? cache->blobs.at[index] : NULL;
	struct jvm_blob found = { .checked = time };

	if (known && known->start > address)
		known = NULL;
	if (known && (time < known->checked + LIFETIME || known->is_interpreter))
		return known;
	if (!look_up(cache, jvm, address, &found))
		return known;
	if (known && known->start == found.start && known->end == found.end &&
	    known->compile_id == found.compile_id && known->method == found.method) {
		known->checked = time;
		return known;
	}
	if (cache->blobs.count == MAX_BLOBS)
		jvm_code_cache_deinit(cache);
	return insert(cache, &found);
}

/* Where a compiled method keeps what describes its code. */
struct debug_info {
	u64 points; /* sorted by their offsets in the code */
	u64 points_end;
	u64 scopes;
	u64 methods;
};

static struct debug_info find_debug_info(const struct jvm_blob *blob, const struct jvm_layout *jvm)
{
	u8 header[HEADER_BYTES];
	size_t size = jvm_read(jvm, blob->start, header, sizeof(header));
	u64 of[NR_JVM_FIELDS], base;
	struct debug_info info;

	for (int field = 0; field < NR_JVM_FIELDS; field++)
		of[field] = jvm_get_copied(jvm, header, size, field);
	base = of[JVM_NMETHOD_IMMUTABLE_DATA] ?: blob->start;
	info.points = base + of[JVM_NMETHOD_POINTS_OFFSET];
	info.scopes = of[JVM_NMETHOD_SCOPES] ?: base + of[JVM_NMETHOD_SCOPES_OFFSET];
	info.points_end = base + of[JVM_NMETHOD_DEPENDENCIES_OFFSET];
	info.methods = blob->start + of[JVM_NMETHOD_METADATA_OFFSET];
	if (jvm_has(jvm, JVM_NMETHOD_IMMUTABLE_DATA)) {
		info.points_end = info.scopes;
		info.methods += of[JVM_BLOB_DATA_OFFSET];
	}
	if (jvm_has(jvm, JVM_BLOB_MUTABLE_DATA))
		info.methods = of[JVM_BLOB_MUTABLE_DATA] + of[JVM_BLOB_RELOCATION_SIZE];
	return info;
}

/* Returns the offset of its scope, or 0. */
static u32 find_point(const struct debug_info *info, const struct jvm_layout *jvm, u64 offset)
{
	u64 size = jvm_offset(jvm, JVM_SIZEOF_POINT);
	u64 count = size ? MIN(info->points_end - info->points, MAX_BLOB_BYTES) / size : 0;
	u64 low = 0, high = count;

	while (low < high) {
		u64 middle = (low + high) / 2;

		if ((int)jvm_get(jvm, info->points + middle * size, JVM_POINT_OFFSET) <=
		    (s64)offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count ? jvm_get(jvm, info->points + low * size, JVM_POINT_SCOPE) : 0;
}

/* A scope begins with its caller's offset, its method's number from 1, and its index plus one. */
size_t jvm_blob_scopes(const struct jvm_blob *blob, const struct jvm_layout *jvm, u64 address,
		       struct jvm_scope scopes[JVM_MAX_INLINED])
{
	struct debug_info info = find_debug_info(blob, jvm);
	u32 scope = find_point(&info, jvm, address - blob->code);
	size_t count = 0;

	for (; scope && count < JVM_MAX_INLINED; count++) {
		u8 bytes[16];
		struct cursor in = cursor_over(
			bytes, jvm_read(jvm, info.scopes + scope, bytes, sizeof(bytes)));
		u32 number, index;

		scope = jvm_unpack(jvm, &in);
		number = jvm_unpack(jvm, &in);
		index = jvm_unpack(jvm, &in);
		if (in.failed || !number)
			return 0;
		scopes[count].method = jvm_word(jvm, info.methods + (number - 1) * sizeof(u64));
		scopes[count].index = index - !!index;
	}
	return count && !scope && scopes[count - 1].method == blob->method ? count : 0;
}
