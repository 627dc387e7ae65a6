// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/query/span_windows.h"
#include "render/html/html_choices.h"
#include "render/html/html_data.h"

#define MAX_CHOICES 16
#define MAX_TEXT (4 << 20)	  /* of all the choices */
#define MAX_BYTES_READ (48 << 20) /* each choice reads the recording again, but one is made */

/* The most wanted first. */
static const double percents[] = { 1, 100, 10, 0.1 };

struct chooser {
	FILE *out;
	struct html_request request;
	size_t choices_left;
	size_t text_left;
	bool leaves_out;
	struct map seen; /* a kind with a number of spans */
};

static u64 count_chosen(struct selection *selection)
{
	u64 count = 0;

	for (u32 place = 0; place < selection->scopes.count; place++)
		count += span_windows_times(selection_spans(selection), place).count;
	return count;
}

/* No second choice of the slowest is made that keeps the same spans. */
static void put_choice(struct chooser *chooser, u32 kind, double percent)
{
	u64 count = count_chosen(chooser->request.selection), key = (u64)kind << 56 | count;
	auto_free char *text = NULL;

	if (!count || (percent < 100 && map_get(&chooser->seen, key)))
		return;
	map_set(&chooser->seen, key, 1);
	chooser->choices_left--;
	text = html_data_text(&chooser->request);
	if (strlen(text) > chooser->text_left) {
		chooser->leaves_out = true;
		return;
	}
	chooser->text_left -= strlen(text);
	fprintf(chooser->out,
		"<script id=\"data-%u-%g\" type=\"application/octet-stream\">%s</script>\n", kind,
		percent, text);
}

void html_choices_write(FILE *out, const struct html_request *request)
{
	struct selection *selection = request->selection;
	const struct filter *original = selection->filter;
	const struct recording *rec = selection->rec;
	size_t nr_kinds = original->spans.given ? 0 : recording_nr_span_kinds(rec);
	struct chooser chooser = {
		out,
		{ selection, .notes = request->notes, .is_choice = true,
		  .nr_known_names = interner_count(&selection->names.texts) },
		MIN(MAX(MAX_BYTES_READ / MAX(rec->good_bytes, 1), 1), MAX_CHOICES),
		.text_left = MAX_TEXT,
	};
	size_t i = 0, count = ARRAY_SIZE(percents) * nr_kinds;

	for (; i < count && chooser.choices_left; i++) {
		const char *name = span_kind_name(rec, i % nr_kinds);
		double percent = percents[i / nr_kinds];
		struct filter filter = *original;

		filter.spans =
			(struct span_filter){ true, .names = { &name, 1, 1 },
					      .slowest_percent = percent < 100 ? percent : 0 };
		selection_choose_spans(selection, &filter);
		put_choice(&chooser, i % nr_kinds, percent);
		selection_choose_spans(selection, original);
	}
	if (chooser.leaves_out || i < count)
		fputs("<template id=\"choices-left-out\"></template>\n", out);
	map_deinit(&chooser.seen);
}
