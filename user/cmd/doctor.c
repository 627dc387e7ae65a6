// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/verbs.h"
#include "doctor/diagnosis_output.h"

enum {
	OPTION_JSON = 0x100,
	OPTION_ROOT
};

static const struct option_spec options[] = {
	{ OPTION_JSON, "json", NULL, "print one JSON object" },
	/* For tests: a folder that stands in for /proc, /sys, /lib/modules and the rest. */
	{ OPTION_ROOT, "root", "DIR", NULL },
	{},
};

static int run_doctor(struct cmdline *line)
{
	struct diagnosis diagnosis;
	const char *root = "";
	struct system_info info;
	struct engine_probe probe;
	bool json = false;

	for (int key; (key = cmdline_next(line));) {
		if (key == OPTION_JSON)
			json = true;
		else
			root = line->value;
	}
	cmdline_expect_end(line);
	system_info_init(&info, root);
	engine_probe_init(&probe);
	diagnosis_init(&diagnosis, &info, &probe);
	(json ? diagnosis_write_json : diagnosis_write_text)(stdout, &diagnosis);
	diagnosis_deinit(&diagnosis);
	engine_probe_deinit(&probe);
	system_info_deinit(&info);
	return diagnosis.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct verb doctor_verb = {
	.name = "doctor",
	.summary = "check this machine, and say how to mend what stops the module",
	.usage = "[OPTIONS]",
	.examples =
		"  wplat doctor        what you can record\n"
		"  sudo wplat doctor   what root can, and whether the signing key is enrolled\n",
	.description =
		"Checks the kernel's version, options, headers and compiler, DKMS, the module's "
		"version, ABI and signature, lockdown, your rights, cgroup2 and "
		"perf_event_paranoid. It samples itself with each event to see which of them "
		"deliver. The last line names the engine that wplat record would use. It changes "
		"nothing, and does not load the module.\n"
		"A failure stops you from recording through the module, and makes the exit status "
		"1. A warning is about something else, such as the kernel that will boot next. "
		"Each comes with a fix, which names Debian's packages.",
	.sample =
		"$ wplat doctor\n"
		"...\n"
		"failure  dkms       DKMS is not installed, so nothing builds the module for a new kernel\n"
		"                    fix: sudo apt install dkms\n"
		"...\n"
		"ok       events     samples come from cpu-clock, page-faults\n"
		"\n"
		"wplat record would use the perf engine.\n",
	.options = (const struct option_spec *const[]){ options, NULL },
	.run = run_doctor,
};
