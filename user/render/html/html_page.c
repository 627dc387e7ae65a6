// SPDX-License-Identifier: GPL-2.0-only
/* A column is its name, its coding, its count and its values. The first and last have a size. */
#include "render/html/html_page.h"

static void put_sized(byte_vec *bytes, const void *data, size_t size)
{
	bytes_put_varint(bytes, size);
	bytes_append(bytes, data, size);
}

void html_column_end(struct html_page *page)
{
	if (page->is_open)
		put_sized(&page->columns, page->values.at, page->values.count);
	vec_deinit(&page->values);
	page->is_open = false;
}

void html_column_begin(struct html_page *page, const char *name, enum html_coding coding,
		       size_t count)
{
	html_column_end(page);
	put_sized(&page->columns, name, strlen(name));
	bytes_put_varint(&page->columns, coding);
	bytes_put_varint(&page->columns, count);
	page->coding = coding;
	page->latest = 0;
	page->is_open = true;
}

void html_column_put(struct html_page *page, u64 value)
{
	bytes_put_varint(&page->values, page->coding ? zigzag_encode(value - page->latest) : value);
	page->latest = value;
}

u32 html_name(struct html_page *page, const char *text)
{
	return interner_add_text(&page->selection->names.texts, text);
}
