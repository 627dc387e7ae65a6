// SPDX-License-Identifier: GPL-2.0-only
#include <linux/file.h>
#include <linux/kallsyms.h>
#include <linux/security.h>

#include "compat/arch.h"
#include "kprobe.h"
#include "probe_config.h"
#include "recording.h"
#include "uprobe.h"

#define CALL_FLAGS (WPLAT_PROBE_SHARED | WPLAT_PROBE_LOOP | WPLAT_PROBE_RETURNED)
#define ID_FLAGS (WPLAT_PROBE_ID | WPLAT_PROBE_ID_MEMORY)

const struct nla_policy wplat_probe_policy[] = {
	[WPLAT_A_FD] = { .type = NLA_U32 },
	[WPLAT_A_SYMBOL] = { .type = NLA_NUL_STRING, .len = KSYM_NAME_LEN - 1 },
	[WPLAT_A_FILE_FD] = { .type = NLA_U32 },
	[WPLAT_A_PROBES] = NLA_POLICY_MIN_LEN(sizeof(struct wplat_probe)),
};

static bool is_point(const struct wplat_probe *probe)
{
	return probe->role == WPLAT_PROBE_BEGIN || probe->role == WPLAT_PROBE_END;
}

static int check_probe(const struct wplat_probe *probe, struct genl_info *info)
{
	if (probe->span >= WPLAT_MAX_SPANS)
		return REFUSE(info, -ERANGE,
			      "there are only " __stringify(WPLAT_MAX_SPANS) " kinds of span");
	if (probe->role > WPLAT_PROBE_END || (probe->flags & ~WPLAT_PROBE_ALL) || probe->reserved)
		return REFUSE(info, -EINVAL, "a probe has an unknown role or flag");
	if (probe->flags & (is_point(probe) ? CALL_FLAGS : ID_FLAGS))
		return REFUSE(info, -EINVAL, "a probe has a flag that is not for its role");
	if ((probe->flags & ID_FLAGS) &&
	    (!(probe->flags & WPLAT_PROBE_ID) || probe->id_register >= WPLAT_ARCH_NR_REGS ||
	     !is_power_of_2(probe->id_bytes) || probe->id_bytes > sizeof(u64)))
		return REFUSE(info, -EINVAL, "an id needs a register, and 1, 2, 4 or 8 bytes");
	return 0;
}

static int check_in_file(const struct wplat_probe *probes, unsigned int count, struct file *file,
			 struct genl_info *info)
{
	u64 size = i_size_read(file_inode(file));

	if (!S_ISREG(file_inode(file)->i_mode) || !(file->f_mode & FMODE_READ))
		return REFUSE(info, -EBADF, "probes need a regular file that is open for reading");
	for (const struct wplat_probe *probe = probes; probe < probes + count; probe++) {
		if (probe->role == WPLAT_PROBE_CALL)
			return REFUSE(info, -EOPNOTSUPP, "a return probe could break a program");
		if (probe->offset >= size || probe->semaphore >= size)
			return REFUSE(info, -ERANGE, "a probe is beyond the end of its file");
		if (probe > probes && probe->offset < probe[-1].offset)
			return REFUSE(info, -EINVAL, "the probes are out of order");
	}
	return 0;
}

static int explain_uprobe(int err, struct genl_info *info)
{
	if (!err)
		return 0;
	if (err == -ENOMEM)
		return REFUSE(info, err, "there is no memory for the probes");
	if (err == -EIO)
		return REFUSE(info, err, "the kernel cannot probe files on that file system");
	/* The kernel's ENOTSUPP is no number for user space. */
	return REFUSE(info, -ENOEXEC, "the kernel cannot probe one of the instructions");
}

/*
 * A breakpoint in the middle of an instruction changes what another user's program does, so this
 * takes more than the right to watch it. Perf asks for the same.
 */
