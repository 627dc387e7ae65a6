/* SPDX-License-Identifier: GPL-2.0-only */
/* The value of --cgroup: a list with commas, of names that may have commas too. */
#ifndef WPLAT_CMD_CGROUP_LIST_H
#define WPLAT_CMD_CGROUP_LIST_H

#include "util/base.h"

typedef VEC(char *) name_vec;

/* Adds the names, which the caller frees. */
void cgroup_list_parse(const char *typed, name_vec *names);

#endif
