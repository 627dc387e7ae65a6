// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/family.h>
#include <netlink/genl/genl.h>

#include "capture/module/link.h"

#define DEVICE "/dev/" WPLAT_NAME
#define MESSAGE_SIZE (64 << 10) /* holds every list at its limit */
#define SMALL_MESSAGE_SIZE 512
#define PROBES_PER_MESSAGE 1024
#define NEED_RIGHTS "run it with sudo, or give it CAP_PERFMON"

static struct error *find_family(struct module_link *link)
{
	struct genl_family *family;
	struct nl_cache *families;
	int version, status;

	status = genl_ctrl_alloc_cache(link->socket, &families);
	if (status)
		return error_create("cannot ask the kernel for its netlink families: %s",
				    nl_geterror(status));
	family = genl_ctrl_search_by_name(families, WPLAT_NAME);
	nl_cache_free(families);
	if (!family)
		return error_remedy(
			error_create("the wplat module is not loaded"),
			"load it: sudo insmod wplat.ko\nto install it, see: wplat doctor");
	link->family = (int)genl_family_get_id(family);
	version = genl_family_get_version(family);
	genl_family_put(family);
	if (version != WPLAT_ABI_VERSION)
		return error_remedy(
			error_create(
				"the loaded wplat module speaks ABI %d, and this tool speaks ABI %d",
				version, WPLAT_ABI_VERSION),
			"load the module that was built with this tool: sudo rmmod wplat && sudo insmod wplat.ko");
	return NULL;
}

struct error *module_link_init(struct module_link *link)
{
	int status, on = 1;

	link->socket = nl_socket_alloc();
	status = link->socket ? genl_connect(link->socket) : -NLE_NOMEM;
	if (status)
		return error_create("cannot open a netlink socket: %s", nl_geterror(status));
	/* Otherwise libnl reads each message twice, the first time for its size. */
	nl_socket_set_msg_buf_size(link->socket, MESSAGE_SIZE);
	setsockopt(nl_socket_get_fd(link->socket), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(link->socket), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	return find_family(link);
}

void module_link_deinit(struct module_link *link)
{
	nl_socket_free(link->socket);
}

struct error *module_open_device(int *fd)
{
	*fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	if (*fd >= 0)
		return NULL;
	if (errno == EPERM)
		return error_remedy(
			error_create(
				"recording through the module needs CAP_PERFMON or CAP_SYS_ADMIN"),
			NEED_RIGHTS);
	return error_remedy(error_from_errno("the module is loaded, but cannot open " DEVICE),
			    "in a container, pass the device in, as with --device " DEVICE);
}

struct exchange {
	module_recording_vec *replies; /* or NULL */
	char *symbol;
	struct error *error;
	bool done;
};

static u32 get_u32(struct nlattr **attrs, enum wplat_attr type)
{
	return attrs[type] ? nla_get_u32(attrs[type]) : 0;
}

static int on_reply(struct nl_msg *message, void *context)
{
	struct exchange *exchange = context;
	struct nlattr *attrs[WPLAT_A_MAX + 1];

	if (genlmsg_parse(nlmsg_hdr(message), 0, attrs, WPLAT_A_MAX, NULL))
		return NL_SKIP;
	if (attrs[WPLAT_A_SYMBOL] && !exchange->symbol)
		exchange->symbol = nla_strdup(attrs[WPLAT_A_SYMBOL]);
	if (!exchange->replies)
		return NL_OK;
	*vec_push(exchange->replies) = (struct module_recording){
		.id = get_u32(attrs, WPLAT_A_ID),
		.state = get_u32(attrs, WPLAT_A_STATE),
		.nr_rings = get_u32(attrs, WPLAT_A_NR_RINGS),
		.owner_pid = get_u32(attrs, WPLAT_A_OWNER_PID),
		.owner_uid = get_u32(attrs, WPLAT_A_OWNER_UID),
		.nr_threads = get_u32(attrs, WPLAT_A_NR_THREADS),
		.nr_scopes = get_u32(attrs, WPLAT_A_NR_SCOPES),
		.began = attrs[WPLAT_A_START_TIME] ? nla_get_u64(attrs[WPLAT_A_START_TIME]) : 0,
	};
	return NL_OK;
}

static int on_end(struct nl_msg *message, void *context)
{
	((struct exchange *)context)->done = true;
	return NL_STOP;
}

static const char *remedy_for(int code, const char *reason)
{
	if (strstr(reason, "probing a program needs CAP"))
		return "run it with sudo";
	if (strstr(reason, "probing") && strstr(reason, "CONFIG"))
		return "boot a kernel that has it, or leave out --span";
	if (code == ENOEXEC || code == EDEADLK || strstr(reason, "no such function"))
		return "name another function, such as its caller";
	if (code == E2BIG && strstr(reason, "probes"))
		return "name fewer spans";
	if (code == EPERM)
		return strstr(reason, "lockdown") ? "boot with lockdown=integrity or lower" :
						    NEED_RIGHTS;
	if (code == EUSERS)
		return "see who is recording, with: wplat list";
	if (strstr(reason, "reserved bit"))
		return "load the module that was built with this tool";
	if (strstr(reason, "CONFIG_FSNOTIFY"))
		return "boot a kernel that has inotify or fanotify";
	if (code == ENOSPC)
		return "raise the limit with --max-threads";
	if (code == ENOMEM || strstr(reason, "rings"))
		return "ask for less, with -m or --max-threads";
	if (code == EOPNOTSUPP && strstr(reason, "only cpu-clock"))
		return "use --engine perf, or cpu-clock";
	if (strstr(reason, "event"))
		return "leave out -e: cpu-clock works everywhere";
	return "see: wplat record --help";
}

static int on_refusal(struct sockaddr_nl *from, struct nlmsgerr *refusal, void *context)
{
	struct nlmsghdr *header = (void *)((char *)refusal - NLMSG_HDRLEN);
	struct nlattr *sentence = nlmsg_find_attr(header, sizeof(*refusal), NLMSGERR_ATTR_MSG);
	const char *reason = sentence ? nla_get_string(sentence) : strerror(-refusal->error);
	struct exchange *exchange = context;

	if (!strncmp(reason, WPLAT_NAME ": ", sizeof(WPLAT_NAME) + 1))
		reason += sizeof(WPLAT_NAME) + 1;
	exchange->error = error_remedy(error_create("the module refused: %s", reason), "%s",
				       remedy_for(-refusal->error, reason));
	exchange->error->code = -refusal->error;
	exchange->done = true;
	return NL_STOP;
}

static struct nl_msg *request(struct module_link *link, enum wplat_cmd command, int fd)
{
	bool has_lists = command == WPLAT_CMD_CONFIGURE || command == WPLAT_CMD_PROBE;
	struct nl_msg *message = nlmsg_alloc_size(has_lists ? MESSAGE_SIZE : SMALL_MESSAGE_SIZE);

