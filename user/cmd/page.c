// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmdline.h"
#include "cmd/page.h"
#include "cmd/path_notes.h"
#include "cmd/report_notes.h"
#include "cmd/span_notes.h"

static note_vec notes;

void page_prepare(void)
{
	message_keep(&notes);
}

static void keep_report_notes(struct selection *selection, const char *keys, const char *topic)
{
	struct profile_options options = {};
	struct profile profile;

	cmdline_check(key_list_parse(&options.keys, keys));
	profile_init(&profile, selection, &options);
	/* The flame graph stands for -g, whose trees the notes do not look at. */
	options.graph = GRAPH_CALLEES;
	message_only_keep(&notes, topic);
	report_notes_print(&profile);
	profile_deinit(&profile);
}

void page_write_compared(FILE *out, struct selection *selection,
			 const struct html_comparison *comparison)
{
	struct paths paths;

	keep_report_notes(selection, "step", NULL);
	keep_report_notes(selection, "sym", "Functions");
	paths_init_if_known(&paths, selection);
	message_only_keep(&notes, "Critical path");
	if (paths.scopes.count)
		path_notes_print(&paths);
	message_only_keep(&notes, "Spans");
	span_notes_on_distortion(selection);
	message_keep(NULL);
	html_write(out, &(struct html_request){ selection, .paths = &paths, .notes = &notes,
						.comparison = comparison });
	paths_deinit(&paths);
	vec_for_each(note, &notes) {
		free(note->text);
		free(note->remedy);
	}
	vec_deinit(&notes);
}

void page_write(FILE *out, struct selection *selection, enum metric metric)
{
	page_write_compared(out, selection, NULL);
}
