// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/sorted_samples.h"
#include "render/export/script.h"
#include "render/format/spelling.h"

struct listing {
	FILE *out;
	struct names *names;
	struct spelling comms;
	const char *event;
	char **lines; /* for each frame, once it is needed */
};

/* Readers take an object's path and an event's name up to the first space. */
static char *spell_word(const char *name)
{
	return spell_replacing(spell_plain(name), ' ', '_');
}

/* Readers strip one +0x suffix, so the offset is always there: cc1+0x1234 is a whole name. */
static char *frame_line(struct names *names, const struct frame *frame)
{
	const struct recording *rec = names->rec;
	const struct symbol *symbol = &rec->symbols.at[frame->symbol];
	auto_free char *name = spell_plain(names_text(names, names_symbol(names, frame->symbol)));
	auto_free char *path = NULL;

	if (!symbol->dso)
		return xformat("\t%16llx %s ([unknown])\n", symbol->address, name);
	path = spell_word(recording_string(rec, rec->dsos.at[symbol->dso].path));
	if (rec->dsos.at[symbol->dso].flags & DSO_INTERPRETED)
		return xformat("\t%16u %s (%s)\n", frame->line, name, path);
	return xformat("\t%16llx %s+0x%x (%s)\n", symbol->address + frame->offset, name,
		       frame->offset, path);
}

static void put_entry(struct listing *listing, const struct sorted_sample *entry)
{
	const struct recording *rec = listing->names->rec;
	const struct account_label *label =
		entry->account == NO_ACCOUNT ? NULL : &rec->accounts.at[entry->account].label;
	u32 comm = label ? names_string(listing->names, label->comm) : entry->stand_in;

	/* Readers want two characters before the space that ends a command's name. */
	fprintf(listing->out, "%-2s %5u [%03u] %5llu.%06llu: %10llu %s: \n",
		spelling_of(&listing->comms, comm), label ? label->tid : 0, entry->cpu,
		entry->time / NS_PER_S, entry->time % NS_PER_S / 1000, entry->cost, listing->event);
	if (!entry->stack)
		fprintf(listing->out, "\t%16x %s ([unknown])\n", 0,
			names_text(listing->names, entry->stand_in));
	for (u32 stack = entry->stack; stack; stack = rec->stacks.at[stack].caller) {
		u32 frame = rec->stacks.at[stack].frame;

		if (!listing->lines[frame])
			listing->lines[frame] = frame_line(listing->names, &rec->frames.at[frame]);
		fputs_unlocked(listing->lines[frame], listing->out);
	}
	fputc('\n', listing->out);
}

void script_write(FILE *out, struct selection *selection, enum metric metric)
{
	const struct recording *rec = selection->rec;
	auto_free char *event = spell_word(metric == METRIC_EVENTS ? recording_info(rec, "event") :
								     metric_infos[metric].event);
	auto_free char **lines = xcalloc_array(rec->frames.count, sizeof(*lines));
	struct listing listing = {
		out, &selection->names, { &selection->names, spell_field, {} }, event, lines
	};
	struct sorted_samples sorted;

	sorted_samples_init(&sorted, selection, metric);
	for (size_t i = 0; i < sorted.entries.count && !ferror(out); i++)
		put_entry(&listing, &sorted.entries.at[i]);
	sorted_samples_deinit(&sorted);
	spelling_deinit(&listing.comms);
	for (size_t i = 0; i < rec->frames.count; i++)
		free(lines[i]);
}
