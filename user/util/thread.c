// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>

#include "util/thread.h"

int thread_start_without_signals(pthread_t *thread, size_t stack_bytes, void *(*work)(void *),
				 void *context)
{
	pthread_attr_t attributes;
	sigset_t all, before;
	int failure;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	if (stack_bytes)
		pthread_attr_setstacksize(&attributes, stack_bytes);
	/* A new thread takes its mask from the one that starts it. */
	pthread_sigmask(SIG_SETMASK, &all, &before);
	failure = pthread_create(thread, &attributes, work, context);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	return failure;
}
