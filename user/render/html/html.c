// SPDX-License-Identifier: GPL-2.0-only

#include <resolv.h>

#include "render/format/assets.h"
#include "render/html/html.h"
#include "render/html/html_data.h"

/* Everything from the recording is inside this, so none of it can be taken for markup. */
static void put_data(FILE *out, const struct html_request *request)
{
	auto_free char *bytes = NULL, *text = NULL;
	size_t size = 0, room;
	FILE *memory = open_memstream(&bytes, &size);

	if (!memory)
		abort();
	html_data_write(memory, request);
	fclose(memory);
	room = 4 * howmany(size, 3) + 1;
	text = xcalloc_array(room, 1);
	b64_ntop((const u8 *)bytes, size, text, room);
	fputs(text, out);
}

/* Writes the page up to a comment that stands for something, and returns the rest. */
static const char *put_until_slot(FILE *out, const char *page, const char *slot)
{
	const char *at = strstr(page, slot);

	fwrite(page, 1, at - page, out);
	return at + strlen(slot);
}

void html_write(FILE *out, const struct html_request *request)
{
	const char *rest = put_until_slot(out, asset_report_html, "/* STYLE */");

	fputs(asset_report_css, out);
	rest = put_until_slot(out, rest, "/* DATA */");
	put_data(out, request);
	rest = put_until_slot(out, rest, "/* SCRIPT */");
	fputs(asset_report_js, out);
	fputs(rest, out);
}
