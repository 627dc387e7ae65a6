// SPDX-License-Identifier: GPL-2.0-only
/* Calls spin() from inlined functions of every kind that a compiler may give no mangled name. */
#include "burn.h"

#define ALWAYS __attribute__((always_inline))

extern "C" KEPT void spin()
{
	BURN(8);
}

namespace
{
struct Reader {
	ALWAYS void run()
	{
		spin();
	}
};

struct Writer {
	ALWAYS inline void run();
};

void Writer::run()
{
	spin();
}

template <typename T> struct Box {
	template <int N> ALWAYS void fill()
	{
		spin();
	}
};
} // namespace

namespace shapes
{
INLINED void area(int)
{
	spin(); /* by int */
}

INLINED void area(double)
{
	spin(); /* by double */
}

struct Circle {
	ALWAYS void draw()
	{
		spin();
	}
};
} // namespace shapes

KEPT void host()
{
	auto first = []() ALWAYS { spin(); };
	auto second = []() ALWAYS { spin(); };

	Reader().run();
	Writer().run();
	Box<char>().fill<3>();
	shapes::area(1);
	shapes::area(1.0);
	shapes::Circle().draw();
	first();
	second();
	STAY();
}

int main()
{
	host();
	STAY();
}
