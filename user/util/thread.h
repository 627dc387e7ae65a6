/* SPDX-License-Identifier: GPL-2.0-only */
/* Threads that leave every signal to the others. */
#ifndef WPLAT_UTIL_THREAD_H
#define WPLAT_UTIL_THREAD_H

#include <pthread.h>

/* Returns as pthread_create() does. @stack_bytes is 0 for the usual size. */
int thread_start_without_signals(pthread_t *thread, size_t stack_bytes, void *(*work)(void *),
				 void *context);

#endif
