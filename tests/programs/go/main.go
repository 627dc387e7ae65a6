// SPDX-License-Identifier: GPL-2.0-only

// Spins under two inlined functions, and first prints the stack there as the runtime sees it.
// Then it collects garbage.
package main

import "runtime"

type counter struct{ sum uint64 }

var total counter

//go:noinline
func spin(turns uint64) {
	if turns == 0 {
		printStack()
	}
	for i := uint64(0); i < turns; i++ {
		total.sum += i * total.sum
	}
}

func printStack() {
	addresses := make([]uintptr, 32)
	frames := runtime.CallersFrames(addresses[:runtime.Callers(3, addresses)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		println(frame.Function, frame.File, frame.Line)
	}
}

func (c *counter) inner(turns uint64) {
	spin(turns)
}

func outer(turns uint64) {
	total.inner(turns)
}

//go:noinline
func host(turns uint64) {
	outer(turns)
}

type node struct{ next *node }

var list *node

// The collector does its marking on the threads' own stacks.
func collect() {
	for i := 0; i < 300000; i++ {
		list = &node{list}
	}
	for i := 0; i < 8; i++ {
		runtime.GC()
	}
}

func main() {
	for _, turns := range []uint64{0, 40000000} {
		host(turns)
	}
	collect()
}
