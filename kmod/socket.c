// SPDX-License-Identifier: GPL-2.0-only
#include <linux/uaccess.h>
#include <net/af_unix.h>
#include <net/ipv6.h>
#include <net/sock.h>
#include <net/tcp_states.h>

#include "compat/compat.h"
#include "socket.h"

static const char *inet_protocol(const struct sock *sk)
{
	u16 protocol;

	if (get_kernel_nofault(protocol, &sk->sk_protocol))
		return NULL;
	if (protocol == IPPROTO_TCP || protocol == IPPROTO_MPTCP)
		return "tcp";
	return protocol == IPPROTO_UDP ? "udp" : NULL;
}

/* NULL if the address is one of IPv4, as it can be in a socket of either family. */
static const struct in6_addr *ipv6_address(const struct sock_common *common, bool local)
{
#if IS_ENABLED(CONFIG_IPV6)
	const struct in6_addr *address = local ? &common->skc_v6_rcv_saddr : &common->skc_v6_daddr;

	if (common->skc_family == AF_INET6 && !ipv6_addr_v4mapped(address))
		return address;
#endif
	return NULL;
}

static bool name_inet(struct wplat_name *name, const struct sock *sk,
		      const struct sock_common *common, enum wplat_socket_end end)
{
	bool connected = common->skc_dport && common->skc_state != TCP_LISTEN;
	const char *role = !connected || end == WPLAT_SOCKET_LISTENER ? "listen " : "";
	bool local = !connected || end == WPLAT_SOCKET_PEER;
	u16 port = local ? common->skc_num : ntohs(common->skc_dport);
	const struct in6_addr *address = ipv6_address(common, local);
	const char *protocol = inet_protocol(sk);

	if (!protocol || (!connected && end != WPLAT_SOCKET_OWN))
		return false;
	name->text = name->buffer;
	if (address)
		snprintf(name->text, name->size, "%s %s[%pI6c]:%u", protocol, role, address, port);
	else
		snprintf(name->text, name->size, "%s %s%pI4:%u", protocol, role,
			 local ? &common->skc_rcv_saddr : &common->skc_daddr, port);
	return true;
}

const struct sock *wplat_socket_unix_peer(const struct sock *sk)
{
	unsigned short family;
	struct sock *peer;

	if (get_kernel_nofault(family, &sk->sk_family) || family != AF_UNIX ||
	    get_kernel_nofault(peer, &((const struct unix_sock *)sk)->peer))
		return NULL;
	return peer;
}

/* The NULs of an abstract address become "@", as in /proc/net/unix. */
static bool prepend_unix_address(struct wplat_name *name, const struct sock *sk)
{
	struct unix_address *address;
	char path[UNIX_PATH_MAX + 1];
	int length;

	if (!sk || get_kernel_nofault(address, &((const struct unix_sock *)sk)->addr) || !address ||
	    get_kernel_nofault(length, &address->len))
		return false;
	length = min_t(int, length - offsetof(struct sockaddr_un, sun_path), UNIX_PATH_MAX);
	if (length <= 0 || copy_from_kernel_nofault(path, address->name->sun_path, length))
		return false;
	path[length] = '\0';
	if (!path[0])
		for (int i = 0; i < length; i++)
			path[i] = path[i] ?: '@';
	wplat_name_prepend(name, path);
	wplat_name_prepend(name, " ");
	return true;
}

/* A client seldom has an address, so its server's end goes by the address that it called. */
static void name_unix(struct wplat_name *name, const struct sock *sk, bool listening)
{
	if (!prepend_unix_address(name, wplat_socket_unix_peer(sk)))
		prepend_unix_address(name, sk);
	wplat_name_prepend(name, listening ? "unix listen" : "unix");
}

bool wplat_socket_name(struct wplat_name *name, const struct sock *sk, enum wplat_socket_end end)
{
	struct sock_common common;

	if (get_kernel_nofault(common, &sk->__sk_common))
		return false;
	if (common.skc_family == AF_INET || common.skc_family == AF_INET6)
		return name_inet(name, sk, &common, end);
	if (common.skc_family != AF_UNIX)
		return false;
	name_unix(name, sk, common.skc_state == TCP_LISTEN || end == WPLAT_SOCKET_LISTENER);
	return true;
}

/* NULL unless the two point at each other, which rules out one that has been freed. */
static struct socket *socket_of(const struct sock *sk)
{
	struct socket *socket;
	struct sock *back;

	if (get_kernel_nofault(socket, &sk->sk_socket) || !socket ||
	    get_kernel_nofault(back, &socket->sk) || back != sk)
		return NULL;
	return socket;
}

u64 wplat_socket_inode_number(const struct sock *sk)
{
	struct socket *socket = socket_of(sk);
	struct inode *inode = socket ? SOCK_INODE(socket) : NULL;
	typeof(inode->i_ino) number;

	return inode && !get_kernel_nofault(number, &inode->i_ino) ? number : 0;
}

bool wplat_socket_is_waking(const struct sock *sk)
{
	struct socket *socket = socket_of(sk);
	wait_queue_head_t sleepers;

	return socket && !get_kernel_nofault(sleepers, &socket->wq.wait) &&
	       wplat_compat_spin_copy_is_locked(&sleepers.lock);
}
