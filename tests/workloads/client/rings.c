// SPDX-License-Identifier: GPL-2.0-only
/* Maps the rings, checks what they hold, and abuses them. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"

static size_t ring_span(void)
{
	return (1 + 2 * rec.ring_pages) * PAGE;
}

int step_map(char *words)
{
	if (rec.nr_rings > MAX_RINGS)
		errx(1, "too many rings");
	for (; rec.nr_mapped < rec.nr_rings; rec.nr_mapped++) {
		char *base = mmap(NULL, ring_span(), PROT_READ | PROT_WRITE, MAP_SHARED, rec.fd,
				  (off_t)(rec.nr_mapped * ring_span()));

		if (base == MAP_FAILED)
			return errno;
		rec.rings[rec.nr_mapped] = (struct wplat_ring_end){
			.control = (void *)base,
			.data = base + PAGE,
			.size = rec.ring_pages * PAGE,
		};
	}
	return 0;
}

void unmap_rings(void)
{
	while (rec.nr_mapped)
		munmap(rec.rings[--rec.nr_mapped].control, ring_span());
}

int step_mmap(char *words)
{
	off_t offset = (off_t)(next_number(&words) * PAGE);
	size_t size = next_number(&words) * PAGE;
	int flags = next_number(&words) ? MAP_SHARED : MAP_PRIVATE;
	void *base = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, rec.fd, offset);

	return base == MAP_FAILED ? errno : munmap(base, size);
}

void check_record(const struct wplat_record *record, size_t room)
{
	if (record->size < sizeof(*record) || record->size % 8 || record->size > room)
		errx(1, "a record of type %u has the size %u", record->type, record->size);
}

/* What follows a sample's stacks. Either may be NULL. */
struct tail {
	const struct wplat_call *call;
	const struct wplat_python_stack *python;
};

/* @sample is @record, or is inside it. */
static struct tail check_sample(const struct wplat_record *record,
				const struct wplat_record_sample *sample)
{
	size_t words = sample->nr_kernel + sample->nr_user + sample->nr_regs;
	size_t size = (const char *)record + record->size - (const char *)sample;
	size_t parts = sizeof(*sample) + sample->nr_stamps * sizeof(struct wplat_stamp) +
		       words * sizeof(__u64) + (sample->stack_bytes + 7UL) / 8 * 8;
	const struct wplat_python_stack *python = NULL;
	const struct wplat_call *call = NULL;

	if (sample->header.flags & WPLAT_SAMPLE_CALL) {
		call = (const void *)((const char *)sample + parts);
		parts += sizeof(*call);
		if (record->type == WPLAT_RECORD_WAIT && parts <= size)
			parts += strnlen((const char *)(call + 1), size - parts) + 1;
	}
	if (sample->header.flags & WPLAT_SAMPLE_PYTHON) {
		python = (const void *)((const char *)sample + (parts + 7) / 8 * 8);
		parts += check_python_stack(python);
	}
	if (!sample->nr_stamps || size != (parts + 7) / 8 * 8)
		errx(1, "a sample's parts do not add up to its size");
	if (call &&
	    (call->syscall < WPLAT_SYSCALL_FAULT || call->object > WPLAT_OBJECT_KERNEL_LOCK))
		errx(1, "a call has the number %d and the object %u", call->syscall, call->object);
	return (struct tail){ call, python };
}

int step_log(char *words)
{
	rec.log = fopen(words, "we");
	return rec.log ? 0 : errno;
}

void log_text(const char *key, const char *text)
{
	fprintf(rec.log, "\"%s\": \"", key);
	for (const unsigned char *at = (const void *)text; *at; at++) {
		if (*at < ' ' || *at > '~' || strchr("\"\\", *at))
			fprintf(rec.log, "\\u%04x", *at);
		else
			fputc(*at, rec.log);
	}
	fputs("\", ", rec.log);
}

/* Ends the line. */
static void log_sample(const struct wplat_record_sample *sample, struct tail tail)
{
	const struct wplat_call *call = tail.call;

	if (tail.python)
		log_python_stack(tail.python);
	if (call)
		fprintf(rec.log, "\"syscall\": %d, \"object\": %u, \"flags\": %u, \"id\": %llu, ",
			call->syscall, call->object, call->flags, call->id);
	fprintf(rec.log, "\"tid\": %u, \"kernel_frames\": %u}\n", sample->tid, sample->nr_kernel);
}

static void log_wait(const struct wplat_record_wait *wait, struct tail tail)
{
	fprintf(rec.log, "{\"left\": %llu, \"ready\": %llu, \"reason\": %u, \"waker_tid\": %u, ",
		wait->left, wait->ready, wait->reason, wait->waker_tid);
	log_text("waker", wait->waker_comm);
	if (tail.call) {
		fprintf(rec.log, "\"site\": %llu, ", wait->sample.header.time);
		log_text("name", (const char *)(tail.call + 1));
	}
	log_sample(&wait->sample, tail);
}

