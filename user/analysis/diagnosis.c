// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/version.h>

#include "analysis/diagnosis.h"

#define OLDEST_KERNEL "6.1"
#define INSTALL_MODULE \
	"install the wplat-dkms package, or in wplat's sources: sudo make dkms-install"
#define RELOAD_MODULE "sudo rmmod wplat && sudo modprobe wplat"

/* dkms.conf has the same list. */
static const char *const needed_options[] = {
	"CONFIG_64BIT",	      "CONFIG_MODULES", "CONFIG_TRACEPOINTS",
	"CONFIG_PERF_EVENTS", "CONFIG_CGROUPS", "CONFIG_NET",
};

struct exam {
	struct diagnosis *diagnosis;
	const struct survey *survey;
	const struct trial *trial;
	const char *check;
	bool load_would_fail;
};

__attribute__((format(printf, 2, 0))) static struct finding *add(struct exam *exam,
								 const char *format, va_list args)
{
	struct finding *finding = vec_push(&exam->diagnosis->findings);

	*finding = (struct finding){ .check = exam->check, .text = xformat_list(format, args) };
	return finding;
}

static PRINTF_LIKE(2) void pass(struct exam *exam, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add(exam, format, args);
	va_end(args);
}

/* The first line of the text says what is wrong, and the others are the fix. */
static PRINTF_LIKE(4) void fault(struct exam *exam, enum severity severity, const char *problem,
				 const char *format, ...)
{
	struct finding *finding;
	va_list args;

	va_start(args, format);
	finding = add(exam, format, args);
	va_end(args);
	finding->severity = severity;
	finding->problem = problem;
	finding->fix = finding->text;
	strsep(&finding->fix, "\n");
	exam->diagnosis->failed |= severity == SEVERITY_FAILURE;
}

/* What stops a build matters only later, if there is a module already. */
static enum severity for_building(const struct survey *survey)
{
	return survey->loaded_version || survey->running.module ? SEVERITY_WARNING :
								  SEVERITY_FAILURE;
}

/* And likewise what stops it from loading. */
static enum severity for_loading(const struct survey *survey)
{
	return survey->loaded_version ? SEVERITY_WARNING : SEVERITY_FAILURE;
}

static bool forbids_profiling(const struct survey *survey)
{
	return survey->lockdown && !strcmp(survey->lockdown, "confidentiality");
}

static void append(char **list, const char *word)
{
	auto_free char *before = *list;

	*list = xformat("%s%s%s", before ?: "", before ? ", " : "", word);
}

static void check_kernel(struct exam *exam, const struct survey *survey)
{
	if (strverscmp(survey->running.release, OLDEST_KERNEL) < 0)
		fault(exam, SEVERITY_FAILURE, "kernel-too-old",
		      "Linux %s is too old for the module\nboot Linux " OLDEST_KERNEL " or later",
		      survey->running.release);
	else
		pass(exam, "Linux %s", survey->running.release);
}

static void check_options(struct exam *exam, const struct survey *survey)
{
	auto_free char *missing = NULL;

	for (size_t i = 0; survey->config && i < ARRAY_SIZE(needed_options); i++) {
		auto_free char *line = xformat("\n%s=y", needed_options[i]);

		if (!strstr(survey->config, line))
			append(&missing, needed_options[i]);
	}
	if (missing)
		fault(exam, SEVERITY_FAILURE, "options-missing",
		      "the kernel was built without %s\nboot your distribution's standard kernel, or turn that on in yours",
		      missing);
	else if (survey->config)
		pass(exam, "the kernel has all that the module needs");
	else
		fault(exam, SEVERITY_WARNING, "options-unknown",
		      "the kernel's configuration is not in /proc, /boot or its headers\ninstall the headers, or: sudo modprobe configs");
}

