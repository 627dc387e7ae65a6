// SPDX-License-Identifier: GPL-2.0-only
/* Sends requests that have been damaged at random. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client.h"

/* Never the message's type or a length beyond its bytes, so it reaches our family and no other. */
static void damage(struct request *request)
{
	size_t size = request->netlink.nlmsg_len - NLMSG_LENGTH(GENL_HDRLEN);
	unsigned char noise[64];

	switch (random_below(8)) {
	case 0:
		((unsigned char *)&request->generic)[random_below(GENL_HDRLEN)] = random_below(8);
		break;
	case 1:
		request->netlink.nlmsg_flags |=
			1 << random_below(16) | random_below(2) * NLM_F_DUMP;
		break;
	case 2:
		request->netlink.nlmsg_len -= 4 * random_below(size / 4 + 1);
		break;
	case 3:
	case 4:
		for (size_t i = 0; i < sizeof(noise); i++)
			noise[i] = random_below(256);
		put(request, random_below(__WPLAT_A_COUNT + 2), noise,
		    random_below(2) ? 4 : random_below(sizeof(noise)));
		break;
	default:
		if (size)
			request->attributes[random_below(size)] ^= 1 + random_below(255);
	}
}

/* What is damaged, and how to get a recording that would take it whole. */
struct subject {
	void (*build)(struct request *request, int fd);
	void (*prepare)(void);
	unsigned int uses; /* the accepted requests that one recording gets */
};

static void must_accept(struct request *request)
{
	struct answer answer;

	put_u32(request, WPLAT_A_FD, rec.fd);
	exchange(request, &answer);
	if (answer.error)
		errx(1, "command %u: %s", request->generic.cmd, answer.message);
}

static void fresh_recording(void)
{
	struct request request;

	close(rec.fd);
	rec.fd = open("/dev/" WPLAT_NAME, O_RDWR);
	request_init(&request, WPLAT_CMD_CREATE);
	must_accept(&request);
}

static void build_configure(struct request *request, int cgroup)
{
	request_init(request, WPLAT_CMD_CONFIGURE);
	put_u32(request, WPLAT_A_FD, rec.fd);
	put_u32(request, WPLAT_A_MAX_THREADS, WPLAT_MIN_THREADS);
	put_u32(request, WPLAT_A_CGROUP_FDS, cgroup);
	put_u32(request, WPLAT_A_PIDS, 1);
	put_u32(request, WPLAT_A_TIDS, 1);
	put_u32(request, WPLAT_A_CPUS, 0);
	put_u32(request, WPLAT_A_FREQ, 99);
	put_u32(request, WPLAT_A_RING_PAGES, 1);
}

static void recording_with_spans(void)
{
	struct request request;

	fresh_recording();
	request_init(&request, WPLAT_CMD_CONFIGURE);
	put_u32(&request, WPLAT_A_FLAGS, WPLAT_F_MACHINE | WPLAT_F_SPANS);
	put_u32(&request, WPLAT_A_MAX_THREADS, WPLAT_MIN_THREADS);
	put_u32(&request, WPLAT_A_RING_PAGES, 1);
	must_accept(&request);
}

static void build_probe(struct request *request, int program)
{
	static const struct wplat_probe probes[] = {
		{ .offset = 4096, .role = WPLAT_PROBE_ENTRY },
		{ .offset = 4096, .role = WPLAT_PROBE_RETURN },
		{ .offset = 4100, .role = WPLAT_PROBE_END, .flags = WPLAT_PROBE_ID, .id_bytes = 8 },
	};

	request_init(request, WPLAT_CMD_PROBE);
	put_u32(request, WPLAT_A_FD, rec.fd);
	put_u32(request, WPLAT_A_FILE_FD, program);
	put(request, WPLAT_A_PROBES, probes, sizeof(probes));
}

/* Closes @fd. */
static int fuzz(const struct subject *subject, __u64 first, __u64 count, int fd)
{
	__u64 refused = 0, accepted = 0, explained = 0;
	struct request request;
	struct answer answer;

	memcpy(seed, &first, sizeof(seed));
	find_family();
	for (subject->prepare(); refused < count && accepted < count;) {
		subject->build(&request, fd);
		for (__u64 i = 2 + random_below(3); i; i--)
			damage(&request);
		exchange(&request, &answer);
		if (answer.error == ENOMSG)
			return ENOMSG;
		refused += !!answer.error;
		explained += !!answer.message[0];
		if (!answer.error && ++accepted % subject->uses == 0)
			subject->prepare();
	}
	close(fd);
	printf(", \"refused\": %llu, \"explained\": %llu, \"accepted\": %llu", refused, explained,
	       accepted);
	return 0;
}

int step_fuzz_python(char *words)
{
	__u64 first = next_number(&words), count = next_number(&words), accepted = 0, full = 0;
	int program = open_to_read(strsep(&words, " "));
	struct request sound, request;
	struct answer answer;

	memcpy(seed, &first, sizeof(seed));
	request_init(&sound, WPLAT_CMD_PYTHON);
	put_u32(&sound, WPLAT_A_FD, rec.fd);
	put_u32(&sound, WPLAT_A_FILE_FD, program);
	put_layout(&sound, words);
	for (; count; count--) {
		request = sound;
		for (__u64 i = 1 + random_below(2); i; i--)
			damage(&request);
		exchange(&request, &answer);
		full += answer.error == ENOSPC;
		if (!answer.error) {
			accepted++;
			usleep(2000);
			drain_rings();
		}
	}
	close(program);
	printf(", \"accepted\": %llu, \"full\": %llu", accepted, full);
	return 0;
}

int step_fuzz(char *words)
{
	__u64 first = next_number(&words), count = next_number(&words);

	return fuzz(&(struct subject){ build_configure, fresh_recording, 1 }, first, count,
		    open_to_read("/sys/fs/cgroup"));
}

int step_fuzz_probes(char *words)
{
	__u64 first = next_number(&words), count = next_number(&words);

	return fuzz(&(struct subject){ build_probe, recording_with_spans, 100 }, first, count,
		    open_to_read(words));
}
