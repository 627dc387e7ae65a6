// SPDX-License-Identifier: GPL-2.0-only
#include <linux/file.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/security.h>

#include "config.h"
#include "control.h"
#include "device.h"
#include "files.h"
#include "netlink.h"
#include "probe_config.h"
#include "recording.h"

static struct genl_family family;

/* netlink_capable() asks in the initial user namespace, and is not fooled by a borrowed socket. */
static int check_request(const struct sk_buff *skb, const struct nlmsghdr *header,
			 struct netlink_ext_ack *extack)
{
	const struct genlmsghdr *generic = nlmsg_data(header);

	if (!netlink_capable(skb, CAP_PERFMON) && !netlink_capable(skb, CAP_SYS_ADMIN)) {
		NL_SET_ERR_MSG(extack, "recording needs CAP_PERFMON or CAP_SYS_ADMIN");
		return -EPERM;
	}
	if (generic->version != WPLAT_ABI_VERSION) {
		NL_SET_ERR_MSG(extack, "the module speaks ABI " __stringify(WPLAT_ABI_VERSION));
		return -EPROTONOSUPPORT;
	}
	return 0;
}

static int put_description(struct sk_buff *skb, struct wplat_recording *rec)
{
	enum wplat_state state = wplat_recording_state(rec);

	if (nla_put_u32(skb, WPLAT_A_ID, rec->id) || nla_put_u32(skb, WPLAT_A_STATE, state) ||
	    nla_put_u32(skb, WPLAT_A_NR_RINGS, nr_cpu_ids) ||
	    nla_put_u32(skb, WPLAT_A_OWNER_PID, pid_vnr(rec->owner_pid)) ||
	    nla_put_u32(skb, WPLAT_A_OWNER_UID, from_kuid_munged(current_user_ns(), rec->owner)))
		return -EMSGSIZE;
	if (state < WPLAT_STATE_RUNNING)
		return 0;
	/* The dead are not to be counted. */
	wplat_threads_reap(&rec->threads);
	if (nla_put_u64_64bit(skb, WPLAT_A_START_TIME, rec->began, WPLAT_A_PAD) ||
	    nla_put_u32(skb, WPLAT_A_NR_THREADS, wplat_pool_used(&rec->threads.pool)) ||
	    nla_put_u32(skb, WPLAT_A_NR_SCOPES, wplat_pool_used(&rec->scopes.pool)))
		return -EMSGSIZE;
	return 0;
}

static int put_message(struct sk_buff *skb, u32 port, u32 seq, int flags, u8 command,
		       struct wplat_recording *rec)
{
	void *header = genlmsg_put(skb, port, seq, &family, flags, command);

	if (!header || put_description(skb, rec)) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

static int reply(struct genl_info *info, struct wplat_recording *rec)
{
	struct sk_buff *skb = genlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);

	if (skb && !put_message(skb, info->snd_portid, info->snd_seq, 0, info->genlhdr->cmd, rec))
		return genlmsg_reply(skb, info);
	nlmsg_free(skb);
	return REFUSE(info, -ENOMEM, "there is no memory for the answer");
}

static int create(struct file *file, struct genl_info *info)
{
	struct wplat_recording *rec = wplat_control_create();

	if (rec == ERR_PTR(-EUSERS))
		return REFUSE(info, -EUSERS,
			      "all " __stringify(WPLAT_MAX_RECORDINGS) " recordings are in use");
	if (IS_ERR(rec))
		return REFUSE(info, PTR_ERR(rec), "there is no memory for a recording");
	if (wplat_device_bind(file, rec))
		return reply(info, rec);
	wplat_control_destroy(rec);
	return REFUSE(info, -EEXIST, "this file already has a recording");
}

static int watch(struct wplat_recording *rec, struct genl_info *info)
{
	int err;

	if (!rec->files || rec->state == WPLAT_STATE_STOPPED)
		return REFUSE(info, -EBUSY, "the recording is not observing files");
	if (!info->attrs[WPLAT_A_FS_TYPE])
		return REFUSE(info, -EINVAL, "the command names no type of file system");
	err = wplat_files_watch(rec, nla_data(info->attrs[WPLAT_A_FS_TYPE]));
	if (err == -ENODEV)
		return REFUSE(info, err, "there is no such type of file system");
	if (err == -ENOSPC)
		return REFUSE(info, err,
			      __stringify(WPLAT_MAX_FILE_SYSTEMS) " file systems are watched");
	return err ? REFUSE(info, err, "there is no memory for another mark") : 0;
}