static void check_headers(struct exam *exam, const struct survey *survey)
{
	const char *release = survey->running.release;

	if (!survey->running.has_headers)
		fault(exam, for_building(survey), "headers-missing",
		      "/lib/modules/%s/build is missing\nsudo apt install linux-headers-%s",
		      release, release);
	else if (survey->compiler && !survey->has_compiler)
		fault(exam, for_building(survey), "compiler-missing",
		      "the kernel was built with %s, which is not installed\nsudo apt install %s",
		      survey->compiler, strstr(survey->compiler, "gcc") ?: survey->compiler);
	else
		pass(exam, "/lib/modules/%s/build", release);
}

static void check_dkms(struct exam *exam, const struct survey *survey)
{
	const struct survey_dkms *dkms = &survey->dkms;
	enum severity severity = for_building(survey);

	if (!dkms->installed)
		fault(exam, severity, "dkms-missing",
		      "DKMS is not installed, so nothing builds the module for a new kernel\nsudo apt install dkms");
	else if (!dkms->version)
		fault(exam, severity, "dkms-unregistered",
		      "DKMS does not have wplat\n" INSTALL_MODULE);
	else if (!dkms->has_sources)
		fault(exam, severity, "dkms-no-sources",
		      "the sources of wplat %s are gone, which stops DKMS\nsudo rm -r /var/lib/dkms/wplat/%s\nthen " INSTALL_MODULE,
		      dkms->version, dkms->version);
	else if (survey->running.module)
		pass(exam, "has wplat %s", dkms->version);
	else if (dkms->failure_log)
		fault(exam, severity, "dkms-build-failed",
		      "wplat %s failed to build for this kernel\nmend what %s shows, or get a later wplat\nthen: sudo dkms install wplat/%s",
		      dkms->version, dkms->failure_log, dkms->version);
	else
		fault(exam, severity, "dkms-not-built",
		      "wplat %s has not been built for this kernel\nsudo dkms install wplat/%s",
		      dkms->version, dkms->version);
}

static void check_upgrade(struct exam *exam, const struct survey *survey)
{
	const struct survey_kernel *newest = &survey->newest;

	if (!newest->release || !survey->dkms.version)
		return;
	if (newest->module)
		pass(exam, "Linux %s has the module too", newest->release);
	else if (!newest->has_headers)
		fault(exam, SEVERITY_WARNING, "upgrade-no-headers",
		      "Linux %s is installed without its headers, and so has no module\nsudo apt install linux-headers-%s",
		      newest->release, newest->release);
	else
		fault(exam, SEVERITY_WARNING, "upgrade-not-built",
		      "Linux %s is installed, and has no module\nsudo dkms install wplat/%s -k %s",
		      newest->release, survey->dkms.version, newest->release);
}

static void check_unloaded_module(struct exam *exam, const struct survey *survey)
{
	if (!survey->running.module)
		fault(exam, SEVERITY_FAILURE, "module-absent",
		      "neither loaded nor installed for this kernel\n%s",
		      survey->dkms.version ? "see dkms, above" : INSTALL_MODULE);
	else if (survey->loading_disabled)
		fault(exam, SEVERITY_FAILURE, "module-loading-disabled",
		      "kernel.modules_disabled is set, and only a reboot clears it\n"
		      "echo wplat | sudo tee /etc/modules-load.d/wplat.conf\nthen reboot");
	else if (!survey->may_load)
		fault(exam, SEVERITY_FAILURE, "module-not-loaded",
		      "installed but not loaded, and only root can load it\nsudo modprobe wplat\n"
		      "and for each boot: echo wplat | sudo tee /etc/modules-load.d/wplat.conf");
	else
		pass(exam, "installed, and loads on first use");
	exam->load_would_fail |=
		!survey->running.module || survey->loading_disabled || !survey->may_load;
}

static void check_module(struct exam *exam, const struct survey *survey)
{
	const struct error *unreachable = exam->trial->unreachable, *refusal = exam->trial->refusal;

	if (!survey->loaded_version)
		check_unloaded_module(exam, survey);
	else if (unreachable)
		fault(exam, SEVERITY_FAILURE, "module-unreachable", "%s\n%s", unreachable->message,
		      survey->running.module ? RELOAD_MODULE :
		      unreachable->remedy    ?:
					       INSTALL_MODULE);
	else if (refusal && survey->may_record && !forbids_profiling(survey))
		fault(exam, SEVERITY_FAILURE, "module-refuses", "%s\n%s", refusal->message,
		      refusal->remedy ?: RELOAD_MODULE);
	else
		pass(exam, "loaded, and speaks this tool's ABI");
}

