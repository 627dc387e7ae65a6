// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/version.h>

#include "doctor/diagnosis.h"

#define OLDEST_KERNEL "5.10"
#define INSTALL_MODULE \
	"install the wplat-dkms package, or in wplat's sources: sudo make dkms-install"
#define UNSIGNED "the kernel takes only signed modules, and this one is unsigned"
#define RELOAD_MODULE "sudo rmmod wplat && sudo modprobe wplat"

/* dkms.conf has the same list. */
static const char *const needed_options[] = {
	"CONFIG_64BIT",	      "CONFIG_MODULES", "CONFIG_TRACEPOINTS",
	"CONFIG_PERF_EVENTS", "CONFIG_CGROUPS", "CONFIG_NET",
};

struct checker {
	struct diagnosis *diagnosis;
	const struct system_info *info;
	const struct engine_probe *probe;
	const char *check;
	bool load_would_fail;
};

__attribute__((format(printf, 2, 0))) static struct check_result *add(struct checker *checker,
								      const char *format,
								      va_list args)
{
	struct check_result *result = vec_push(&checker->diagnosis->results);

	*result = (struct check_result){ .check = checker->check,
					 .text = xformat_list(format, args) };
	return result;
}

static PRINTF_LIKE(2) void pass(struct checker *checker, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add(checker, format, args);
	va_end(args);
}

/* The first line of the text says what is wrong, and the others are the fix. */
static PRINTF_LIKE(4) void fault(struct checker *checker, enum severity severity,
				 const char *problem, const char *format, ...)
{
	struct check_result *result;
	va_list args;

	va_start(args, format);
	result = add(checker, format, args);
	va_end(args);
	result->severity = severity;
	result->problem = problem;
	result->fix = result->text;
	strsep(&result->fix, "\n");
	checker->diagnosis->failed |= severity == SEVERITY_FAILURE;
}

/* What stops a build matters only later, if there is a module already. */
static enum severity for_building(const struct system_info *info)
{
	return info->loaded_version || info->running.module ? SEVERITY_WARNING : SEVERITY_FAILURE;
}

/* And likewise what stops it from loading. */
static enum severity for_loading(const struct system_info *info)
{
	return info->loaded_version ? SEVERITY_WARNING : SEVERITY_FAILURE;
}

static bool forbids_profiling(const struct system_info *info)
{
	return info->lockdown && !strcmp(info->lockdown, "confidentiality");
}

static void append(char **list, const char *word)
{
	auto_free char *before = *list;

	*list = xformat("%s%s%s", before ?: "", before ? ", " : "", word);
}

static void check_kernel(struct checker *checker, const struct system_info *info)
{
	if (strverscmp(info->running.release, OLDEST_KERNEL) < 0)
		fault(checker, SEVERITY_FAILURE, "kernel-too-old",
		      "Linux %s is too old for the module\nboot Linux " OLDEST_KERNEL " or later",
		      info->running.release);
	else
		pass(checker, "Linux %s", info->running.release);
}

static void check_options(struct checker *checker, const struct system_info *info)
{
	auto_free char *missing = NULL;

	for (size_t i = 0; info->config && i < ARRAY_SIZE(needed_options); i++) {
		auto_free char *line = xformat("\n%s=y", needed_options[i]);

		if (!strstr(info->config, line))
			append(&missing, needed_options[i]);
	}
	if (missing)
		fault(checker, SEVERITY_FAILURE, "options-missing",
		      "the kernel was built without %s\nboot your distribution's standard kernel, or turn that on in yours",
		      missing);
	else if (info->config)
		pass(checker, "the kernel has all that the module needs");
	else
		fault(checker, SEVERITY_WARNING, "options-unknown",
		      "the kernel's configuration is not in /proc, /boot or its headers\ninstall the headers, or: sudo modprobe configs");
}

static const char *install(const struct system_info *info)
{
	return info->uses_dnf ? "sudo dnf install" : "sudo apt install";
}

/* A kernel's release completes it. */
static const char *install_headers(const struct system_info *info)
{
	return info->uses_dnf ? "sudo dnf install kernel-devel-" :
				"sudo apt install linux-headers-";
}

