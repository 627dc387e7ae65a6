// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>
#include <linux/capability.h>
#include <unistd.h>
#include <wplat/uapi.h>
#include <zlib.h>

#include "capture/base/cgroups.h"
#include "capture/module/file.h"
#include "capture/module/lacks.h"
#include "doctor/system_info.h"
#include "util/file.h"
#include "util/program.h"

#define DKMS_TREE "/var/lib/dkms"
#define UBUNTU_CERTIFICATE "/var/lib/shim-signed/mok/MOK.der"

static PRINTF_LIKE(1) bool exists(const char *path_format, ...)
{
	auto_free char *path = NULL;
	va_list args;

	va_start(args, path_format);
	path = xformat_list(path_format, args);
	va_end(args);
	return !access(path, F_OK);
}

/* What follows @start in @text, up to one of the characters in @ends. NULL if that is nothing. */
static char *text_after(const char *text, const char *start, const char *ends)
{
	const char *at = text ? strstr(text, start) : NULL;
	size_t length = at ? strcspn(at + strlen(start), ends) : 0;

	return length ? xstrndup_text(at + strlen(start), length) : NULL;
}

static char *read_after(const char *root, const char *path, const char *start, const char *ends)
{
	auto_free char *text = file_read(NULL, "%s%s", root, path);

	return text_after(text, start, ends);
}

static long read_number(const char *root, const char *path, const char *start, int base)
{
	auto_free char *text = read_after(root, path, start, "\n");

	return text ? strtol(text, NULL, base) : 0;
}

/* The latest, as a version, of the names in @folder that have an entry called @sign. */
static char *find_latest(const char *root, const char *folder, const char *sign)
{
	auto_free char *pattern = xformat("%s%s/[0-9]*/%s", root, folder, sign);
	const char *latest = NULL;
	glob_t found = {};
	char *name;

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		*strrchr(found.gl_pathv[i], '/') = 0;
		if (!latest || strverscmp(path_basename(found.gl_pathv[i]), latest) > 0)
			latest = path_basename(found.gl_pathv[i]);
	}
	name = latest ? xformat("%s", latest) : NULL;
	globfree(&found);
	return name;
}

static struct kernel_info read_kernel(const char *root, const char *release)
{
	return (struct kernel_info){
		.release = xformat("%s", release),
		.module = module_file_find(root, release),
		.has_headers = exists("%s/lib/modules/%s/build/Makefile", root, release),
	};
}

/* zlib reads a file that is not compressed as it is. */
static char *read_config_at(const char *root, const char *folder, const char *name)
{
	auto_free char *path = xformat("%s%s%s", root, folder, name);
	gzFile file = gzopen(path, "re");
	byte_vec text = {};
	char part[4096];

	if (!file)
		return NULL;
	*vec_push(&text) = '\n';
	for (int size; (size = gzread(file, part, sizeof(part))) > 0;)
		bytes_append(&text, part, size);
	gzclose(file);
	*vec_push(&text) = 0;
	return (char *)text.at;
}

static void read_kernels(struct system_info *info, const char *root)
{
	auto_free char *release = read_after(root, "/proc/sys/kernel/osrelease", "", "\n");
	auto_free char *newest = find_latest(root, "/lib/modules", "kernel");
	auto_free char *in_headers = NULL;

	info->running = read_kernel(root, release ?: "unknown");
	if (newest && strverscmp(newest, info->running.release) > 0)
		info->newest = read_kernel(root, newest);
	in_headers = xformat("%s/build/.config", info->running.release);
	info->config = read_config_at(root, "/proc/", "config.gz") ?:
			       read_config_at(root, "/boot/config-", info->running.release);
	info->config = info->config ?: read_config_at(root, "/lib/modules/", in_headers);
	/* clang's version text starts with a vendor's name, and gcc's with the program's. */
	if (info->config && strstr(info->config, "\nCONFIG_CC_IS_CLANG=y"))
		info->compiler = xformat("clang");
	else
		info->compiler = text_after(info->config, "\nCONFIG_CC_VERSION_TEXT=\"", " \"");
	info->has_compiler =
		info->compiler && (exists("%s/usr/bin/%s", root, info->compiler) ||
				   exists("%s/usr/local/bin/%s", root, info->compiler));
}

/* DKMS 3 makes a key, and so does Ubuntu's. DKMS 2 has a script that expects one in /root. */
static void find_certificate(struct dkms_info *dkms, const char *root)
{
	dkms->certificate =
		exists("%s" UBUNTU_CERTIFICATE, root) ? UBUNTU_CERTIFICATE : DKMS_TREE "/mok.pub";
	dkms->needs_a_key = !exists("%s%s", root, dkms->certificate) &&
			    exists("%s/etc/dkms/sign_helper.sh", root);
	if (dkms->needs_a_key)
		dkms->certificate = "/root/mok.der";
}

