/* SPDX-License-Identifier: GPL-2.0-only */
/* What the system's files say about its fitness for the module. Reading them changes nothing. */
#ifndef WPLAT_DOCTOR_SYSTEM_INFO_H
#define WPLAT_DOCTOR_SYSTEM_INFO_H

#include "util/base.h"

/* Every string is NULL where the thing is absent or cannot be read. */
struct kernel_info {
	char *release;
	char *module; /* the path of its installed wplat.ko */
	bool has_headers;
};

struct dkms_info {
	bool installed;
	char *version; /* the latest wplat that it has been given */
	bool has_sources;
	char *failure_log;
	const char *certificate; /* of the key that it signs with */
	bool needs_a_key;	 /* it makes none by itself */
};

enum key_state {
	KEY_STATE_HIDDEN,
	KEY_STATE_ENROLLED,
	KEY_STATE_NOT_ENROLLED,
};

struct system_info {
	struct kernel_info running;
	struct kernel_info newest; /* if a later one is installed */
	char *config;		   /* with a newline before each line */
	char *compiler;		   /* that built the running kernel */
	bool has_compiler;
	bool uses_dnf;
	struct dkms_info dkms;

	char *loaded_version;
	char *lacks; /* what the loaded module says that this kernel cannot give */
	char *installed_version;
	char *signer;
	enum key_state key;
	bool signatures_enforced;
	bool loading_disabled;
	char *lockdown; /* its mode, unless that is none */

	char *cgroup2; /* where it is mounted */
	bool has_cgroup1;
	bool has_cgroup1_controllers; /* that wplat has a use for */
	bool in_user_namespace;
	bool may_record;
	bool may_load;
	long paranoid;
};

/* @root goes before each path, and is "" outside tests. */
void system_info_init(struct system_info *info, const char *root);
void system_info_deinit(struct system_info *info);

#endif
