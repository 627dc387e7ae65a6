// SPDX-License-Identifier: GPL-2.0-only
/* Builds requests, sends them, and takes the answers apart. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "client.h"

static int netlink;
__u16 family;

void request_init(struct request *request, __u8 command)
{
	request->netlink = (struct nlmsghdr){
		.nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN),
		.nlmsg_type = family,
		.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK,
	};
	request->generic = (struct genlmsghdr){ .cmd = command, .version = WPLAT_ABI_VERSION };
}

void put(struct request *request, __u16 type, const void *data, size_t size)
{
	struct nlattr *attribute = (void *)request + request->netlink.nlmsg_len;
	size_t length = NLA_ALIGN(NLA_HDRLEN + size);

	if (request->netlink.nlmsg_len + length > sizeof(*request))
		errx(2, "the request is too long");
	memset(attribute, 0, length);
	*attribute = (struct nlattr){ NLA_HDRLEN + size, type };
	memcpy(attribute + 1, data, size);
	request->netlink.nlmsg_len += length;
}

void put_u32(struct request *request, __u16 type, __u32 value)
{
	put(request, type, &value, sizeof(value));
}

const struct nlattr *find(const struct nlmsghdr *message, size_t offset, __u16 type)
{
	for (offset += NLMSG_HDRLEN; offset + NLA_HDRLEN <= message->nlmsg_len;) {
		const struct nlattr *attribute = (const void *)message + offset;

		if (attribute->nla_type == type)
			return attribute;
		offset += NLA_ALIGN(attribute->nla_len);
	}
	return NULL;
}

static void take_message(struct answer *answer, const struct nlmsghdr *message)
{
	const struct nlattr *attribute;

	if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE) {
		size_t head = message->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : 4;

		answer->error = -*(const int *)NLMSG_DATA(message);
		attribute = find(message, head, NLMSGERR_ATTR_MSG);
		if (attribute)
			snprintf(answer->message, sizeof(answer->message), "%s",
				 (const char *)(attribute + 1));
		return;
	}
	if (answer->nr_replies == MAX_REPLIES)
		errx(1, "too many replies");
	for (int type = 0; type < __WPLAT_A_COUNT; type++) {
		attribute = find(message, GENL_HDRLEN, type);
		if (attribute && attribute->nla_len <= NLA_HDRLEN + sizeof(__u64))
			memcpy(&answer->replies[answer->nr_replies][type], attribute + 1,
			       attribute->nla_len - NLA_HDRLEN);
	}
	answer->nr_replies++;
}

/* The kernel answers within send(), so an empty socket means that the answer is complete. */
void exchange(const struct request *request, struct answer *answer)
{
	static __u64 buffer[4096];
	int fault = begin_fault();
	ssize_t size = send(netlink, request, request->netlink.nlmsg_len, 0);

	end_fault(fault);
	*answer = (struct answer){ .error = size < 0 ? errno : ENOMSG };
	while ((size = recv(netlink, buffer, sizeof(buffer), MSG_DONTWAIT)) > 0 ||
	       errno != EAGAIN) {
		if (size < 0 && errno != ENOBUFS)
			err(1, "recv");
		if (size < 0)
			answer->error = ENOBUFS;
		for (size_t at = 0; (ssize_t)at < size;) {
			const struct nlmsghdr *message = (void *)buffer + at;

			take_message(answer, message);
			at += NLMSG_ALIGN(message->nlmsg_len);
		}
	}
}

void open_socket(void)
{
	int on = 1;

	netlink = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	if (netlink < 0 || setsockopt(netlink, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    setsockopt(netlink, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)))
		err(1, "netlink");
}

void find_family(void)
{
	struct request request;
	struct answer answer;

	family = GENL_ID_CTRL;
	request_init(&request, CTRL_CMD_GETFAMILY);
	put(&request, CTRL_ATTR_FAMILY_NAME, WPLAT_NAME, sizeof(WPLAT_NAME));
	exchange(&request, &answer);
	if (answer.error)
		errx(1, "the module is not loaded");
	family = answer.replies[0][CTRL_ATTR_FAMILY_ID];
}