static int add_python(struct wplat_recording *rec, struct sk_buff *skb, struct genl_info *info)
{
	struct wplat_python layout;
	struct file *file;
	int err = -EBADF;

	if (!rec->interpreters || rec->state == WPLAT_STATE_STOPPED)
		return REFUSE(info, -EBUSY, "the recording is not reading Python's frames");
	if (!info->attrs[WPLAT_A_PYTHON] || !info->attrs[WPLAT_A_FILE_FD])
		return REFUSE(info, -EINVAL, "the command needs a layout and a file");
	nla_memcpy(&layout, info->attrs[WPLAT_A_PYTHON], sizeof(layout));
	if (!wplat_python_is_valid(&layout))
		return REFUSE(info, -EINVAL, "a field of the layout is out of range or misaligned");
	file = fget(nla_get_u32(info->attrs[WPLAT_A_FILE_FD]));
	if (file && S_ISREG(file_inode(file)->i_mode) && (file->f_mode & FMODE_READ))
		err = wplat_interpreter_add(rec->interpreters, file, &layout,
					    netlink_capable(skb, CAP_SYS_PTRACE));
	if (file)
		fput(file);
	if (err == -ENOSPC)
		return REFUSE(info, err,
			      __stringify(WPLAT_PYTHON_MAX_FILES) " interpreters are known");
	return err ? REFUSE(info, err, "the interpreter is not a regular file, open to read") : 0;
}

static int advance(struct wplat_recording *rec, struct sk_buff *skb, struct genl_info *info)
{
	switch (info->genlhdr->cmd) {
	case WPLAT_CMD_CONFIGURE:
		if (rec->state != WPLAT_STATE_CREATED)
			return REFUSE(info, -EBUSY, "the recording is already configured");
		return wplat_config_apply(rec, info);
	case WPLAT_CMD_START:
		if (rec->state != WPLAT_STATE_CONFIGURED)
			return REFUSE(info, -EBUSY, "a recording starts once, after CONFIGURE");
		return wplat_control_start(rec, info->extack) ?: reply(info, rec);
	case WPLAT_CMD_WATCH:
		return watch(rec, info);
	case WPLAT_CMD_PROBE:
		return wplat_probe_config_apply(rec, skb, info);
	case WPLAT_CMD_PYTHON:
		return add_python(rec, skb, info);
	default:
		if (rec->state != WPLAT_STATE_RUNNING)
			return REFUSE(info, -EBUSY, "the recording is not running");
		wplat_control_stop(rec);
		return 0;
	}
}

static int check_lockdown(struct genl_info *info)
{
	if (security_locked_down(LOCKDOWN_PERF))
		return REFUSE(info, -EPERM, "the kernel's lockdown forbids profiling");
	return 0;
}

static int run_on_file(struct file *file, struct sk_buff *skb, struct genl_info *info)
{
	struct wplat_recording *rec = wplat_device_recording(file);
	int err;

	if (info->genlhdr->cmd != WPLAT_CMD_STOP && check_lockdown(info))
		return -EPERM;
	if (info->genlhdr->cmd == WPLAT_CMD_CREATE)
		return create(file, info);
	if (!rec)
		return REFUSE(info, -ENOENT, "this file has no recording");
	if (mutex_lock_killable(&rec->mutex))
		return -EINTR;
	err = advance(rec, skb, info);
	mutex_unlock(&rec->mutex);
	return err;
}

/* Generic netlink runs this in the sender's context, so descriptors and ids are the sender's. */
static int run_command(struct sk_buff *skb, struct genl_info *info)
{
	struct file *file;
	int err;

	err = check_request(skb, info->nlhdr, info->extack);
	if (err)
		return err;
	if (!info->attrs[WPLAT_A_FD])
		return REFUSE(info, -EINVAL, "the command names no file");
	file = wplat_device_get(nla_get_u32(info->attrs[WPLAT_A_FD]));
	if (!file)
		return REFUSE(info, -EBADF, "the descriptor is not an open /dev/" WPLAT_NAME);
	err = run_on_file(file, skb, info);
	fput(file);
	return err;
}