	if (!message)
		abort();
	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, link->family, 0,
		    command == WPLAT_CMD_LIST ? NLM_F_DUMP : 0, command, WPLAT_ABI_VERSION);
	if (fd >= 0)
		nla_put_u32(message, WPLAT_A_FD, fd);
	return message;
}

/* Frees the message. */
static struct error *transact(struct module_link *link, struct nl_msg *message,
			      struct exchange *exchange)
{
	struct nl_cb *callbacks = nl_cb_alloc(NL_CB_DEFAULT);
	int status = nl_send_auto(link->socket, message);

	if (!callbacks)
		abort();
	nlmsg_free(message);
	nl_cb_set(callbacks, NL_CB_VALID, NL_CB_CUSTOM, on_reply, exchange);
	nl_cb_set(callbacks, NL_CB_ACK, NL_CB_CUSTOM, on_end, exchange);
	nl_cb_set(callbacks, NL_CB_FINISH, NL_CB_CUSTOM, on_end, exchange);
	nl_cb_err(callbacks, NL_CB_CUSTOM, on_refusal, exchange);
	while (status >= 0 && !exchange->done)
		status = nl_recvmsgs(link->socket, callbacks);
	nl_cb_put(callbacks);
	if (!exchange->done)
		return error_create("cannot talk to the module: %s", nl_geterror(status));
	return exchange->error;
}

struct error *module_command(struct module_link *link, enum wplat_cmd command, int fd,
			     struct module_recording *reply)
{
	module_recording_vec replies = {};
	struct error *error = transact(link, request(link, command, fd),
				       &(struct exchange){ .replies = &replies });

	if (reply && replies.count)
		*reply = replies.at[0];
	vec_deinit(&replies);
	return error;
}

struct error *module_watch(struct module_link *link, int fd, const char *fs_type)
{
	struct nl_msg *message = request(link, WPLAT_CMD_WATCH, fd);

	nla_put_string(message, WPLAT_A_FS_TYPE, fs_type);
	return transact(link, message, &(struct exchange){});
}

struct error *module_add_python(struct module_link *link, int fd, int file,
				const struct wplat_python *layout)
{
	struct nl_msg *message = request(link, WPLAT_CMD_PYTHON, fd);

	nla_put_u32(message, WPLAT_A_FILE_FD, file);
	nla_put(message, WPLAT_A_PYTHON, sizeof(*layout), layout);
	return transact(link, message, &(struct exchange){});
}

static struct error *send_probes(struct module_link *link, int fd, const struct probe_set *set,
				 size_t first, size_t count)
{
	struct nl_msg *message = request(link, WPLAT_CMD_PROBE, fd);

	if (set->fd >= 0)
		nla_put_u32(message, WPLAT_A_FILE_FD, set->fd);
	else
		nla_put_string(message, WPLAT_A_SYMBOL, set->name);
	nla_put(message, WPLAT_A_PROBES, (int)(count * sizeof(*set->probes.at)),
		set->probes.at + first);
	return transact(link, message, &(struct exchange){});
}

/* Only within one message do the probes at one place keep their order. */
struct error *module_probe(struct module_link *link, int fd, const struct probe_set *set)
{
	const struct wplat_probe *probes = set->probes.at;
	struct error *error = NULL;

