/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that make Java and Node name their code, passed on through the environment. */
#ifndef WPLAT_CAPTURE_SESSION_RUNTIME_OPTIONS_H
#define WPLAT_CAPTURE_SESSION_RUNTIME_OPTIONS_H

#include "capture/session/child.h"

/*
 * Sets them for the children that we start from now on. It tries the Node in PATH first, with the
 * arguments of child_init().
 */
void runtime_options_export(const sigset_t *signal_mask, const struct invoker *user);
/* Whether the user's own variables had asked for maps already. */
bool runtime_options_were_users(void);

#endif
