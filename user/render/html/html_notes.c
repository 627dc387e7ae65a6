// SPDX-License-Identifier: GPL-2.0-only
#include "render/html/html_notes.h"
#include "render/text/columns.h"

static void append_note(json_object *list, const struct note *note)
{
	json_object *object = json_append_object(list);
	json_object *remedies = json_add_array(object, "remedies");
	auto_free char *lines = note->remedy ? xformat("%s", note->remedy) : NULL;

	json_add_text(object, "text", note->text);
	json_add_text(object, "topic", note->topic ?: "");
	json_add_number(object, "is_warning", note->is_warning);
	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
		json_append_text(remedies, line);
}

void html_notes_add(struct html_page *page, json_object *document)
{
	json_object *list = json_add_array(document, "notes");
	struct note left_out = {
		.text = recording_nr_counters(page->selection->rec) ?
				"this page lacks the group's other counters: run wplat report" :
				"this page lacks the Latency of these counts: run wplat report"
	};

	if (page->request->notes)
		vec_for_each(note, page->request->notes)
			append_note(list, note);
	if (metrics_of_event(page->selection->rec))
		append_note(list, &left_out);
}

void html_notes_add_to_scope(struct html_page *page, u32 place, json_object *scope)
{
	json_object *list = json_add_array(scope, "notes");
	auto_free char *lines = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&lines, &size);

	if (!out)
		abort();
	columns_put_caveats(out, page->selection, place);
	fclose(out);
	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
		if (*line)
			append_note(list, &(struct note){ line, .is_warning = true });
}
