/* SPDX-License-Identifier: GPL-2.0-only */
/* The page's notes, in the terminal's words. */
#ifndef WPLAT_RENDER_HTML_HTML_NOTES_H
#define WPLAT_RENDER_HTML_HTML_NOTES_H

#include "render/html/html_page.h"

/* Those of the request. */
void html_notes_add(struct html_page *page, json_object *document);
/* The lines under a scope's headline in a report. */
void html_notes_add_to_scope(struct html_page *page, u32 place, json_object *scope);

#endif
