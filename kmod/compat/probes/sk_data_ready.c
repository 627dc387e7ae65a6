// SPDX-License-Identifier: GPL-2.0-only
#include <trace/events/sock.h>

static inline void probe(void (*callback)(void *, const struct sock *))
{
	check_trace_callback_type_sk_data_ready(callback);
}