static void check_headers(struct checker *checker, const struct system_info *info)
{
	const char *release = info->running.release;

	if (!info->running.has_headers)
		fault(checker, for_building(info), "headers-missing",
		      "/lib/modules/%s/build is missing\n%s%s", release, install_headers(info),
		      release);
	else if (info->compiler && !info->has_compiler)
		fault(checker, for_building(info), "compiler-missing",
		      "the kernel was built with %s, which is not installed\n%s %s", info->compiler,
		      install(info), strstr(info->compiler, "gcc") ?: info->compiler);
	else
		pass(checker, "/lib/modules/%s/build", release);
}

static void check_dkms(struct checker *checker, const struct system_info *info)
{
	const struct dkms_info *dkms = &info->dkms;
	enum severity severity = for_building(info);

	if (!dkms->installed)
		fault(checker, severity, "dkms-missing",
		      "DKMS is not installed, so nothing builds the module for a new kernel\n%s dkms",
		      install(info));
	else if (!dkms->version)
		fault(checker, severity, "dkms-unregistered",
		      "DKMS does not have wplat\n" INSTALL_MODULE);
	else if (!dkms->has_sources)
		fault(checker, severity, "dkms-no-sources",
		      "the sources of wplat %s are gone, which stops DKMS\nsudo rm -r /var/lib/dkms/wplat/%s\nthen " INSTALL_MODULE,
		      dkms->version, dkms->version);
	else if (info->running.module)
		pass(checker, "has wplat %s", dkms->version);
	else if (dkms->failure_log)
		fault(checker, severity, "dkms-build-failed",
		      "wplat %s failed to build for this kernel\nmend what %s shows, or get a later wplat\nthen: sudo dkms install wplat/%s",
		      dkms->version, dkms->failure_log, dkms->version);
	else
		fault(checker, severity, "dkms-not-built",
		      "wplat %s has not been built for this kernel\nsudo dkms install wplat/%s",
		      dkms->version, dkms->version);
}

static void check_upgrade(struct checker *checker, const struct system_info *info)
{
	const struct kernel_info *newest = &info->newest;

	if (!newest->release || !info->dkms.version)
		return;
	if (newest->module)
		pass(checker, "Linux %s has the module too", newest->release);
	else if (!newest->has_headers)
		fault(checker, SEVERITY_WARNING, "upgrade-no-headers",
		      "Linux %s is installed without its headers, and so has no module\n%s%s",
		      newest->release, install_headers(info), newest->release);
	else
		fault(checker, SEVERITY_WARNING, "upgrade-not-built",
		      "Linux %s is installed, and has no module\nsudo dkms install wplat/%s -k %s",
		      newest->release, info->dkms.version, newest->release);
}

static void check_unloaded_module(struct checker *checker, const struct system_info *info)
{
	if (!info->running.module)
		fault(checker, SEVERITY_FAILURE, "module-absent",
		      "neither loaded nor installed for this kernel\n%s",
		      info->dkms.version ? "see dkms, above" : INSTALL_MODULE);
	else if (info->loading_disabled)
		fault(checker, SEVERITY_FAILURE, "module-loading-disabled",
		      "kernel.modules_disabled is set, and only a reboot clears it\n"
		      "echo wplat | sudo tee /etc/modules-load.d/wplat.conf\nthen reboot");
	else if (!info->may_load)
		fault(checker, SEVERITY_FAILURE, "module-not-loaded",
		      "installed but not loaded, and only root can load it\nsudo modprobe wplat\n"
		      "and for each boot: echo wplat | sudo tee /etc/modules-load.d/wplat.conf");
	else
		pass(checker, "installed, and loads on first use");
	checker->load_would_fail |=
		!info->running.module || info->loading_disabled || !info->may_load;
}

static void check_module(struct checker *checker, const struct system_info *info)
{
	const struct error *unreachable = checker->probe->unreachable,
			   *refusal = checker->probe->refusal;

	if (!info->loaded_version)
		check_unloaded_module(checker, info);
	else if (unreachable)
		fault(checker, SEVERITY_FAILURE, "module-unreachable", "%s\n%s",
		      unreachable->message,
		      info->running.module ? RELOAD_MODULE :
		      unreachable->remedy  ?:
					     INSTALL_MODULE);
	else if (refusal && info->may_record && !forbids_profiling(info))
		fault(checker, SEVERITY_FAILURE, "module-refuses", "%s\n%s", refusal->message,
		      refusal->remedy ?: RELOAD_MODULE);
	else
		pass(checker, "loaded, and speaks this tool's ABI");
}

