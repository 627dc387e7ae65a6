/* SPDX-License-Identifier: GPL-2.0-only */
/* What every reading verb shares: -i, --scope and the filters. */
#ifndef WPLAT_CMD_INPUT_H
#define WPLAT_CMD_INPUT_H

#include "analysis/query/order.h"
#include "capture/import/hardware_view.h"
#include "cmd/cmdline.h"
#include "store/event_choice.h"

struct input {
	const char *path;
	struct filter filter;
	const char *order; /* as typed */
	const char *event; /* the same */
	enum event_want wants;
	enum hardware_view view;
	bool is_perf_data;
	bool is_one_of_two;
	bool native;
	bool ignores_code;    /* the verb will not look at frames or stacks */
	bool needs_all_files; /* with details: the reads of sources too */
	bool puts_off_waits;  /* with details: it calls recording_load_waits() if it needs them */
	bool reads_spans;     /* themselves, and not only the time inside them */
	bool copies;	      /* it writes a recording, which must lack nothing */
	struct wait_sieve *sieve; /* or NULL */
	void *bytes;
	size_t size;
	struct recording rec;
	struct selection selection;
};

extern const struct option_spec input_options[], filter_options[], order_options[];

/* Returns whether @key was one of ours. */
bool input_take_option(struct input *input, struct cmdline *line, int key);
/* A word after the options names the recording, as -i does. */
void input_take_rest(struct input *input, struct cmdline *line);
/* Exits on failure, and warns of whatever is missing from the recording. */
void input_open(struct input *input, bool details);
/* Opens the same bytes in another way. The selection keeps its places, and loses its names. */
void input_read_again(struct input *input, u32 how);
/* Exits unless --order-by names one of these columns, as for order_parse(). */
struct order input_order(const struct input *input, u32 metrics, u32 kinds);
/* What to set ->wants to, for stacks that are weighted by @metric. */
enum event_want input_want_for(enum metric metric);
/* Exits unless the recording has @metric. Events stand in for CPU time, so it returns which. */
enum metric input_require(const struct input *input, enum metric metric);
void input_close(struct input *input);

#endif
