// SPDX-License-Identifier: GPL-2.0-only
/* Functions and variables for made-up samples to point at. Run, it touches each page of a table. */
#define PAGE 4096
#define NR_PAGES 200

struct {
	long hits, misses;
} __attribute__((aligned(64))) stats;
long turnstile __attribute__((aligned(64)));
volatile char table[NR_PAGES][PAGE] __attribute__((aligned(PAGE)));

static __attribute__((used)) void count_hit(void)
{
	stats.hits++;
}

static __attribute__((used)) void count_miss(void)
{
	stats.misses++;
}

static __attribute__((used)) void pass(void)
{
	turnstile++;
}

static __attribute__((used)) void fill(void)
{
	for (int page = 0; page < NR_PAGES; page++)
		table[page][8] = 1;
}

int main(void)
{
	fill();
	return 0;
}
