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

static void fresh_recording(void)
{
	struct request request;
	struct answer answer;

	close(rec.fd);
	rec.fd = open("/dev/" WPLAT_NAME, O_RDWR);
	request_init(&request, WPLAT_CMD_CREATE);
	put_u32(&request, WPLAT_A_FD, rec.fd);
	exchange(&request, &answer);
	if (answer.error)
		errx(1, "CREATE: %s", answer.message);
}

int step_fuzz(char *words)
{
	__u64 first = next_number(&words), count = next_number(&words);
	__u64 refused = 0, accepted = 0, explained = 0;
	int cgroup = open("/sys/fs/cgroup", O_RDONLY | O_CLOEXEC);
	struct request request;
	struct answer answer;

	memcpy(seed, &first, sizeof(seed));
	find_family();
	for (fresh_recording(); refused < count && accepted < count;) {
		request_init(&request, WPLAT_CMD_CONFIGURE);
		put_u32(&request, WPLAT_A_FD, rec.fd);
		put_u32(&request, WPLAT_A_MAX_THREADS, WPLAT_MIN_THREADS);
		put_u32(&request, WPLAT_A_CGROUP_FDS, cgroup);
		put_u32(&request, WPLAT_A_PIDS, 1);
		put_u32(&request, WPLAT_A_TIDS, 1);
		put_u32(&request, WPLAT_A_CPUS, 0);
		put_u32(&request, WPLAT_A_FREQ, 99);
		put_u32(&request, WPLAT_A_RING_PAGES, 1);
		for (__u64 i = 2 + random_below(3); i; i--)
			damage(&request);
		exchange(&request, &answer);
		if (answer.error == ENOMSG)
			return ENOMSG;
		refused += !!answer.error;
		explained += !!answer.message[0];
		if (!answer.error) {
			accepted++;
			fresh_recording();
		}
	}
	close(cgroup);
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
