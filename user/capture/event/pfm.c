// SPDX-License-Identifier: GPL-2.0-only
#include <perfmon/pfmlib_perf_event.h>

#include "capture/event/pfm.h"
#include "capture/event/sysfs.h"
#include "util/library.h"

#define PFM(name) LIBRARY_FUNCTION(library, name)

static bool is_uncore(void *library, int index)
{
	pfm_event_info_t info = { .size = sizeof(info) };
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

	return PFM(pfm_get_event_info)(index, PFM_OS_NONE, &info) == PFM_SUCCESS &&
	       PFM(pfm_get_pmu_info)(info.pmu, &pmu) == PFM_SUCCESS &&
	       pmu.type == PFM_PMU_TYPE_UNCORE;
}

bool event_from_pfm(struct event *event, const char *name, struct error **error)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof(encoding) };
	void *library;
	int status;

	*error = library_load("libpfm.so.4", &library);
	if (*error)
		return true;
	if (PFM(pfm_initialize)() != PFM_SUCCESS)
		return false;
	status = PFM(pfm_get_os_event_encoding)(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
						&encoding);
	if (status != PFM_SUCCESS && status != PFM_ERR_NOTFOUND)
		*error = error_remedy(error_create("libpfm4 cannot encode '%s': %s", name,
						   PFM(pfm_strerror)(status)),
				      "write it as EVENT:MASK; the masks are in the CPU's manual");
	else if (status == PFM_SUCCESS && is_uncore(library, encoding.idx))
		*error = error_remedy(
			error_create("%s counts for whole chips, and not for threads", name),
			EVENT_SHARED_REMEDY);
	PFM(pfm_terminate)();
	event->type = attr.type;
	event->config[0] = attr.config;
	event->config[1] = attr.config1;
	event->config[2] = attr.config2;
	event->exclude_user = attr.exclude_user;
	event->exclude_kernel = attr.exclude_kernel;
	return status != PFM_ERR_NOTFOUND;
}
