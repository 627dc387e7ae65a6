// SPDX-License-Identifier: GPL-2.0-only
/* Hands the recorder waits of this very process, as an engine would describe them. */
#include <pthread.h>
#include <sys/syscall.h>

#include "capture/base/sideband.h"
#include "capture/recorder/recorder.h"
#include "fixtures.h"

static pthread_cond_t arrival;
static struct {
	char before[40];
	pthread_mutex_t lock;
} cache = { .before = "not in .bss" };

struct bench {
	struct tape tape;
	struct capture_options options;
	struct file_table files;
	struct recorder *recorder;
	byte_vec batch;
	u64 time;
	u64 site;
};

static int set_up(void **state)
{
	struct bench *bench = *state = xnew(struct bench);
	struct sideband sideband = { .files = &bench->files };

	bench->options.target.name = "test";
	bench->options.in_intervals = true;
	file_table_init(&bench->files, true);
	bench->recorder = recorder_create(tape_init(&bench->tape), &bench->options, NULL);
	sideband_scan(&sideband, getpid(), &bench->batch);
	sideband_deinit(&sideband);
	return 0;
}

static int tear_down(void **state)
{
	struct bench *bench = *state;

	recorder_destroy(bench->recorder);
	file_table_deinit(&bench->files);
	tape_deinit(&bench->tape);
	vec_deinit(&bench->batch);
	free(bench);
	return 0;
}

/* With a @caller, the wait has a stack of that one function. */
static void add_wait(struct bench *bench, u32 pid, struct wplat_call call, const char *name,
		     void *caller)
{
	size_t frames = caller ? 2 * sizeof(u64) : 0;
	struct wplat_record_wait *wait =
		batch_add(&bench->batch, WPLAT_RECORD_WAIT, ++bench->time,
			  sizeof(*wait) + sizeof(struct wplat_stamp) + frames + sizeof(call) +
				  strlen(name) + 1);
	struct wplat_stamp *stamp = (void *)(wait + 1);

	wait->ready = wait->resumed = bench->time;
	wait->sample = (struct wplat_record_sample){ .header.flags = WPLAT_SAMPLE_CALL,
						     .header.time = bench->site,
						     .pid = pid,
						     .tid = pid,
						     .nr_stamps = 1,
						     .nr_kernel = !!caller,
						     .nr_user = !!caller };
	stamp->account = 1;
	memcpy(mempcpy(mempcpy(stamp + 1, (u64[]){ 0, (u64)caller }, frames), &call, sizeof(call)),
	       name, strlen(name));
}

static void add_futex_wait(struct bench *bench, u32 pid, void *word, u16 flags, void *caller)
{
	add_wait(bench, pid, (struct wplat_call){ SYS_futex, WPLAT_OBJECT_FUTEX, flags, (u64)word },
		 "", caller);
}

static const struct recording *finish(struct bench *bench)
{
	struct wplat_record_scope *scope = batch_add(&bench->batch, WPLAT_RECORD_SCOPE, bench->time,
						     sizeof(*scope) + sizeof(u64));

	scope->header.flags = WPLAT_TOTALS_FIRST;
	scope->nr_levels = 1;
	*(u64 *)(scope + 1) = bench->time;
	batch_add(&bench->batch, WPLAT_RECORD_CHECKPOINT, bench->time,
		  sizeof(struct wplat_record_checkpoint));
	assert_no_error(recorder_take(bench->recorder, &bench->batch));
	return tape_open(&bench->tape);
}

/* Returns the object's id. */
static u32 assert_wait(const struct recording *rec, size_t index, u32 kind, const char *name)
{
	const struct wait_object *object;

	assert_true(index < rec->waits.count);
	object = &rec->wait_objects.at[rec->waits.at[index].object];
	assert_string_equal(recording_string(rec, object->name), name);
	assert_int_equal(object->kind, kind);
	assert_int_equal(rec->waits.at[index].resumed, index + 1);
	return rec->waits.at[index].object;
}

static void one_thing_has_one_id(void **state)
{
	struct wplat_call file = { WPLAT_SYSCALL_FAULT, WPLAT_OBJECT_FILE, 0, 7 };
	struct wplat_call pipe = { SYS_write, WPLAT_OBJECT_PIPE, WPLAT_CALL_WRITES, 7 };
	const struct recording *rec;

	add_wait(*state, 1, file, "/data", NULL);
	add_wait(*state, 2, file, "/data", NULL);
	file.id++;
	add_wait(*state, 1, file, "/data", NULL);
	add_wait(*state, 1, pipe, "", NULL);
	add_wait(*state, 1, (struct wplat_call){ SYS_wait4, WPLAT_OBJECT_CHILD, 0, 9 }, "", NULL);
	add_wait(*state, 1, (struct wplat_call){ .syscall = WPLAT_SYSCALL_NONE }, "", NULL);
	rec = finish(*state);
	assert_int_equal(assert_wait(rec, 0, OBJECT_FILE, "/data"),
			 assert_wait(rec, 1, OBJECT_FILE, "/data"));
	assert_int_not_equal(assert_wait(rec, 2, OBJECT_FILE, "/data"), rec->waits.at[0].object);
	assert_wait(rec, 3, OBJECT_PIPE, "pipe:[7]");
	assert_wait(rec, 4, OBJECT_CHILD, "pid 9");
	assert_string_equal(recording_string(rec, rec->waits.at[0].syscall), "[fault]");
	assert_string_equal(recording_string(rec, rec->waits.at[3].syscall), "write");
	assert_int_equal(rec->waits.at[3].flags, WAIT_TO_WRITE);
	assert_int_equal(rec->waits.at[5].syscall | rec->waits.at[5].object, 0);
}

