// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>

#include "util/thread.h"

int thread_start_without_signals(pthread_t *thread, size_t stack_bytes, void *(*work)(void *),
				 void *context)
{
	pthread_attr_t attributes;
	sigset_t all;
	int failure;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	if (stack_bytes)
		pthread_attr_setstacksize(&attributes, stack_bytes);
	pthread_attr_setsigmask_np(&attributes, &all);
	failure = pthread_create(thread, &attributes, work, context);
	pthread_attr_destroy(&attributes);
	return failure;
}
