// SPDX-License-Identifier: GPL-2.0-only
#include "capture/import/hardware_reader.h"
#include "capture/import/sched_reader.h"

static const struct sample_reader *const all_readers[MAX_SAMPLE_READERS + 1] = {
	&sched_reader,
	&hardware_reader,
	NULL,
};

#define reader_for_each(method, active, readers)                  \
	for (const struct active_reader *active = (readers)->at;  \
	     active < (readers)->at + (readers)->count; active++) \
		if (active->reader->method)

void sample_readers_init(struct sample_readers *readers, struct import_context *context)
{
	readers->count = 0;
	for (const struct sample_reader *const *reader = all_readers; *reader; reader++) {
		void *state = (*reader)->create(context);

		if (state)
			readers->at[readers->count++] = (struct active_reader){ *reader, state };
	}
}

void sample_readers_deinit(struct sample_readers *readers)
{
	reader_for_each(destroy, active, readers)
		active->reader->destroy(active->state);
}

u64 sample_readers_fields_used(const struct sample_readers *readers, u32 event)
{
	u64 fields = 0;

	reader_for_each(fields_used, active, readers)
		fields |= active->reader->fields_used(active->state, event);
	return fields;
}

bool sample_readers_before(struct sample_readers *readers, u32 event,
			   const struct perf_record *record)
{
	bool taken = false;

	reader_for_each(before, active, readers)
		taken |= active->reader->before(active->state, event, record);
	return taken;
}

void sample_readers_after(struct sample_readers *readers, u32 event,
			  const struct perf_record *record)
{
	reader_for_each(after, active, readers)
		active->reader->after(active->state, event, record);
}

void sample_readers_finish(struct sample_readers *readers)
{
	reader_for_each(finish, active, readers)
		active->reader->finish(active->state);
}