static int add_to_file(struct wplat_recording *rec, const struct wplat_probe *probes,
		       unsigned int count, struct sk_buff *request, struct genl_info *info)
{
	struct file *file;
	int err;

	if (!netlink_capable(request, CAP_SYS_ADMIN))
		return REFUSE(info, -EPERM, "probing a program needs CAP_SYS_ADMIN");
	if (!IS_ENABLED(CONFIG_UPROBES))
		return REFUSE(info, -EOPNOTSUPP, "probing a program needs CONFIG_UPROBES");
	file = fget(nla_get_u32(info->attrs[WPLAT_A_FILE_FD]));
	if (!file)
		return REFUSE(info, -EBADF, "the program's descriptor is not open");
	err = check_in_file(probes, count, file, info);
	if (!err)
		err = explain_uprobe(wplat_uprobes_add(rec, file, probes, count), info);
	fput(file);
	return err;
}

static int add_to_kernel(struct wplat_recording *rec, const struct wplat_probe *probes,
			 unsigned int count, struct genl_info *info)
{
	int err;

	if (security_locked_down(LOCKDOWN_KPROBES))
		return REFUSE(info, -EPERM, "the kernel's lockdown forbids probing it");
	if (!IS_ENABLED(CONFIG_KRETPROBES))
		return REFUSE(info, -EOPNOTSUPP, "probing the kernel needs CONFIG_KPROBES");
	if (rec->nr_kernel_probes + count > WPLAT_MAX_KERNEL_PROBES)
		return REFUSE(info, -E2BIG,
			      "the kernel takes " __stringify(WPLAT_MAX_KERNEL_PROBES) " probes");
	for (const struct wplat_probe *probe = probes; probe < probes + count; probe++)
		if (probe->offset || probe->semaphore || (probe->flags & ~WPLAT_PROBE_ID) ||
		    !(is_point(probe) || probe->role == WPLAT_PROBE_CALL))
			return REFUSE(info, -EINVAL, "such a probe is only for a program");
	err = wplat_kprobes_add(rec, nla_data(info->attrs[WPLAT_A_SYMBOL]), probes, count);
	if (err == -ENOENT)
		return REFUSE(info, err, "the kernel has no such function");
	if (err == -ENOMEM)
		return REFUSE(info, err, "there is no memory for the probes");
	if (err)
		return REFUSE(info, -EDEADLK, "that function of the kernel is not safe to probe");
	rec->nr_kernel_probes += count;
	return 0;
}

int wplat_probe_config_apply(struct wplat_recording *rec, struct sk_buff *request,
			     struct genl_info *info)
{
	const struct nlattr *array = info->attrs[WPLAT_A_PROBES];
	struct wplat_probe *probes;
	unsigned int count;
	int err = 0;

	if (!rec->spans || rec->state == WPLAT_STATE_STOPPED)
		return REFUSE(info, -EBUSY, "the recording is not observing spans");
	if (!array || nla_len(array) % sizeof(*probes))
		return REFUSE(info, -EINVAL, "the command needs an array of whole probes");
	if (!info->attrs[WPLAT_A_FILE_FD] == !info->attrs[WPLAT_A_SYMBOL])
		return REFUSE(info, -EINVAL, "give either a file or a function of the kernel");
	count = nla_len(array) / sizeof(*probes);
	if (rec->nr_probes + count > WPLAT_MAX_PROBES)
		return REFUSE(info, -E2BIG,
			      "a recording takes " __stringify(WPLAT_MAX_PROBES) " probes");
	/* An attribute is aligned to only 4 bytes. */
	probes = kvmalloc(nla_len(array), GFP_KERNEL);
	if (!probes)
		return REFUSE(info, -ENOMEM, "there is no memory for the probes");
	memcpy(probes, nla_data(array), nla_len(array));
	for (unsigned int i = 0; !err && i < count; i++)
		err = check_probe(&probes[i], info);
	if (!err && info->attrs[WPLAT_A_SYMBOL])
		err = add_to_kernel(rec, probes, count, info);
	else if (!err)
		err = add_to_file(rec, probes, count, request, info);
	if (!err)
		rec->nr_probes += count;
	kvfree(probes);
	return err;
}