static void a_lock_takes_the_kind_that_a_later_stack_shows(void **state)
{
	const struct recording *rec;

	add_futex_wait(*state, getpid(), &arrival.__data.__g_signals[0], 0, NULL);
	add_futex_wait(*state, getpid(), &cache.lock, 0, NULL);
	add_futex_wait(*state, getpid(), &arrival.__data.__g_signals[1], 0, pthread_cond_wait);
	add_futex_wait(*state, getpid(), &cache.lock, 0, pthread_mutex_lock);
	add_futex_wait(*state, getpid(), (void *)0x1000, 0, NULL);
	rec = finish(*state);
	assert_int_equal(assert_wait(rec, 0, OBJECT_CONDITION, "arrival"),
			 assert_wait(rec, 2, OBJECT_CONDITION, "arrival"));
	assert_int_equal(assert_wait(rec, 1, OBJECT_MUTEX, "cache+0x28"),
			 assert_wait(rec, 3, OBJECT_MUTEX, "cache+0x28"));
	assert_wait(rec, 4, OBJECT_FUTEX, "0x1000");
}

static void a_futex_is_known_by_the_memory_that_holds_it(void **state)
{
	auto_close int fd = memfd_create("shared", 0);
	char *one = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0);
	char *other = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0);
	const struct wait *waits;

	add_futex_wait(*state, getpid(), one, WPLAT_CALL_SHARED, NULL);
	add_futex_wait(*state, getpid(), other, WPLAT_CALL_SHARED, NULL);
	add_futex_wait(*state, getpid(), other + 4, WPLAT_CALL_SHARED, NULL);
	add_futex_wait(*state, 1, (void *)0x1000, 0, NULL);
	add_futex_wait(*state, 2, (void *)0x1000, 0, NULL);
	waits = finish(*state)->waits.at;
	assert_int_equal(waits[0].object, waits[1].object);
	assert_int_not_equal(waits[1].object, waits[2].object);
	assert_int_not_equal(waits[3].object, waits[4].object);
}

static void a_wait_with_no_stack_has_the_latest_of_its_site(void **state)
{
	struct bench *bench = *state;
	const struct wait *waits;

	bench->site = 5;
	add_futex_wait(bench, getpid(), &cache.lock, 0, NULL);
	add_futex_wait(bench, getpid(), &cache.lock, 0, pthread_mutex_lock);
	add_futex_wait(bench, getpid(), &cache.lock, 0, NULL);
	bench->site = 6;
	add_futex_wait(bench, getpid(), &cache.lock, 0, NULL);
	waits = finish(bench)->waits.at;
	assert_int_not_equal(waits[1].stack, 0);
	assert_int_equal(waits[2].stack, waits[1].stack);
	assert_int_equal(waits[0].stack | waits[3].stack, 0);
}

static void the_next_file_defines_its_own_objects(void **state)
{
	struct bench *bench = *state;
	struct tape first = bench->tape;
	struct record_rotate *rotate;
	const struct recording *rec;

	bench->site = 5;
	add_futex_wait(bench, getpid(), &cache.lock, 0, pthread_mutex_lock);
	rotate = batch_add(&bench->batch, RECORD_ROTATE, 0, sizeof(*rotate));
	rotate->writer = tape_init(&bench->tape);
	bench->time = 0;
	add_futex_wait(bench, getpid(), &cache.lock, 0, NULL);
	rec = finish(bench);
	assert_wait(rec, 0, OBJECT_MUTEX, "cache+0x28");
	assert_string_equal(recording_string(rec, rec->waits.at[0].syscall), "futex");
	assert_int_equal(rec->waits.at[0].stack, 0);
	tape_deinit(&first);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
		TEST(one_thing_has_one_id),
		TEST(a_lock_takes_the_kind_that_a_later_stack_shows),
		TEST(a_futex_is_known_by_the_memory_that_holds_it),
		TEST(a_wait_with_no_stack_has_the_latest_of_its_site),
		TEST(the_next_file_defines_its_own_objects),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