static void read_dkms(struct dkms_info *dkms, const char *root, const char *release)
{
	auto_free char *folder = NULL, *log = NULL, *heading = NULL;

	dkms->installed = exists("%s/usr/sbin/dkms", root) || exists("%s/usr/bin/dkms", root);
	find_certificate(dkms, root);
	/* The wildcard makes glob() list a link whose target is gone. */
	dkms->version = find_latest(root, DKMS_TREE "/" WPLAT_NAME, "sourc[e]");
	if (!dkms->version)
		return;
	folder = xformat(DKMS_TREE "/" WPLAT_NAME "/%s", dkms->version);
	dkms->has_sources = exists("%s%s/source/dkms.conf", root, folder);
	/* The log is moved away after a build that worked, and its first line names the kernel. */
	log = xformat("%s/build/make.log", folder);
	heading = read_after(root, log, "", "\n");
	if (heading && strstr(heading, release))
		dkms->failure_log = xformat("%s", log);
}

static char *ask_modinfo(char *path, char *field)
{
	auto_free char *said = program_output((char *[]){ "modinfo", "-F", field, path, NULL });

	return text_after(said, "", "\n");
}

/*
 * Each key that DKMS makes has the same name, so an earlier one may be the one that is enrolled.
 * The firmware's list has whole certificates, and so the serial number that the signature names.
 */
static bool is_a_namesake_enrolled(const struct system_info *info, const char *root)
{
	auto_free char *digits = ask_modinfo(info->running.module, "sig_key");
	size_t size;
	auto_free char *list =
		file_read(&size, "%s/sys/firmware/efi/mok-variables/MokListRT", root);
	byte_vec serial = {};
	bool other;

	for (char *rest = digits, *byte; (byte = strsep(&rest, ":"));)
		*vec_push(&serial) = strtoul(byte, NULL, 16);
	other = list && serial.count && memmem(list, size, info->signer, strlen(info->signer)) &&
		!memmem(list, size, serial.at, serial.count);
	vec_deinit(&serial);
	return other;
}

/* Only root sees the kernel's own keys. */
static enum key_state find_key(const struct system_info *info, const char *root)
{
	auto_free char *keys = file_read(NULL, "%s/proc/keys", root);
	auto_free char *name = xformat(" %s: ", info->signer);

	if (!keys || !strstr(keys, ".builtin_trusted_keys"))
		return KEY_STATE_HIDDEN;
	return strstr(keys, name) && !is_a_namesake_enrolled(info, root) ? KEY_STATE_ENROLLED :
									   KEY_STATE_NOT_ENROLLED;
}

static void read_module(struct system_info *info, const char *root)
{
	auto_free char *enforce =
		read_after(root, "/sys/module/module/parameters/sig_enforce", "", "\n");
	auto_free char *lockdown = read_after(root, "/sys/kernel/security/lockdown", "[", "]");

	if (lockdown && strcmp(lockdown, "none") != 0)
		info->lockdown = xformat("%s", lockdown);
	info->signatures_enforced = info->lockdown || (enforce && *enforce == 'Y');
	info->loading_disabled = read_number(root, "/proc/sys/kernel/modules_disabled", "", 10);
	info->loaded_version = read_after(root, "/sys/module/" WPLAT_NAME "/version", "", "\n");
	if (!info->running.module || !exists("%s", info->running.module))
		return;
	info->installed_version = ask_modinfo(info->running.module, "version");
	info->signer = ask_modinfo(info->running.module, "signer");
	if (info->signer)
		info->key = find_key(info, root);
}

static void read_rights(struct system_info *info, const char *root)
{
	u64 held = read_number(root, "/proc/self/status", "\nCapEff:", 16);
	auto_free char *ids = file_read(NULL, "%s/proc/self/uid_map", root);

	/* The initial namespace maps all 2^32 - 1 ids. */
	info->in_user_namespace = ids && !strstr(ids, " 4294967295");
	if (info->in_user_namespace)
		held = 0;
	info->may_record = held & (1ULL << CAP_PERFMON | 1ULL << CAP_SYS_ADMIN);
	info->may_load = held & 1ULL << CAP_SYS_MODULE;
	info->paranoid = read_number(root, "/proc/sys/kernel/perf_event_paranoid", "", 10);
}

static bool is_in_v1(const char *controller)
{
	auto_free char *mount = cgroup_find_v1_mount(controller);

	return mount;
}

static void read_cgroups(struct system_info *info)
{
	info->cgroup2 = cgroup_find_mount();
	info->has_cgroup1 = is_in_v1(NULL);
	info->has_cgroup1_controllers =
		is_in_v1("cpu") || is_in_v1("memory") || is_in_v1("perf_event");
}

void system_info_init(struct system_info *info, const char *root)
{
	*info = (struct system_info){ .lacks = module_lacks_describe(root) };
	info->uses_dnf = exists("%s/usr/bin/dnf", root) && !exists("%s/usr/bin/apt", root);
	read_cgroups(info);
	read_kernels(info, root);
	read_dkms(&info->dkms, root, info->running.release);
	read_module(info, root);
	read_rights(info, root);
}

void system_info_deinit(struct system_info *info)
{
	char *strings[] = {
		info->running.release, info->running.module,
		info->newest.release,  info->newest.module,
		info->config,	       info->compiler,
		info->dkms.version,    info->dkms.failure_log,
		info->loaded_version,  info->installed_version,
		info->signer,	       info->lockdown,
		info->lacks,	       info->cgroup2,
	};

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		free(strings[i]);
}
