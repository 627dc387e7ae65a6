// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/caveats.h"
#include "render/format/style.h"

static const char *const sentences[NR_CAVEATS] = {
	[CAVEAT_IMPORTED] = "A perf.data does not say what its programs were given, read or wrote. "
			    "Record with: wplat record -- COMMAND",
	[CAVEAT_UNFINISHED] = "The build was under way when the recording began or ended. "
			      "Record all of it: wplat record -- COMMAND",
	[CAVEAT_OUTSIDE] =
		"Much of the work was in processes that outlived the command or ran "
		"beside it, such as a daemon. Record one build by itself, with no daemon.",
	[CAVEAT_HIDDEN_JOBS] =
		"This build tool runs its jobs in a daemon or in threads of its own, "
		"where they cannot be seen. To see any that are processes, record "
		"with no daemon and several jobs.",
	[CAVEAT_LOSSES] = "Records were lost, so steps or their files may be missing. "
			  "Record again, with a larger --mmap-pages.",
	[CAVEAT_REPLAY] = "The replay is far from the recorded time, so the build waited for "
			  "something that the graph lacks. Record it on a quiet machine.",
	[CAVEAT_NO_FILES] = "This recording does not say which files each step wrote and read. "
			    "Record again with this wplat, and without --no-args.",
	[CAVEAT_INFERRED] =
		"Files were inferred from arguments and depfiles. One that neither names, "
		"or that a very short program used, is seen only by the module.",
	[CAVEAT_SLOTS_FULL] =
		"Jobs were queuing for slots, which hides any dependency that no file "
		"shows. The high end assumes those. To narrow it, record with more jobs.",
	[CAVEAT_THREADS] = "Some steps have threads that might spread over more CPUs. "
			   "The low end assumes that they do.",
	[CAVEAT_CONTENDED] =
		"Other work took some of the CPUs. A number given to --cpus is of free ones.",
	[CAVEAT_NO_DRIVER] =
		"No program was seen to run jobs side by side, so the steps keep their order.",
};

void caveats_put(FILE *out, const struct predictor *predictor, u32 wanted)
{
	struct style style = style_for(out);

	if (predictor->caveats & wanted)
		fprintf(out, "\n%sCaveats%s\n", style.bold, style.plain);
	for (enum caveat caveat = 0; caveat < NR_CAVEATS; caveat++)
		if (predictor->caveats & wanted & 1U << caveat)
			style_put_item(out, sentences[caveat]);
}

void caveats_add_json(json_object *object, const struct predictor *predictor)
{
	json_object *array = json_add_array(object, "caveats");

	for (enum caveat caveat = 0; predictor && caveat < NR_CAVEATS; caveat++) {
		json_object *item =
			predictor_has(predictor, caveat) ? json_append_object(array) : NULL;

		if (!item)
			continue;
		json_add_text(item, "kind", caveat_names[caveat]);
		json_add_text(item, "text", sentences[caveat]);
	}
}
