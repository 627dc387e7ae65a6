// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/assets.h"
#include "render/html/html.h"
#include "render/html/html_choices.h"
#include "render/html/html_data.h"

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
	auto_free char *data = html_data_text(request);

	fputs(asset_report_css, out);
	rest = put_until_slot(out, rest, "/* DATA */");
	fputs(data, out);
	rest = put_until_slot(out, rest, "<!-- MORE DATA -->");
	html_choices_write(out, request);
	rest = put_until_slot(out, rest, "/* SCRIPT */");
	fputs(asset_report_js, out);
	fputs(rest, out);
}
