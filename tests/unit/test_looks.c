// SPDX-License-Identifier: GPL-2.0-only
/* Looks at a child that waits for a mutex, while the mutex's owner comes and goes. */
#include "fixtures.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/sleepers/looks.h"

struct scene {
	pthread_mutex_t *mutex;
	u32 child;
	struct capture_options options;
	struct looks looks;
	u32 holder; /* as the records have it */
};

static void take_records(byte_vec *records, void *context)
{
	struct scene *scene = context;

	batch_for_each(record, records)
		scene->holder = ((const struct record_sleeper *)record)->holder.tid;
	records->count = 0;
}

static u32 holder_after_look(struct scene *scene, pid_t owner, bool final)
{
	member_vec members = {};

	scene->mutex->__data.__owner = owner;
	members_list(&members, &scene->options.target, &scene->options.target.pids);
	looks_take(&scene->looks, &members, final, take_records, scene);
	vec_deinit(&members);
	return scene->holder;
}

static int scene_create(void **state)
{
	struct scene *scene = xnew(struct scene);
	pthread_mutexattr_t shared;

	scene->mutex = mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_mutexattr_init(&shared);
	pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(scene->mutex, &shared);
	pthread_mutex_lock(scene->mutex);
	scene->child = fork();
	if (!scene->child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(pthread_mutex_lock(scene->mutex));
	}
	*vec_push(&scene->options.target.pids) = scene->child;
	scene->looks.options = &scene->options;
	for (int tries = 0; tries < 1000 && !holder_after_look(scene, getpid(), false); tries++)
		usleep(10000);
	*state = scene;
	assert_int_equal(scene->holder, getpid());
	return 0;
}

static int scene_destroy(void **state)
{
	struct scene *scene = *state;

	kill((pid_t)scene->child, SIGKILL);
	waitpid((pid_t)scene->child, NULL, 0);
	looks_deinit(&scene->looks);
	vec_deinit(&scene->options.target.pids);
	munmap(scene->mutex, sizeof(pthread_mutex_t));
	free(scene);
	return 0;
}

/* One look can fall between an unlock, or the holder's exit, and the wake-up that follows. */
static void a_holder_is_dropped_only_when_two_looks_in_a_row_find_none(void **state)
{
	assert_int_equal(holder_after_look(*state, 0, false), getpid());
	assert_int_equal(holder_after_look(*state, getpid(), false), getpid());
	assert_int_equal(holder_after_look(*state, 0, false), getpid());
	assert_int_equal(holder_after_look(*state, 0, false), 0);
	assert_int_equal(holder_after_look(*state, getpid(), false), getpid());
}

static void the_final_look_drops_no_holder(void **state)
{
	holder_after_look(*state, 0, false);
	assert_int_equal(holder_after_look(*state, 0, true), getpid());
}

#define scene_test(test) cmocka_unit_test_setup_teardown(test, scene_create, scene_destroy)

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene_test(a_holder_is_dropped_only_when_two_looks_in_a_row_find_none),
		scene_test(the_final_look_drops_no_holder),
	};

	return cmocka_run_group_tests_name("looks", tests, NULL, NULL);
}
