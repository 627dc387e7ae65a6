/* SPDX-License-Identifier: GPL-2.0-only */
/* Sockets, by their peers. A struct sock here may have been freed: it is read without faults. */
#ifndef WPLAT_KMOD_SOCKET_H
#define WPLAT_KMOD_SOCKET_H

#include "name.h"

struct sock;

/* Whose view of a connection to name. */
enum wplat_socket_end {
	WPLAT_SOCKET_OWN,
	WPLAT_SOCKET_PEER,
	WPLAT_SOCKET_LISTENER, /* the one that it is connecting to */
};

/* As WPLAT_OBJECT_SOCKET has it. Returns false for any protocol but TCP, UDP and Unix. */
bool wplat_socket_name(struct wplat_name *name, const struct sock *sk, enum wplat_socket_end end);
/* The other end of a Unix socket, or NULL. */
const struct sock *wplat_socket_unix_peer(const struct sock *sk);
/* 0 if it has none. */
u64 wplat_socket_inode_number(const struct sock *sk);
/* Whether some CPU is going through its sleepers, as one is in the middle of waking them. */
bool wplat_socket_is_waking(const struct sock *sk);

#endif