static void check_version(struct exam *exam, const struct survey *survey)
{
	const char *loaded = survey->loaded_version, *installed = survey->installed_version;
	const char *version = installed ?: loaded;

	if (loaded && installed && strcmp(loaded, installed) != 0)
		fault(exam, SEVERITY_WARNING, "version-stale",
		      "module %s is loaded, and %s is installed\n" RELOAD_MODULE, loaded,
		      installed);
	else if (version && strcmp(version, WPLAT_VERSION) != 0)
		fault(exam, SEVERITY_WARNING, "version-differs",
		      "the module is %s, and this tool is " WPLAT_VERSION
		      "\ninstall both from one release",
		      version);
	else if (version)
		pass(exam, "%s, for both the module and this tool", version);
}

static void check_signature(struct exam *exam, const struct survey *survey)
{
	const char *version = survey->dkms.version ?: WPLAT_VERSION;

	if (!survey->signatures_enforced) {
		pass(exam, "the kernel does not ask for one");
	} else if (!survey->installed_version) {
		pass(exam, "the kernel asks for one, which DKMS adds when it installs the module");
	} else if (!survey->signer) {
		fault(exam, for_loading(survey), "signature-missing",
		      "the kernel takes only signed modules, and this one is unsigned\n"
		      "sudo apt install openssl mokutil\n"
		      "sudo dkms build --force wplat/%s && sudo dkms install --force wplat/%s",
		      version, version);
		exam->load_would_fail = true;
	} else if (survey->key == KEY_STATE_NOT_ENROLLED) {
		fault(exam, for_loading(survey), "signature-not-enrolled",
		      "signed by \"%s\", a key that is not enrolled\nsudo mokutil --import %s\n"
		      "then reboot, and choose \"Enroll MOK\" at the console",
		      survey->signer, survey->dkms.certificate);
		exam->load_would_fail = true;
	} else if (survey->key == KEY_STATE_HIDDEN && !survey->loaded_version) {
		fault(exam, SEVERITY_WARNING, "signature-unchecked",
		      "signed by \"%s\", and only root can see if that key is enrolled\nsudo wplat doctor",
		      survey->signer);
	} else {
		pass(exam, "signed by \"%s\"", survey->signer);
	}
}

static void check_lockdown(struct exam *exam, const struct survey *survey)
{
	if (forbids_profiling(survey))
		fault(exam, SEVERITY_FAILURE, "lockdown",
		      "confidentiality mode forbids profiling the kernel\nboot with lockdown=integrity");
	else
		pass(exam, "%s", survey->lockdown ?: "none");
	exam->load_would_fail |= forbids_profiling(survey);
}

static void check_rights(struct exam *exam, const struct survey *survey)
{
	if (survey->in_user_namespace)
		fault(exam, SEVERITY_FAILURE, "rights-user-namespace",
		      "this is a user namespace, whose capabilities do not count\nrun wplat outside it, and name the container with --cgroup");
	else if (!survey->may_record)
		fault(exam, SEVERITY_FAILURE, "rights-missing",
		      "the module needs CAP_PERFMON or CAP_SYS_ADMIN\nrun wplat with sudo, or see \"Recording without sudo\" in docs/install.md");
	else
		pass(exam, "enough to record anything");
}

static void check_cgroups(struct exam *exam, const struct survey *survey)
{
	if (survey->has_cgroup2)
		pass(exam, "mounted");
	else
		fault(exam, SEVERITY_WARNING, "cgroup2-missing",
		      "not mounted, so --cgroup and --per cgroup cannot work\n"
		      "boot with systemd.unified_cgroup_hierarchy=1, or: sudo mount -t cgroup2 none /sys/fs/cgroup");
}

