// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/python_class.h>

#include "capture/base/batch.h"
#include "capture/python/codes.h"
#include "symbols/python/layouts.h"

#define MAX_CODES (1 << 16)
#define MAX_BYTECODE_BYTES (64 << 20)
#define RECENT_ROUNDS 16U /* code that was seen within these counts as replaced */
#define MAX_DOUBT_SHIFT 8
#define CLASS_ATTEMPTS 16
#define CLASS_SETTLED (1 + CLASS_ATTEMPTS)

struct known_code {
	struct code code;
	u32 checked; /* a round, as are the next two */
	u32 seen;
	u32 trusted_from;
	u32 replacements; /* of other code at this place */
};

void codes_begin_round(struct codes *codes)
{
	codes->round++;
	if (codes->known.count >= MAX_CODES)
		codes->known.count = 0;
	if (codes->published.count >= MAX_CODES)
		map_clear(&codes->published);
}

void codes_deinit(struct codes *codes)
{
	vec_deinit(&codes->known);
	map_deinit(&codes->published);
	vec_deinit(&codes->records);
}

static void publish(struct codes *codes, const struct wplat_python_code *code)
{
	u32 lines = MIN(code->lines_bytes, WPLAT_PYTHON_MAX_LINES);
	struct wplat_record_python_code *record =
		batch_add(&codes->records, WPLAT_RECORD_PYTHON_CODE, 0,
			  sizeof(*record) + code->name.bytes + code->file.bytes + lines);
	void *at = mempcpy(record + 1, code->name.words, code->name.bytes);

	at = mempcpy(at, code->file.words, code->file.bytes);
	record->header.flags = lines < code->lines_bytes ? WPLAT_PYTHON_LINES_CUT : 0;
	record->id = code->id;
	record->first_line = code->first_line;
	record->lines_bytes =
		wplat_python_read(&codes->heap->process, at, code->lines, lines) ? lines : 0;
	record->name_bytes = code->name.bytes;
	record->file_bytes = code->file.bytes;
	record->name_width = code->name.width;
	record->file_width = code->file.width;
	record->version = codes->heap->layout.version;
}

/* A freed object's count of references is 0, or has given way to the allocator's pointer. */
static bool is_live_code(struct heap *heap, u64 address)
{
	u64 count;

	if (address % sizeof(u64) || heap_word(heap, address, heap->layout.object_type) !=
					     heap->process.text + heap->layout.code_type)
		return false;
	count = heap_word(heap, address, 0);
	return (u32)count && !(u16)(count >> 32);
}

static struct code read_code(struct codes *codes, u64 address)
{
	struct heap *heap = codes->heap;
	const struct wplat_python *layout = &heap->layout;
	struct wplat_python_code whole;
	struct code code = { .address = address };
	u64 size;

	if (!is_live_code(heap, address) ||
	    wplat_python_read_code(&heap->process, &whole, address) != WPLAT_PYTHON_NAMED)
		return (struct code){};
	if (layout->code_bytecode) {
		code.start = address + layout->code_bytecode;
		size = 2 * heap_word(heap, address, layout->bytes_size);
	} else {
		u64 bytes = heap_word(heap, address, PYTHON_CODE_BYTES);

		code.start = bytes + layout->bytes_data;
		size = heap_word(heap, bytes, layout->bytes_size);
	}
	if (!size || size > MAX_BYTECODE_BYTES)
		return (struct code){};
	code.id = whole.id;
	code.end = code.start + size;
	if (!map_get(&codes->published, code.id)) {
		publish(codes, &whole);
		map_set(&codes->published, code.id, 1);
	}
	return code;
}

static u64 object_end(const struct codes *codes, struct code code)
{
	return codes->heap->layout.code_bytecode ? code.end : code.address + 1;
}

static struct known_code *last_up_to(const struct codes *codes, u64 address)
{
	size_t count = vec_count_leading(each, &codes->known, each->code.address <= address);

	return count ? &codes->known.at[count - 1] : NULL;
}

/*
 * Samples from before a replacement could be either code's. Where replacements go on, as when a
 * program keeps compiling, each new code must stay for twice as long before it is believed.
 */
static struct known_code *remember(struct codes *codes, struct code code)
{
	struct known_code entry = { code, .checked = codes->round, .seen = codes->round };
	size_t first = vec_count_leading(each, &codes->known,
					 object_end(codes, each->code) <= code.address);
	struct known_code *at = vec_reserve(&codes->known, 1);
	size_t last = first;

