// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "analysis/build/predictor.h"
#include "cmd/export_rows.h"
#include "cmd/hardware_views.h"
#include "cmd/key_help.h"
#include "cmd/quantum.h"
#include "render/export/jsonl.h"
#include "render/export/pprof.h"

#define MAX_LABELS 64
#define MAX_LABEL_VALUE 1024
#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum {
	OPTION_LABEL = 0x180,
	OPTION_QUANTUM
};

const struct option_spec export_rows_options[] = {
	{ OPTION_LABEL, "label", "KEY=VALUE",
	  "for jsonl and pprof: put this on every row or sample" },
	{ 's', "sort", "KEYS", row_key_help },
	{ OPTION_QUANTUM, "time-quantum", "TIME", "the buckets of --sort time (default 100ms)" },
	{},
};

/* A key becomes the name of a column, which some databases match in any case. */
static void take_label(export_label_vec *labels, const struct cmdline *line)
{
	size_t length = strspn(line->value, KEY_CHARACTERS);
	struct export_label label = {};

	if (!length || line->value[length] != '=')
		cmdline_refuse_value(line, "KEY=VALUE, with letters, digits and _ in the key");
	label.value = line->value + length + 1;
	if (length > MAX_LABEL_KEY || strlen(label.value) > MAX_LABEL_VALUE ||
	    labels->count == MAX_LABELS)
		cmdline_refuse(line,
			       "there can be %d labels, of %d bytes to a key and %d to a value",
			       MAX_LABELS, MAX_LABEL_KEY, MAX_LABEL_VALUE);
	memcpy(label.key, line->value, length);
	vec_for_each(other, labels)
		if (!strcasecmp(other->key, label.key))
			cmdline_refuse(line, "the label %s is given twice", label.key);
	*vec_push(labels) = label;
}

bool export_rows_take_option(struct export_rows *rows, struct input *input, struct cmdline *line,
			     int key)
{
	if (key == OPTION_LABEL)
		take_label(&rows->labels, line);
	else if (key == OPTION_QUANTUM)
		rows->profile.quantum_ns = quantum_parse(line);
	else if (key == 's')
		hardware_take_keys(input, line, &rows->profile.keys, line->value);
	else
		return false;
	return true;
}

void export_rows_settle(struct export_rows *rows, const struct cmdline *line, const char *format)
{
	struct profile_options *profile = &rows->profile;

	if (!strcmp(format, "jsonl")) {
		if (!profile->keys.count)
			key_list_add(&profile->keys, KEY_COMM);
		profile->quantum_ns = profile->quantum_ns ?: DEFAULT_QUANTUM;
		return;
	}
	if (profile->keys.count || profile->quantum_ns)
		cmdline_refuse(line,
			       "%s has no rows, so --sort and --time-quantum need --format jsonl",
			       format);
	vec_for_each(label, &rows->labels) {
		if (strcmp(format, "pprof") != 0)
			cmdline_refuse(line, "%s has no place for --label: jsonl and pprof do",
				       format);
		if (pprof_has_label(label->key))
			cmdline_refuse(
				line, "pprof's samples have a label %s already: choose another key",
				label->key);
	}
}

void export_rows_open(const struct export_rows *rows, struct input *input)
{
	input->ignores_code = !profile_needs_code(&rows->profile);
	input_open(input, key_list_needs_details(&rows->profile.keys));
	quantum_check(&input->selection, &rows->profile);
}

void export_rows_write(FILE *out, const struct export_rows *rows, struct selection *selection)
{
	struct profile_options options = rows->profile;
	auto_free u64 *slack_ns = NULL;
	struct profile profile;

	if (key_list_has(&options.keys, KEY_STEP)) {
		struct predictor *predictors = predictors_create(selection);

		slack_ns = predictors_slack_create(predictors, selection);
		predictors_destroy(predictors, selection);
	}
	options.slack_ns = slack_ns;
	profile_init(&profile, selection, &options);
	jsonl_write(out, &profile, &rows->labels);
	profile_deinit(&profile);
}