static void check_version(struct checker *checker, const struct system_info *info)
{
	const char *loaded = info->loaded_version, *installed = info->installed_version;
	const char *version = installed ?: loaded;

	if (loaded && installed && strcmp(loaded, installed) != 0)
		fault(checker, SEVERITY_WARNING, "version-stale",
		      "module %s is loaded, and %s is installed\n" RELOAD_MODULE, loaded,
		      installed);
	else if (version && strcmp(version, WPLAT_VERSION) != 0)
		fault(checker, SEVERITY_WARNING, "version-differs",
		      "the module is %s, and this tool is " WPLAT_VERSION
		      "\ninstall both from one release",
		      version);
	else if (version)
		pass(checker, "%s, for both the module and this tool", version);
}

static void check_signature(struct checker *checker, const struct system_info *info)
{
	const char *version = info->dkms.version ?: WPLAT_VERSION;

	if (!info->signatures_enforced) {
		pass(checker, "the kernel does not ask for one");
	} else if (!info->installed_version) {
		pass(checker,
		     "the kernel asks for one, which DKMS adds when it installs the module");
	} else if (!info->signer && info->dkms.needs_a_key) {
		fault(checker, for_loading(info), "signature-missing",
		      UNSIGNED
		      "\nthis DKMS signs only with a key that you make: see \"Secure Boot\" in install.md");
		checker->load_would_fail = true;
	} else if (!info->signer) {
		fault(checker, for_loading(info), "signature-missing",
		      UNSIGNED
		      "\n%s openssl mokutil\n"
		      "sudo dkms build --force wplat/%s && sudo dkms install --force wplat/%s",
		      install(info), version, version);
		checker->load_would_fail = true;
	} else if (info->key == KEY_STATE_NOT_ENROLLED) {
		fault(checker, for_loading(info), "signature-not-enrolled",
		      "signed by \"%s\", a key that is not enrolled\nsudo mokutil --import %s\n"
		      "then reboot, and choose \"Enroll MOK\" at the console",
		      info->signer, info->dkms.certificate);
		checker->load_would_fail = true;
	} else if (info->key == KEY_STATE_HIDDEN && !info->loaded_version) {
		fault(checker, SEVERITY_WARNING, "signature-unchecked",
		      "signed by \"%s\", and only root can see if that key is enrolled\nsudo wplat doctor",
		      info->signer);
	} else {
		pass(checker, "signed by \"%s\"", info->signer);
	}
}

static void check_lockdown(struct checker *checker, const struct system_info *info)
{
	if (forbids_profiling(info))
		fault(checker, SEVERITY_FAILURE, "lockdown",
		      "confidentiality mode forbids profiling the kernel\nboot with lockdown=integrity");
	else
		pass(checker, "%s", info->lockdown ?: "none");
	checker->load_would_fail |= forbids_profiling(info);
}

static void check_rights(struct checker *checker, const struct system_info *info)
{
	if (info->in_user_namespace)
		fault(checker, SEVERITY_FAILURE, "rights-user-namespace",
		      "this is a user namespace, whose capabilities do not count\nrun wplat outside it, and name the container with --cgroup");
	else if (!info->may_record)
		fault(checker, SEVERITY_FAILURE, "rights-missing",
		      "the module needs CAP_PERFMON or CAP_SYS_ADMIN\nrun wplat with sudo, or see \"Recording without sudo\" in docs/install.md");
	else
		pass(checker, "enough to record anything");
}

static void check_cgroups(struct checker *checker, const struct system_info *info)
{
	if (info->cgroup2 && info->has_cgroup1_controllers)
		fault(checker, SEVERITY_WARNING, "cgroup-hybrid",
		      "hybrid: --cgroup and --per cgroup see only the cgroups under %s, not those of v1\n"
		      "name a v1 cgroup's processes with -p, or boot with systemd.unified_cgroup_hierarchy=1",
		      info->cgroup2);
	else if (info->cgroup2)
		pass(checker, "mounted");
	else if (info->has_cgroup1)
		fault(checker, SEVERITY_WARNING, "cgroup2-missing",
		      "only cgroup v1 is mounted: a command, -p, -a and --per process work, and --cgroup and --per cgroup do not\n"
		      "boot with systemd.unified_cgroup_hierarchy=1");
	else
		fault(checker, SEVERITY_WARNING, "cgroup2-missing",
		      "not mounted, so --cgroup and --per cgroup cannot work\n"
		      "boot with systemd.unified_cgroup_hierarchy=1, or: sudo mount -t cgroup2 none /sys/fs/cgroup");
}

