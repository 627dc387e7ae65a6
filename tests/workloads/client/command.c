// SPDX-License-Identifier: GPL-2.0-only
/* Turns the words of a step into a request, and prints the answer. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "client.h"

static const char *const attribute_names[__WPLAT_A_COUNT] = {
	[WPLAT_A_FD] = "fd",
	[WPLAT_A_FLAGS] = "flags",
	[WPLAT_A_CGROUP_FDS] = "cgroups",
	[WPLAT_A_PIDS] = "pids",
	[WPLAT_A_TIDS] = "tids",
	[WPLAT_A_UID] = "uid",
	[WPLAT_A_CPUS] = "cpus",
	[WPLAT_A_SPLIT] = "split",
	[WPLAT_A_SPLIT_DEPTH] = "split_depth",
	[WPLAT_A_EVENT_TYPE] = "event_type",
	[WPLAT_A_EVENT_CONFIG] = "event_config",
	[WPLAT_A_FREQ] = "freq",
	[WPLAT_A_PERIOD] = "period",
	[WPLAT_A_STACK_BYTES] = "stack_bytes",
	[WPLAT_A_RING_PAGES] = "ring_pages",
	[WPLAT_A_MAX_THREADS] = "max_threads",
	[WPLAT_A_ID] = "id",
	[WPLAT_A_NR_RINGS] = "nr_rings",
	[WPLAT_A_START_TIME] = "start_time",
	[WPLAT_A_STATE] = "state",
	[WPLAT_A_OWNER_PID] = "owner_pid",
	[WPLAT_A_OWNER_UID] = "owner_uid",
	[WPLAT_A_NR_THREADS] = "nr_threads",
	[WPLAT_A_NR_SCOPES] = "nr_scopes",
	[WPLAT_A_EVENT_CONFIG1] = "event_config1",
	[WPLAT_A_EVENT_CONFIG2] = "event_config2",
	[WPLAT_A_EVENT_PRECISE] = "event_precise",
	[WPLAT_A_THIN] = "thin",
	[WPLAT_A_ADDRESS] = "address",
	[WPLAT_A_SYMBOL] = "symbol",
	[WPLAT_A_FS_TYPE] = "fs_type",
	[WPLAT_A_FILE_FD] = "file_fd",
	[WPLAT_A_PROBES] = "probes",
	[WPLAT_A_PYTHON] = "python",
};

/* Returns the first value. */
static __u64 put_named(struct request *request, const char *name, char *values)
{
	__u32 array[2 * WPLAT_MAX_TASKS] = { 0 };
	size_t count = 0;
	int type = WPLAT_A_FD;

	if (!strcmp(name, "raw")) {
		type = (int)next_number(&values);
		put(request, type, array, next_number(&values) % sizeof(array));
		return 0;
	}
	while (strcmp(name, attribute_names[type]) != 0)
		if (++type == __WPLAT_A_COUNT)
			errx(2, "there is no attribute %s", name);
	if (type == WPLAT_A_FS_TYPE || type == WPLAT_A_SYMBOL) {
		put(request, type, values, strlen(values) + 1);
		return 0;
	}
	if (type == WPLAT_A_PYTHON) {
		put_layout(request, values);
		return 0;
	}
	if (type == WPLAT_A_EVENT_CONFIG || type == WPLAT_A_PERIOD || type == WPLAT_A_ADDRESS) {
		__u64 value = next_number(&values);

		put(request, type, &value, sizeof(value));
		return value;
	}
	while (values && count < ARRAY_SIZE(array))
		array[count++] = *values == '/' ? (__u32)open_to_read(strsep(&values, ",")) :
						  next_number(&values);
	put(request, type, array, count * sizeof(*array));
	return array[0];
}

static void print_answer(const struct answer *answer)
{
	printf(", \"message\": \"%s\", \"replies\": [", answer->message);
	for (unsigned int i = 0; i < answer->nr_replies; i++) {
		printf("%s{", i ? ", " : "");
		for (int type = WPLAT_A_ID; type < __WPLAT_A_COUNT; type++)
			printf("%s\"%s\": %llu", type > WPLAT_A_ID ? ", " : "",
			       attribute_names[type], answer->replies[i][type]);
		printf("}");
	}
	printf("]");
}

int send_command(__u8 command, char *words)
{
	bool with_fd = command != WPLAT_CMD_LIST;
	struct probes probes = { 0 };
	struct request request;
	struct answer answer;

	if (!family)
		find_family();
	request_init(&request, command);
	if (command == WPLAT_CMD_LIST)
		request.netlink.nlmsg_flags |= NLM_F_DUMP;
	while (words) {
		char *values = strsep(&words, " ");
		const char *name = strsep(&values, "=");

		if (!strcmp(name, "nofd"))
			with_fd = false;
		else if (!strcmp(name, "version"))
			request.generic.version = next_number(&values);
		else if (!strcmp(name, "at"))
			add_probes(&probes, values);
		else if (!strcmp(name, "ring_pages"))
			rec.ring_pages = put_named(&request, name, values);
		else
			put_named(&request, name, values);
	}
	if (probes.count)
		put(&request, WPLAT_A_PROBES, probes.at, probes.count * sizeof(*probes.at));
	if (with_fd && !find(&request.netlink, GENL_HDRLEN, WPLAT_A_FD))
		put_u32(&request, WPLAT_A_FD, rec.fd);
	exchange(&request, &answer);
	if (command == WPLAT_CMD_CREATE && answer.nr_replies)
		rec.nr_rings = answer.replies[0][WPLAT_A_NR_RINGS];
	print_answer(&answer);
	return answer.error;
}

int step_command(char *words)
{
	__u8 command = next_number(&words);

	return send_command(command, words);
}