	for (size_t first = 0, end; !error && first < set->probes.count; first = end) {
		end = MIN(first + PROBES_PER_MESSAGE, set->probes.count);
		while (end < set->probes.count && probes[end].offset == probes[end - 1].offset)
			end++;
		error = send_probes(link, fd, set, first, end - first);
	}
	return error;
}

char *module_name_address(struct module_link *link, u64 address)
{
	struct nl_msg *message = request(link, WPLAT_CMD_NAME, -1);
	struct exchange exchange = {};

	nla_put_u64(message, WPLAT_A_ADDRESS, address);
	error_destroy(transact(link, message, &exchange));
	return exchange.symbol;
}

static void put_array(struct nl_msg *message, enum wplat_attr type, const u32_vec *numbers)
{
	if (numbers->count)
		nla_put(message, type, (int)(numbers->count * sizeof(u32)), numbers->at);
}

static void put_unless_zero(struct nl_msg *message, enum wplat_attr type, u32 value)
{
	if (value)
		nla_put_u32(message, type, value);
}

static void put_target(struct nl_msg *message, const struct target *target)
{
	u32_vec fds = {}, pids = {};

	vec_for_each(cgroup, &target->cgroups)
		*vec_push(&fds) = cgroup->fd;
	vec_for_each(pid, &target->pids)
		*vec_push(&pids) = *pid;
	if (target->command)
		*vec_push(&pids) = target->command;
	put_array(message, WPLAT_A_CGROUP_FDS, &fds);
	put_array(message, WPLAT_A_PIDS, &pids);
	put_array(message, WPLAT_A_TIDS, &target->tids);
	put_array(message, WPLAT_A_CPUS, &target->cpus);
	if (target->by_user)
		nla_put_u32(message, WPLAT_A_UID, target->uid);
	put_unless_zero(message, WPLAT_A_SPLIT, target->split);
	put_unless_zero(message, WPLAT_A_SPLIT_DEPTH, target->split_depth);
	vec_deinit(&fds);
	vec_deinit(&pids);
}

static void put_event(struct nl_msg *message, const struct event *event)
{
	nla_put_u32(message, WPLAT_A_EVENT_TYPE, event->type);
	nla_put_u64(message, WPLAT_A_EVENT_CONFIG, event->config[0]);
	if (event->config[1])
		nla_put_u64(message, WPLAT_A_EVENT_CONFIG1, event->config[1]);
	if (event->config[2])
		nla_put_u64(message, WPLAT_A_EVENT_CONFIG2, event->config[2]);
	put_unless_zero(message, WPLAT_A_EVENT_PRECISE, event->precise);
}

static u32 flags_for(const struct capture_options *options)
{
	return (options->target.machine ? WPLAT_F_MACHINE : 0) |
	       (options->no_args ? WPLAT_F_NO_ARGS : 0) | (options->off_cpu ? WPLAT_F_OFF_CPU : 0) |
	       (options->spans.count ? WPLAT_F_SPANS : 0) |
	       (options->file_uses ? WPLAT_F_FILES : 0) |
	       (options->file_uses && options->files ? WPLAT_F_ALL_READS : 0) |
	       (options->stacks ? WPLAT_F_KERNEL_STACK : 0) |
	       (options->stacks == STACKS_FRAME_POINTERS ? WPLAT_F_USER_STACK : 0) |
	       (options->event.exclude_user ? WPLAT_F_EXCLUDE_USER : 0) |
	       (options->event.exclude_kernel ? WPLAT_F_EXCLUDE_KERNEL : 0);
}

struct error *module_configure(struct module_link *link, int fd,
			       const struct capture_options *options, u32 more_flags)
{
	struct nl_msg *message;

	if (options->sampled.count > 1)
		return error_remedy(error_create("the module samples one event at a time"),
				    "use --engine perf");
	if (options->sampled.count)
		return error_remedy(
			error_create("the module's samples do not count %s", options->event.name),
			"use --engine perf");
	if (options->event.type > PERF_TYPE_RAW)
		return error_remedy(
			error_create("the module cannot sample the PMU of %s", options->event.name),
			"use --engine perf");
	message = request(link, WPLAT_CMD_CONFIGURE, fd);
	nla_put_u32(message, WPLAT_A_FLAGS, flags_for(options) | more_flags);
	put_target(message, &options->target);
	put_event(message, &options->event);
	put_unless_zero(message, WPLAT_A_FREQ, options->frequency);
	if (options->period)
		nla_put_u64(message, WPLAT_A_PERIOD, options->period);
	put_unless_zero(message, WPLAT_A_THIN, options->thin_above);
	put_unless_zero(message, WPLAT_A_STACK_BYTES, options->stack_bytes);
	put_unless_zero(message, WPLAT_A_RING_PAGES, options->ring_pages);
	put_unless_zero(message, WPLAT_A_MAX_THREADS, options->max_threads);
	return transact(link, message, &(struct exchange){});
}

struct error *module_list(struct module_link *link, module_recording_vec *recordings)
{
	return transact(link, request(link, WPLAT_CMD_LIST, -1),
			&(struct exchange){ .replies = recordings });
}
