/* SPDX-License-Identifier: GPL-2.0-only */
/* What both fuzz targets do with a recording: open it, and put it through each kind of output. */
#ifndef WPLAT_TESTS_EXERCISE_H
#define WPLAT_TESTS_EXERCISE_H

#include <stdint.h>

#include "render/folded.h"
#include "render/pprof.h"
#include "analysis/nameless.h"
#include "render/report_json.h"
#include "render/report_text.h"
#include "render/script.h"
#include "render/svg.h"
#include "util/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void exercise_reports(FILE *out, struct selection *selection)
{
	struct profile_options options = {};
	struct profile profile;

	for (enum key key = 0; key < NR_KEYS; key++)
		options.keys.at[options.keys.count++] = key;
	for (int hierarchy = 0; hierarchy < 2; hierarchy++) {
		options.hierarchy = hierarchy;
		profile_init(&profile, selection, &options);
		if (hierarchy)
			report_text_write(out, &profile);
		else
			report_json_write(out, &profile);
		profile_deinit(&profile);
	}
}

static inline void exercise_exports(FILE *out, struct selection *selection)
{
	folded_write(out, selection, METRIC_WALL);
	svg_write(out, selection, METRIC_CPU);
	pprof_write(out, selection, METRIC_WALL);
	script_write(out, selection, METRIC_CPU);
}

static inline void exercise_graphs(FILE *out, struct selection *selection)
{
	static const struct profile_options choices[] = {
		{ .keys = { { KEY_SYM }, 1 }, .children = true, .graph = GRAPH_CALLEES },
		{ .keys = { { KEY_DSO, KEY_SRCLINE }, 2 },
		  .children = true,
		  .graph = GRAPH_CALLERS },
		{ .keys = { { KEY_COMM, KEY_SYM }, 2 }, .hierarchy = true, .graph = GRAPH_CALLERS },
		{ .keys = { { KEY_COMM }, 1 }, .graph = GRAPH_CALLEES },
	};
	nameless_vec nameless = {};
	struct profile profile;

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		struct profile_options options = choices[i];

		options.graph_limit = options.children ? 0.5 : 0;
		profile_init(&profile, selection, &options);
		(i % 2 ? report_json_write : report_text_write)(out, &profile);
		profile_deinit(&profile);
	}
	nameless_find(selection, &nameless);
	vec_deinit(&nameless);
}

/* Returns whether it opened. */
static inline bool exercise(const void *data, size_t size)
{
	auto_fclose FILE *out = fopen("/dev/null", "we");
	struct selection selection;
	struct filter filter = {};
	struct recording rec;
	struct error *error = recording_init(&rec, data, size, "input", true);

	if (error) {
		error_destroy(error);
		return false;
	}
	if (selection_init(&selection, &rec, &filter))
		abort();
	exercise_reports(out, &selection);
	exercise_exports(out, &selection);
	exercise_graphs(out, &selection);
	selection_deinit(&selection);
	recording_deinit(&rec);
	return true;
}

#endif
