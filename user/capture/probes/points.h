/* SPDX-License-Identifier: GPL-2.0-only */
/* What --span and --span-id name. */
#ifndef WPLAT_CAPTURE_PROBES_POINTS_H
#define WPLAT_CAPTURE_PROBES_POINTS_H

#include "capture/base/options.h"
#include "util/error.h"

#define MAX_POINT_TEXT 4096
#define NO_ID (-1)

enum point_kind {
	POINT_FUNCTION,
	POINT_USDT,
	POINT_KERNEL,
};

/* A span is one of these, from entry to return, or it lies between two. */
struct point {
	enum point_kind kind;
	char *text;	/* as typed */
	char *file;	/* a path or a file's name; NULL for any file */
	char *provider; /* of a USDT probe */
	char *name;
	u16 span;
	enum wplat_probe_role role; /* ENTRY, BEGIN or END */
	int id_argument;	    /* from 0, or NO_ID */
	u8 id_bytes;		    /* 0 unless the user gave it */
};

typedef VEC(struct point) point_vec;

/* Follow it with points_deinit(), whether or not it succeeds. */
struct error *points_parse(point_vec *points, const struct capture_options *options);
void points_deinit(point_vec *points);

#endif