/* A recording meets few of the kernel's functions, and all of /proc/kallsyms is slow to make. */
static int name_address(struct sk_buff *request, struct genl_info *info)
{
	int err = check_request(request, info->nlhdr, info->extack) ?: check_lockdown(info);
	char symbol[KSYM_SYMBOL_LEN];
	struct sk_buff *skb;
	void *header;

	if (err)
		return err;
	if (!info->attrs[WPLAT_A_ADDRESS])
		return REFUSE(info, -EINVAL, "the command names no address");
	/* It prints a module's name after looking it up, and older kernels do not hold on to that. */
	rcu_read_lock();
	sprint_symbol(symbol, nla_get_u64(info->attrs[WPLAT_A_ADDRESS]));
	rcu_read_unlock();
	skb = genlmsg_new(nla_total_size(strlen(symbol) + 1), GFP_KERNEL);
	header = skb ? genlmsg_put_reply(skb, info, &family, 0, WPLAT_CMD_NAME) : NULL;
	if (!header || nla_put_string(skb, WPLAT_A_SYMBOL, symbol)) {
		nlmsg_free(skb);
		return REFUSE(info, -ENOMEM, "there is no memory for the answer");
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

struct listing {
	struct sk_buff *skb;
	struct netlink_callback *dump;
};

static int list_one(struct wplat_recording *rec, void *context)
{
	struct listing *listing = context;
	struct netlink_callback *dump = listing->dump;

	if (!uid_eq(rec->owner, current_uid()) && !netlink_capable(dump->skb, CAP_SYS_ADMIN))
		return 0;
	return put_message(listing->skb, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq,
			   NLM_F_MULTI, WPLAT_CMD_LIST, rec);
}

static int list_begin(struct netlink_callback *dump)
{
	int err = check_request(dump->skb, dump->nlh, dump->extack);

	if (err || !nlmsg_attrlen(dump->nlh, GENL_HDRLEN))
		return err;
	NL_SET_ERR_MSG(dump->extack, "a listing takes no attributes");
	return -EINVAL;
}

static int list(struct sk_buff *skb, struct netlink_callback *dump)
{
	struct listing listing = { skb, dump };
	int err = wplat_control_visit(&dump->args[0], list_one, &listing);

	return skb->len ?: err;
}

static const struct nla_policy file_policy[] = {
	[WPLAT_A_FD] = { .type = NLA_U32 },
};

static const struct nla_policy name_policy[] = {
	[WPLAT_A_ADDRESS] = { .type = NLA_U64 },
};

static const struct nla_policy watch_policy[] = {
	[WPLAT_A_FD] = { .type = NLA_U32 },
	[WPLAT_A_FS_TYPE] = { .type = NLA_NUL_STRING, .len = NAME_MAX },
};

static const struct nla_policy python_policy[] = {
	[WPLAT_A_FD] = { .type = NLA_U32 },
	[WPLAT_A_FILE_FD] = { .type = NLA_U32 },
	[WPLAT_A_PYTHON] = NLA_POLICY_EXACT_LEN(sizeof(struct wplat_python)),
};

static const struct genl_ops operations[] = {
	{
		.cmd = WPLAT_CMD_CREATE,
		.doit = run_command,
		.policy = file_policy,
		.maxattr = ARRAY_SIZE(file_policy) - 1,
	},
	{
		.cmd = WPLAT_CMD_CONFIGURE,
		.doit = run_command,
		.policy = wplat_config_policy,
		.maxattr = ARRAY_SIZE(wplat_config_policy) - 1,
	},
	{
		.cmd = WPLAT_CMD_START,
		.doit = run_command,
		.policy = file_policy,
		.maxattr = ARRAY_SIZE(file_policy) - 1,
	},
	{
		.cmd = WPLAT_CMD_STOP,
		.doit = run_command,
		.policy = file_policy,
		.maxattr = ARRAY_SIZE(file_policy) - 1,
	},
	{
		.cmd = WPLAT_CMD_LIST,
		.start = list_begin,
		.dumpit = list,
	},
	{
		.cmd = WPLAT_CMD_NAME,
		.doit = name_address,
		.policy = name_policy,
		.maxattr = ARRAY_SIZE(name_policy) - 1,
	},
	{
		.cmd = WPLAT_CMD_WATCH,
		.doit = run_command,
		.policy = watch_policy,
		.maxattr = ARRAY_SIZE(watch_policy) - 1,
	},
	{
		.cmd = WPLAT_CMD_PROBE,
		.doit = run_command,
		.policy = wplat_probe_policy,
		.maxattr = ARRAY_SIZE(wplat_probe_policy) - 1,
	},
	{
		.cmd = WPLAT_CMD_PYTHON,
		.doit = run_command,
		.policy = python_policy,
		.maxattr = ARRAY_SIZE(python_policy) - 1,
	},
};

static struct genl_family family __ro_after_init = {
	.name = WPLAT_NAME,
	.version = WPLAT_ABI_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
};

int __init wplat_netlink_register(void)
{
	return genl_register_family(&family);
}

void wplat_netlink_unregister(void)
{
	genl_unregister_family(&family);
}