/* Above 2 is Debian's and Ubuntu's addition, so only trying it shows whether it means anything. */
static void check_perf(struct checker *checker, const struct system_info *info)
{
	bool forbidden = checker->probe->events[0].outcome == EVENT_FORBIDDEN;

	if (forbidden && info->paranoid > 2)
		fault(checker, SEVERITY_WARNING, "perf-paranoid",
		      "perf_event_paranoid is %ld: no perf engine, and no function names for short processes\n"
		      "sudo sysctl kernel.perf_event_paranoid=2",
		      info->paranoid);
	else if (forbidden)
		fault(checker, SEVERITY_WARNING, "perf-blocked",
		      "perf_event_paranoid is %ld, yet a seccomp filter or security module forbids perf events\n"
		      "in a container, add --cap-add PERFMON",
		      info->paranoid);
	else
		pass(checker, "perf_event_paranoid is %ld, and you may watch %s", info->paranoid,
		     checker->probe->may_watch_cpus ? "whole CPUs" : "your own commands");
}

static void check_events(struct checker *checker, const struct system_info *info)
{
	const struct engine_probe *probe = checker->probe;
	auto_free char *working = NULL, *silent = NULL;

	if (probe->events[0].outcome == EVENT_FORBIDDEN)
		return;
	for (int i = 0; i < NR_TRIED_EVENTS; i++) {
		if (probe->events[i].outcome == EVENT_DELIVERS)
			append(&working, probe->events[i].name);
		else if (probe->events[i].outcome == EVENT_SILENT)
			append(&silent, probe->events[i].name);
	}
	if (working)
		pass(checker, "samples come from %s", working);
	if (probe->events[0].outcome != EVENT_DELIVERS)
		fault(checker, SEVERITY_FAILURE, "events-no-clock",
		      "%s gives no samples, so time cannot be shared among functions\n"
		      "use a kernel with CONFIG_PERF_EVENTS and CONFIG_HIGH_RES_TIMERS, outside any sandbox",
		      probe->events[0].name);
	else if (silent)
		fault(checker, SEVERITY_WARNING, "events-silent",
		      "accepted, but no sample comes: %s\nleave out -e, or give this virtual machine a PMU",
		      silent);
}

/* There is nothing to mend in an older kernel, so these are no warnings. */
static void check_features(struct checker *checker, const struct system_info *info)
{
	if (info->lacks)
		pass(checker, "%s", info->lacks);
	if (!checker->probe->gives_build_ids)
		pass(checker,
		     "this kernel gives no build id with a mapping (Linux 5.12 does), so files are matched by inode");
	if (!checker->probe->counts_losses)
		pass(checker,
		     "the perf engine cannot count the records lost at the very end of a recording (Linux 6.0 can)");
}

static void choose_engine(const struct checker *checker)
{
	const struct engine_probe *probe = checker->probe;
	struct diagnosis *diagnosis = checker->diagnosis;

	if (!probe->unreachable && !probe->refusal) {
		diagnosis->engine = "module";
	} else if (!checker->info->loaded_version && !checker->load_would_fail) {
		diagnosis->engine = "module";
		diagnosis->proviso = "after loading it";
	} else if (probe->events[0].outcome <= EVENT_SILENT) {
		diagnosis->engine = "perf";
		diagnosis->proviso = probe->may_watch_cpus ? NULL : "for your own commands only";
	}
}

void diagnosis_init(struct diagnosis *diagnosis, const struct system_info *info,
		    const struct engine_probe *probe)
{
	static const struct {
		const char *name;
		void (*run)(struct checker *checker, const struct system_info *info);
	} checks[] = {
		{ "kernel", check_kernel },	{ "options", check_options },
		{ "headers", check_headers },	{ "dkms", check_dkms },
		{ "upgrade", check_upgrade },	{ "module", check_module },
		{ "version", check_version },	{ "signature", check_signature },
		{ "lockdown", check_lockdown }, { "rights", check_rights },
		{ "cgroup2", check_cgroups },	{ "perf", check_perf },
		{ "events", check_events },	{ "features", check_features },
	};
	struct checker checker = { .diagnosis = diagnosis, .info = info, .probe = probe };

	*diagnosis = (struct diagnosis){};
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		checker.check = checks[i].name;
		checks[i].run(&checker, info);
	}
	choose_engine(&checker);
}

void diagnosis_deinit(struct diagnosis *diagnosis)
{
	vec_for_each(result, &diagnosis->results)
		free(result->text);
	vec_deinit(&diagnosis->results);
}