static void take_file(const struct wplat_record_file *file)
{
	const char *path = (const char *)(file + 1);
	size_t length = strnlen(path, file->header.size - sizeof(*file));

	if (*path != '/' || !file->device ||
	    file->header.size != (sizeof(*file) + length + 8) / 8 * 8)
		errx(1, "a file's record is damaged");
	rec.files++;
}

static void take_sample(const struct wplat_record_sample *sample)
{
	const struct wplat_stamp *stamps = (const void *)(sample + 1);
	struct tail tail = check_sample(&sample->header, sample);

	if (rec.log) {
		fprintf(rec.log, "{\"time\": %llu, ", sample->header.time);
		log_sample(sample, tail);
	}
	if (!rec.samples++)
		rec.lowest_stamp = ~0U;
	for (unsigned int i = 0; i < sample->nr_stamps; i++) {
		rec.sampled_wall += stamps[i].wall_ns;
		if (stamps[i].parallelism < rec.lowest_stamp)
			rec.lowest_stamp = stamps[i].parallelism;
		if (stamps[i].parallelism > rec.highest_stamp)
			rec.highest_stamp = stamps[i].parallelism;
	}
}

static void take_wait(const struct wplat_record_wait *wait)
{
	struct tail tail = check_sample(&wait->header, &wait->sample);

	if (wait->left > wait->ready || wait->ready > wait->resumed ||
	    wait->resumed > wait->header.time)
		errx(1, "a wait's times are out of order");
	if (wait->reason >= WPLAT_REASON_UNKNOWN ||
	    (wait->reason != WPLAT_REASON_TASK && (wait->waker_tid || wait->waker_comm[0])))
		errx(1, "a wait has the reason %u and the waker %u", wait->reason, wait->waker_tid);
	if (rec.log)
		log_wait(wait, tail);
	rec.waits++;
	rec.waits_with_waker += !!wait->waker_tid;
	rec.waits_with_stack += wait->sample.nr_kernel > 1;
}

static void check_delay(const struct wplat_record_delay *delay)
{
	if (delay->header.size < sizeof(*delay) ||
	    (delay->header.size - sizeof(*delay)) % sizeof(struct wplat_delay_share) ||
	    delay->resumed > delay->header.time)
		errx(1, "a delay's record is damaged");
}

void drain_rings(void)
{
	const struct wplat_record *record;

	for (struct wplat_ring_end *ring = rec.rings; ring < rec.rings + rec.nr_mapped; ring++) {
		while ((record = wplat_ring_peek(ring))) {
			check_record(record, ring->size);
			if (record->type == WPLAT_RECORD_SAMPLE)
				take_sample((const void *)record);
			else if (record->type == WPLAT_RECORD_WAIT)
				take_wait((const void *)record);
			else if (record->type == WPLAT_RECORD_DELAY)
				check_delay((const void *)record);
			else if (record->type == WPLAT_RECORD_PYTHON_CODE)
				take_python_code((const void *)record);
			else if (record->type == WPLAT_RECORD_SPAN)
				take_span((const void *)record);
			else if (record->type == WPLAT_RECORD_FILE)
				take_file((const void *)record);
			else if (record->type && record->type < WPLAT_RECORD_SCOPE)
				rec.events++;
			else
				errx(1, "a ring holds a record of type %u", record->type);
			wplat_ring_consume(ring, record->size);
		}
	}
}

/* Tails just around the head keep the kernel writing; the others make no sense at all. */
static void scribble(struct wplat_ring_end *ring)
{
	__u64 head = __atomic_exchange_n(&ring->control->head, ~0ULL, __ATOMIC_ACQUIRE);
	__u64 wild = (__u64)jrand48(seed) << random_below(40), near;

	if (head != ~0ULL) {
		if (head <= ring->position)
			errx(1, "a head went from %llu to %llu", ring->position, head);
		ring->position = head;
	}
	near = ring->position + 64 - random_below(ring->size + 128);
	wplat_release(&ring->control->tail, random_below(4) ? near : wild);
	memset(ring->data, (int)random_below(256), ring->size);
}

/* Nothing can be read from the rings afterwards, so they are unmapped. */
int step_scribble(char *words)
{
	__u64 bytes = 0;

	for (unsigned int i = 0; i < rec.nr_mapped; i++)
		wplat_release(&rec.rings[i].control->head, ~0ULL);
	for (__u64 end = now_ms() + next_number(&words); now_ms() < end; usleep(200))
		for (unsigned int i = 0; i < rec.nr_mapped; i++)
			scribble(&rec.rings[i]);
	for (unsigned int i = 0; i < rec.nr_mapped; i++)
		bytes += rec.rings[i].position;
	unmap_rings();
	printf(", \"bytes\": %llu", bytes);
	return 0;
}
