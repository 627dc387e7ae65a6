/* SPDX-License-Identifier: GPL-2.0-only */
/* The report as one page, which needs nothing else. */
#ifndef WPLAT_RENDER_HTML_HTML_H
#define WPLAT_RENDER_HTML_HTML_H

#include <stdio.h>

#include "analysis/waits/path.h"
#include "render/format/note.h"

struct html_request {
	struct selection *selection;
	/* Each of these may be NULL. */
	const struct paths *paths; /* from paths_init_if_known() */
	const note_vec *notes;
	const struct html_comparison *comparison;
	/* For more data of one page: see html_choices.h. */
	bool is_choice;
	size_t nr_known_names; /* which the page's first data has */
};

void html_write(FILE *out, const struct html_request *request);

#endif
