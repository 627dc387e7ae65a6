/* SPDX-License-Identifier: GPL-2.0-only */
/* Read leases. Whoever opens such a file for writing waits until its last descriptor is closed. */
#ifndef WPLAT_UTIL_LEASE_H
#define WPLAT_UTIL_LEASE_H

#include <fcntl.h>
#include <signal.h>

#include "util/base.h"

/* A writer causes a signal, and this one does nothing. */
#define LEASE_SIGNAL SIGURG

static inline bool lease_take(int fd)
{
	return !fcntl(fd, F_SETSIG, LEASE_SIGNAL) && !fcntl(fd, F_SETLEASE, F_RDLCK);
}

static inline bool lease_was_asked_for(int fd)
{
	return fcntl(fd, F_GETSIG) == LEASE_SIGNAL;
}

static inline bool lease_has_writer(int fd)
{
	return fcntl(fd, F_GETLEASE) == F_UNLCK;
}

#endif
