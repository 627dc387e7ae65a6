// SPDX-License-Identifier: GPL-2.0-only
/* Describes probes, and checks the spans that they give. */
#include <err.h>

#include "client.h"

static __u64 next_or_zero(char **values)
{
	return *values ? next_number(values) : 0;
}

void add_probes(struct probes *probes, char *values)
{
	struct wplat_probe probe = { .offset = next_number(&values) };
	__u64 more;

	probe.role = next_or_zero(&values);
	probe.span = next_or_zero(&values);
	probe.semaphore = next_or_zero(&values);
	probe.flags = next_or_zero(&values);
	probe.id_register = next_or_zero(&values);
	probe.id_bytes = next_or_zero(&values);
	more = next_or_zero(&values);
	if (probes->count + more >= ARRAY_SIZE(probes->at))
		errx(2, "too many probes");
	for (__u64 i = 0; i <= more; i++, probe.offset += 4)
		probes->at[probes->count++] = probe;
}

void take_span(const struct wplat_record_span *span)
{
	__u64 length = span->header.time - span->began;

	if (span->header.size != sizeof(*span) || span->began > span->header.time ||
	    span->running_ns > length || span->runnable_ns > length ||
	    span->running_ns + span->runnable_ns + span->blocked_ns != length)
		errx(1, "a span's times do not add up to its length");
	rec.spans++;
	if (rec.log)
		fprintf(rec.log,
			"{\"span\": %u, \"flags\": %u, \"scope\": %u, \"pid\": %u, \"tid\": %u, "
			"\"began\": %llu, \"running\": %llu, \"runnable\": %llu, \"blocked\": %llu}\n",
			span->span, span->header.flags, span->scope, span->pid, span->tid,
			span->began, span->running_ns, span->runnable_ns, span->blocked_ns);
}
