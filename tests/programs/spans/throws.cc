// SPDX-License-Identifier: GPL-2.0-only
// Overloads, templates and exceptions. It prints how many of those it caught.
#include <cstdio>

#define KEPT __attribute__((noipa))

static volatile long sink;

namespace shop
{
struct Till {
	KEPT void ring(int amount)
	{
		sink += amount;
	}

	KEPT void ring(const char *item, long amount)
	{
		sink -= amount;
	}

	KEPT void refuse(int round) const
	{
		if (round % 2 == 0)
			throw round;
	}

	KEPT int recover(int round)
	{
		try {
			refuse(round);
		} catch (int) {
			return 1;
		}
		return 0;
	}
};

template <typename Coin> KEPT void weigh(Coin coin)
{
	sink += coin;
}
} // namespace shop

int main()
{
	shop::Till till;
	int caught = 0;

	for (int round = 0; round < 20; round++) {
		till.ring(round);
		till.ring("tea", round);
		till.ring("jam", round);
		shop::weigh<char>(round);
		caught += till.recover(round);
	}
	printf("caught %d\n", caught);
}
