// SPDX-License-Identifier: GPL-2.0-only
#include "capture/perf/peak_memory.h"
#include "util/file.h"

/* The interval grows with a process's age, so that only a small part of its life goes unseen. */
#define AGE_PER_INTERVAL 16
#define SHORTEST_INTERVAL (10 * NS_PER_MS)
#define LONGEST_INTERVAL (250 * NS_PER_MS)
#define POLL_INTERVAL (5 * NS_PER_MS)
#define MAX_READINGS_PER_POLL 32

struct watched {
	u64 began;
	u64 read; /* when it was last read, or began */
	u32 kib;
};

void peak_memory_watch(struct peak_memory *peaks, u32 pid, u64 time)
{
	struct watched *watched;

	if (!peaks->enabled)
		return;
	watched = map_get_pointer(&peaks->watched, pid) ?: xnew(struct watched);
	*watched = (struct watched){ .began = time, .read = time };
	map_set_pointer(&peaks->watched, pid, watched);
}

static bool is_due(const struct watched *watched, u64 now)
{
	u64 interval = (watched->read - watched->began) / AGE_PER_INTERVAL;

	return now >= watched->read + MIN(MAX(interval, SHORTEST_INTERVAL), LONGEST_INTERVAL);
}

static bool has_run_since(const struct process *process, u64 time)
{
	const struct thread *thread;

	LIST_FOREACH(thread, &process->threads, siblings)
	if (thread->running || thread->left > time)
		return true;
	return false;
}

/* The kernel escapes a newline in the name, so the label cannot be forged. */
static u32 read_peak(u32 pid)
{
	static const char label[] = "\nVmHWM:";
	auto_free char *status = file_read(NULL, "/proc/%u/status", pid);
	const char *line = status ? strstr(status, label) : NULL;
	u64 kib = line ? strtoull(line + strlen(label), NULL, 10) : 0;

	return MIN(kib, ~0U);
}

void peak_memory_poll(struct peak_memory *peaks, const struct thread_table *table, u64 now)
{
	u32 nr_readings = 0;

	if (now < peaks->next_poll)
		return;
	peaks->next_poll = now + POLL_INTERVAL;
	map_for_each(slot, &peaks->watched) {
		struct watched *watched = map_slot_pointer(slot);
		const struct process *process = map_get_pointer(&table->processes, slot->key);

		if (!process || !is_due(watched, now) || !has_run_since(process, watched->read))
			continue;
		watched->kib = read_peak(process->pid) ?: watched->kib;
		watched->read = now;
		if (++nr_readings == MAX_READINGS_PER_POLL)
			break;
	}
}

u32 peak_memory_take(struct peak_memory *peaks, u32 pid)
{
	auto_free struct watched *watched = map_get_pointer(&peaks->watched, pid);

	map_set(&peaks->watched, pid, 0);
	return watched ? watched->kib : 0;
}

void peak_memory_deinit(struct peak_memory *peaks)
{
	map_for_each(slot, &peaks->watched)
		free(map_slot_pointer(slot));
	map_deinit(&peaks->watched);
}
