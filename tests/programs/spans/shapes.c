// SPDX-License-Identifier: GPL-2.0-only
/* Functions of every shape that makes a return hard to find. Each is called ROUNDS times. */
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

#define ROUNDS 20
#define NAP_US 1000
#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif

/* Tests look for these functions among the global symbols, and no other file calls them. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

__attribute__((section(".probes"))) volatile unsigned short shop_order__start_semaphore,
	shop_order__done_semaphore;

static volatile long sink;
static jmp_buf back;
static int queue[2];

long in_library(long value);

KEPT static void nap(void)
{
	usleep(NAP_US);
	sink++;
}

KEPT void only_returns(void)
{
}

KEPT long recurses(int depth)
{
	if (depth)
		sink += recurses(depth - 1);
	return sink;
}

KEPT void jumps_on(void)
{
	sink++;
	nap();
}

KEPT void jumps_out(void)
{
	usleep(NAP_US);
}

KEPT void jumps_to_jumper(void)
{
	sink++;
	jumps_out();
}

KEPT void jumps_by_pointer(void (*next)(void))
{
	next();
}

KEPT void escapes_and_jumps_out(void)
{
	usleep(NAP_US);
}

void (*volatile escaped)(void) = escapes_and_jumps_out;

KEPT long switches(int which, long value)
{
	switch (which) {
	case 0:
		return value * 3;
	case 1:
		return value ^ sink;
	case 2:
		return value + 77;
	case 3:
		return sink--;
	case 4:
		return value << 5;
	default:
		return -value;
	}
}

__attribute__((cold)) KEPT static long rarely(long value)
{
	return sink += value;
}

KEPT long has_cold_part(int rare)
{
	if (rare)
		return rarely(rarely(rare) + 1) * 3;
	return sink;
}

__attribute__((noinline)) static long cloned(long value, long constant)
{
	return sink += value * constant;
}

KEPT void may_longjmp(int does)
{
	if (does)
		longjmp(back, 1);
	sink++;
}

/* The C library has a function of this name too. */
static inline __attribute__((always_inline)) void advance(void)
{
	sink += 5;
}

inline __attribute__((always_inline)) void sometimes_inlined(void)
{
	sink += 7;
}

extern void sometimes_inlined(void);
void (*volatile not_inlined)(void) = sometimes_inlined;

KEPT void holds_inlined(void)
{
	advance();
	sometimes_inlined();
}

KEPT void never_called(void)
{
	sink++;
}

KEPT static long first_choice(void)
{
	return sink++;
}

KEPT static long second_choice(void)
{
	return sink--;
}

__attribute__((used)) static long (*choose(void))(void)
{
	return sink ? first_choice : second_choice;
}

long chosen(void) __attribute__((ifunc("choose")));

#ifdef __x86_64__
#define ASSEMBLY(name, code)                                                                     \
	void name(long);                                                                         \
	asm(".pushsection .text\n.type " #name ", @function\n" #name ":\n" code "\n.size " #name \
	    ", . - " #name "\n.popsection")

ASSEMBLY(loops_at_once, "1: dec %rdi\n jnz 1b\n ret");
ASSEMBLY(starts_with_vector, "vpxor %xmm0, %xmm0, %xmm0\n lock incq sink(%rip)\n ret");
ASSEMBLY(branches_out, "test %rdi, %rdi\n jnz usleep@plt\n ret");
ASSEMBLY(holds_data, "push %rbx\n call nap\n movzbl 1f(%rip), %eax\n pop %rbx\n ret\n1: ret");
ASSEMBLY(is_undecodable, "ret\n .byte 0x06");

void (*volatile in_assembly[])(long) = { branches_out, holds_data, is_undecodable };
#endif

KEPT void accept_job(long job)
{
	sink += write(queue[1], &job, sizeof(job));
}

KEPT void finish_job(int worker, long job)
{
	sink += job;
}

static void *work(void *unused)
{
	for (long job; read(queue[0], &job, sizeof(job)) > 0;)
		finish_job(0, job);
	return NULL;
}

/* The start has two sites, and no site runs unless its semaphore is raised. */
KEPT static void order(long number)
{
	if (shop_order__start_semaphore && number % 2)
		STAP_PROBE2(shop, order__start, number, 1);
	else if (shop_order__start_semaphore)
		STAP_PROBE2(shop, order__start, number, 2);
	nap();
	if (shop_order__done_semaphore)
		STAP_PROBE2(shop, order__done, 0, number);
}

KEPT static void run_round(int round)
{
	only_returns();
	recurses(3);
	jumps_on();
	nap();
	jumps_out();
	jumps_to_jumper();
	jumps_by_pointer(nap);
	escaped();
	sink += switches(round % 6, round) + has_cold_part(round % 2) + cloned(round, 9);
	holds_inlined();
	not_inlined();
	sink += chosen() + in_library(round);
#ifdef __x86_64__
	loops_at_once(5);
	starts_with_vector(0);
	branches_out(round % 2);
#endif
	accept_job(round + 1);
	order(round + 1);
}

int main(void)
{
	pthread_t worker;

	if (pipe(queue) || pthread_create(&worker, NULL, work, NULL))
		return 1;
	for (volatile int round = 0; round < ROUNDS; round++) {
		run_round(round);
		if (!setjmp(back))
			may_longjmp(round % 2 == 0);
	}
	close(queue[1]);
	pthread_join(worker, NULL);
	puts("done");
	return 0;
}
