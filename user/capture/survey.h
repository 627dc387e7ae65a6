/* SPDX-License-Identifier: GPL-2.0-only */
/* What the system's files say about its fitness for the module. Taking it changes nothing. */
#ifndef WPLAT_CAPTURE_SURVEY_H
#define WPLAT_CAPTURE_SURVEY_H

#include "util/base.h"

/* Every string is NULL where the thing is absent or cannot be read. */
struct survey_kernel {
	char *release;
	char *module; /* the path of its installed wplat.ko */
	bool has_headers;
};

struct survey_dkms {
	bool installed;
	char *version; /* the latest wplat that it has been given */
	bool has_sources;
	char *failure_log;
	const char *certificate; /* of the key that it signs with */
};

enum key_state {
	KEY_STATE_HIDDEN,
	KEY_STATE_ENROLLED,
	KEY_STATE_NOT_ENROLLED,
};

struct survey {
	struct survey_kernel running;
	struct survey_kernel newest; /* if a later one is installed */
	char *config;		     /* with a newline before each line */
	char *compiler;		     /* that built the running kernel */
	bool has_compiler;
	struct survey_dkms dkms;

	char *loaded_version;
	char *installed_version;
	char *signer;
	enum key_state key;
	bool signatures_enforced;
	bool loading_disabled;
	char *lockdown; /* its mode, unless that is none */

	bool has_cgroup2;
	bool in_user_namespace;
	bool may_record;
	bool may_load;
	long paranoid;
};

/* @root goes before each path, and is "" outside tests. */
void survey_init(struct survey *survey, const char *root);
void survey_deinit(struct survey *survey);

#endif
