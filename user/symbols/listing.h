/* SPDX-License-Identifier: GPL-2.0-only */
/* One function's instructions with their source lines, from the very binary that was recorded. */
#ifndef WPLAT_SYMBOLS_LISTING_H
#define WPLAT_SYMBOLS_LISTING_H

#include "symbols/objdump.h"
#include "symbols/source.h"

struct listing_request {
	const char *path;
	const char *build_id; /* as recorded; "" if it had none */
	time_t recorded;      /* when the recording ended, or 0 */
	u64 start;
	u64 last; /* an address that is known to be in the function */
	const char *prefix;
	struct objdump_options objdump;
};

struct instruction {
	u64 address;
	char *text;
	u32 file; /* an index + 1, or 0 */
	u32 line;
};

struct listing {
	VEC(struct instruction) instructions; /* by address; never empty */
	VEC(struct source_file) files;	      /* in the order of first use */
	time_t built;
	bool of_script; /* each instruction stands for a line, whose number is its address */
};

/* Follow it with listing_deinit(), whether or not it succeeds. */
struct error *listing_init(struct listing *listing, const struct listing_request *request);
/* For a function of the script at the request's path, whose addresses are lines. */
void listing_init_script(struct listing *listing, const struct listing_request *request);
void listing_deinit(struct listing *listing);

#endif
