/* SPDX-License-Identifier: GPL-2.0-only */
/* Asks a running JVM to write /tmp/perf-PID.map, by the protocol that jcmd uses. */
#ifndef WPLAT_SYMBOLS_JVM_ATTACH_H
#define WPLAT_SYMBOLS_JVM_ATTACH_H

#include "util/base.h"

/*
 * Returns whether it said that it had. The wait is stall_call_in_process()'s, with its limits.
 * A JVM that is not listening is sent SIGQUIT only if it is sure to take that as a call to listen.
 */
bool jvm_ask_for_map(u32 pid);

#endif
