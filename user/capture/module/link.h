/* SPDX-License-Identifier: GPL-2.0-only */
/* The netlink conversation with wplat.ko. */
#ifndef WPLAT_CAPTURE_MODULE_LINK_H
#define WPLAT_CAPTURE_MODULE_LINK_H

#include <wplat/python.h>

#include "capture/base/engine.h"

/* What the module says of a recording. */
struct module_recording {
	u32 id;
	enum wplat_state state;
	u32 nr_rings;
	u32 owner_pid;
	u32 owner_uid;
	u32 nr_threads;
	u32 nr_scopes;
	u64 began;
};

typedef VEC(struct module_recording) module_recording_vec;

struct module_link {
	struct nl_sock *socket;
	int family;
};

/* Fails, without loading anything, if the module is absent or speaks another ABI. */
struct error *module_link_init(struct module_link *link);
void module_link_deinit(struct module_link *link);
struct error *module_open_device(int *fd);
/* CREATE, START or STOP. @reply may be NULL. */
struct error *module_command(struct module_link *link, enum wplat_cmd command, int fd,
			     struct module_recording *reply);
struct error *module_configure(struct module_link *link, int fd,
			       const struct capture_options *options, u32 more_flags);
struct error *module_add_python(struct module_link *link, int fd, int file,
				const struct wplat_python *layout);
struct error *module_watch(struct module_link *link, int fd, const char *fs_type);
struct error *module_probe(struct module_link *link, int fd, const struct probe_set *set);
/* As WPLAT_A_SYMBOL has it, for the caller to free. NULL if the module does not answer. */
char *module_name_address(struct module_link *link, u64 address);
struct error *module_list(struct module_link *link, module_recording_vec *recordings);

#endif