/* Above 2 is Debian's and Ubuntu's addition, so only a trial shows whether it means anything. */
static void check_perf(struct exam *exam, const struct survey *survey)
{
	bool forbidden = exam->trial->events[0].outcome == EVENT_FORBIDDEN;

	if (forbidden && survey->paranoid > 2)
		fault(exam, SEVERITY_WARNING, "perf-paranoid",
		      "perf_event_paranoid is %ld: no perf engine, and no function names for short processes\n"
		      "sudo sysctl kernel.perf_event_paranoid=2",
		      survey->paranoid);
	else if (forbidden)
		fault(exam, SEVERITY_WARNING, "perf-blocked",
		      "perf_event_paranoid is %ld, yet a seccomp filter or security module forbids perf events\n"
		      "in a container, add --cap-add PERFMON",
		      survey->paranoid);
	else
		pass(exam, "perf_event_paranoid is %ld, and you may watch %s", survey->paranoid,
		     exam->trial->may_watch_cpus ? "whole CPUs" : "your own commands");
}

static void check_events(struct exam *exam, const struct survey *survey)
{
	const struct trial *trial = exam->trial;
	auto_free char *working = NULL, *silent = NULL;

	if (trial->events[0].outcome == EVENT_FORBIDDEN)
		return;
	for (int i = 0; i < NR_TRIED_EVENTS; i++) {
		if (trial->events[i].outcome == EVENT_DELIVERS)
			append(&working, trial->events[i].name);
		else if (trial->events[i].outcome == EVENT_SILENT)
			append(&silent, trial->events[i].name);
	}
	if (working)
		pass(exam, "samples come from %s", working);
	if (trial->events[0].outcome != EVENT_DELIVERS)
		fault(exam, SEVERITY_FAILURE, "events-no-clock",
		      "%s gives no samples, so time cannot be shared among functions\n"
		      "use a kernel with CONFIG_PERF_EVENTS and CONFIG_HIGH_RES_TIMERS, outside any sandbox",
		      trial->events[0].name);
	else if (silent)
		fault(exam, SEVERITY_WARNING, "events-silent",
		      "accepted, but no sample comes: %s\nleave out -e, or give this virtual machine a PMU",
		      silent);
}

static void choose_engine(const struct exam *exam)
{
	const struct trial *trial = exam->trial;
	struct diagnosis *diagnosis = exam->diagnosis;

	if (!trial->unreachable && !trial->refusal) {
		diagnosis->engine = "module";
	} else if (!exam->survey->loaded_version && !exam->load_would_fail) {
		diagnosis->engine = "module";
		diagnosis->proviso = "after loading it";
	} else if (trial->events[0].outcome <= EVENT_SILENT) {
		diagnosis->engine = "perf";
		diagnosis->proviso = trial->may_watch_cpus ? NULL : "for your own commands only";
	}
}

void diagnosis_init(struct diagnosis *diagnosis, const struct survey *survey,
		    const struct trial *trial)
{
	static const struct {
		const char *name;
		void (*run)(struct exam *exam, const struct survey *survey);
	} checks[] = {
		{ "kernel", check_kernel },	{ "options", check_options },
		{ "headers", check_headers },	{ "dkms", check_dkms },
		{ "upgrade", check_upgrade },	{ "module", check_module },
		{ "version", check_version },	{ "signature", check_signature },
		{ "lockdown", check_lockdown }, { "rights", check_rights },
		{ "cgroup2", check_cgroups },	{ "perf", check_perf },
		{ "events", check_events },
	};
	struct exam exam = { .diagnosis = diagnosis, .survey = survey, .trial = trial };

	*diagnosis = (struct diagnosis){};
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		exam.check = checks[i].name;
		checks[i].run(&exam, survey);
	}
	choose_engine(&exam);
}

void diagnosis_deinit(struct diagnosis *diagnosis)
{
	vec_for_each(finding, &diagnosis->findings)
		free(finding->text);
	vec_deinit(&diagnosis->findings);
}
