// SPDX-License-Identifier: GPL-2.0-only
#include "store/breaks.h"

#define MAX_DATE_S (1ULL << 33)

const struct break_info break_infos[NR_BREAK_CAUSES] = {
	[BREAK_START] = { "start", "the recording begins" },
	[BREAK_END] = { "end", "the recording ends" },
	[BREAK_CLOCK] = { "clock", "the clock was set, or the machine was suspended" },
	[BREAK_MISSING] = { "missing", "the disk was full, or segments were lost" },
	[BREAK_RESTART] = { "restart", "the recorder was not running" },
	[BREAK_REBOOT] = { "reboot", "the machine was restarted" },
	[BREAK_DAMAGE] = { "damage", "a segment is damaged" },
};

void writer_dates(struct writer *writer, u64 time, u64 date)
{
	writer_info_number(writer, "date", date / NS_PER_S);
	writer_info_number(writer, "clock-zero", date ? date - time : 0);
}

u64 recording_start_date(const struct recording *rec)
{
	u64 zero = rec->breaks.count ? rec->breaks.at[0].clock_zero :
				       strtoull(recording_info(rec, "clock-zero"), NULL, 10);
	u64 date = strtoull(recording_info(rec, "date"), NULL, 10);

	if (zero && (zero + rec->began) / NS_PER_S < MAX_DATE_S)
		return zero + rec->began;
	return date < MAX_DATE_S ? date * NS_PER_S : 0;
}

u64 recording_date_at(const struct recording *rec, u64 time)
{
	size_t passed = vec_count_leading(at, &rec->breaks, at->time <= time);
	u64 start;

	if (passed > 1 && rec->breaks.at[passed - 1].clock_zero)
		return rec->breaks.at[passed - 1].clock_zero + time;
	start = recording_start_date(rec);
	return start ? start + time - rec->began : 0;
}

u64 recording_next_gap(const struct recording *rec, u64 time)
{
	size_t passed = vec_count_leading(at, &rec->gap_times, *at <= time);

	return passed < rec->gap_times.count ? rec->gap_times.at[passed] : ~0ULL;
}

u64 recording_missing_ns(const struct recording *rec, u64 from, u64 to, size_t *nr_gaps)
{
	u64 sum = 0;

	*nr_gaps = 0;
	vec_for_each(at, &rec->breaks) {
		if (!break_is_gap(at) || at->time < from || at->time > to)
			continue;
		sum += at->missing_ns;
		++*nr_gaps;
	}
	return sum;
}