	for (; last < codes->known.count && at[last].code.address < object_end(codes, code); last++)
		if (codes->round - at[last].seen <=
		    RECENT_ROUNDS << MIN(at[last].replacements, MAX_DOUBT_SHIFT))
			entry.replacements = MAX(entry.replacements, at[last].replacements + 1);
	if (entry.replacements)
		entry.trusted_from =
			codes->round + (1U << MIN(entry.replacements - 1, MAX_DOUBT_SHIFT));
	memmove(at + first + 1, at + last, (codes->known.count - last) * sizeof(*at));
	codes->known.count += 1 - (last - first);
	at[first] = entry;
	return &at[first];
}

/* NULL if no code has been seen there. */
static struct known_code *check(struct codes *codes, u64 address)
{
	struct known_code *known = last_up_to(codes, address);
	struct code code;

	if (known && known->code.address != address)
		known = NULL;
	if (known && known->checked == codes->round)
		return known;
	code = read_code(codes, address);
	if (code.id && (!known || memcmp(&code, &known->code, sizeof(code)) != 0))
		return remember(codes, code);
	if (known) {
		known->checked = codes->round;
		known->seen = code.id ? codes->round : known->seen;
	}
	return known;
}

/* Code that has gone counts if it was there in the last round, or went with its process. */
static struct code believed(const struct codes *codes, const struct known_code *known)
{
	return known && known->trusted_from <= codes->round &&
			       (codes->round - known->seen <= 1 || codes->heap->gone) ?
		       known->code :
		       (struct code){};
}

struct code codes_at(struct codes *codes, u64 address)
{
	return believed(codes, check(codes, address));
}

struct code codes_now_at(struct codes *codes, u64 address)
{
	const struct known_code *known = check(codes, address);

	return known && known->seen == codes->round ? known->code : (struct code){};
}

bool codes_are_known_at(const struct codes *codes, u64 address)
{
	const struct known_code *known = last_up_to(codes, address);

	return known && known->code.address == address;
}

/* The nearest word before @instruction that is the type of a live code object. */
static struct known_code *discover(struct codes *codes, u64 instruction, u32 reach)
{
	struct heap *heap = codes->heap;
	u64 type = heap->process.text + heap->layout.code_type, word;
	u64 at = (instruction + 2 - heap->layout.code_bytecode + heap->layout.object_type) & ~7ULL;
	const u8 *page = NULL;

	for (u32 left = reach / sizeof(u64); left--; at -= sizeof(u64)) {
		if (!page || at % HEAP_PAGE_BYTES == HEAP_PAGE_BYTES - sizeof(u64))
			page = heap_page(heap, at);
		if (!page)
			break;
		memcpy(&word, page + at % HEAP_PAGE_BYTES, sizeof(word));
		if (word != type)
			continue;
		page = NULL;
		if (is_live_code(heap, at - heap->layout.object_type))
			return check(codes, at - heap->layout.object_type);
	}
	return NULL;
}

struct code codes_around(struct codes *codes, u64 instruction, u32 reach)
{
	struct known_code *known = last_up_to(codes, instruction - 2);
	struct code code = {};

	if (known && code_holds(known->code, instruction)) {
		known = check(codes, known->code.address);
		code = believed(codes, known);
		/* Where code has been freed, the word may point to an object that has its place. */
		if (known->seen != codes->round && instruction % 16 == 0)
			code.id = 0;
		if (known->seen == codes->round && code_holds(known->code, instruction))
			return code;
	}
	known = discover(codes, instruction, code.id ? MAX(reach, HEAP_PAGE_BYTES) : reach);
	if (known && code_holds(known->code, instruction))
		code = believed(codes, known);
	else if (code.id)
		code = codes_are_known_at(codes, code.address) ? code : (struct code){};
	return code_holds(code, instruction) ? code : (struct code){};
}

void codes_qualify(struct codes *codes, struct code code, u64 frame)
{
	const struct wplat_python_process *process = &codes->heap->process;
	u64 attempts = map_get(&codes->published, code.id);
	struct wplat_python_text qualified;
	struct wplat_python_code whole;

	if (!process->layout->frame_locals || attempts >= CLASS_SETTLED ||
	    wplat_python_read_code(process, &whole, code.address) != WPLAT_PYTHON_NAMED ||
	    whole.id != code.id)
		return;
	map_set(&codes->published, code.id, attempts + 1);
	if (!wplat_python_qualify(process, &qualified, &whole.name, frame))
		return;
	whole.name = qualified;
	publish(codes, &whole);
	map_set(&codes->published, code.id, CLASS_SETTLED);
}
