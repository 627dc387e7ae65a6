// SPDX-License-Identifier: GPL-2.0-only
#include "capture/recorder/hardware_entries.h"

/* Returns the stack of the code at @address, called from whatever was added before. */
static u32 add_code(struct hardware_entries *entries, struct frames *frames,
		    const struct space *space, const struct record_hardware *record, u64 address)
{
	struct frame_run run =
		address_is_in_kernel(address) ?
			frames_in_kernel(frames, address) :
			frames_in_process(frames, record->pid, space_find(space, address), address,
					  record->header.time);

	for (u32 i = 0; i < MIN(run.count, FORMAT_MAX_DEPTH / 2); i++)
		*vec_push(&entries->frame_ids) = run.first + i;
	return writer_stack(frames->writer, entries->frame_ids.at, entries->frame_ids.count);
}

static void name_data(struct hardware_entries *entries, struct writer *writer,
		      const struct space *space, const struct record_hardware *record,
		      struct hardware_entry *entry)
{
	const char *object = (const char *)(record + 1);
	struct variable variable;

	entry->object = writer_string(writer, object);
	entry->owner = writer_string(writer, object + strlen(object) + 1);
	if (address_is_in_kernel(entry->address) ||
	    !variables_find(&entries->variables, record->pid, space, entry->address, &variable))
		return;
	entry->variable = writer_string(writer, variable.name);
	entry->variable_offset = entry->address - variable.start;
}

void hardware_entries_take(struct hardware_entries *entries, struct frames *frames,
			   const struct spaces *spaces, const struct record_hardware *record)
{
	const struct space *space = spaces_get(spaces, record->pid);
	struct hardware_entry entry = record->entry;
	bool added;

	entries->frame_ids.count = 0;
	entry.code = add_code(entries, frames, space, record, entry.code_address);
	if (record->kind == HARDWARE_BRANCHES)
		entry.target = add_code(entries, frames, space, record, entry.address);
	else
		name_data(entries, frames->writer, space, record, &entry);
	entries->stack = entry.target;
	entries->id = interner_add(&entries->written, &entry, sizeof(entry), &added) + 1;
	if (added)
		writer_hardware_entry(frames->writer, &entry);
}

void hardware_entries_deinit(struct hardware_entries *entries)
{
	interner_deinit(&entries->written);
	variables_deinit(&entries->variables);
	vec_deinit(&entries->frame_ids);
}
