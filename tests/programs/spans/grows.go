// SPDX-License-Identifier: GPL-2.0-only
// Goroutines whose stacks grow, and that change threads, while a probed function is open.
package main

import (
	"runtime"
	"sync"
	"time"
)

type server struct{}

//go:noinline
func descend(depth int) int {
	var frame [600]int
	frame[depth] = depth
	if depth == 0 {
		time.Sleep(time.Millisecond)
		runtime.GC()
		return 0
	}
	return descend(depth-1) + frame[depth/2]
}

//go:noinline
func (s *server) serve(depth int) int {
	return descend(depth)
}

//go:noinline
func submit(job int, jobs chan int) {
	jobs <- job
}

//go:noinline
func complete(job int, group *sync.WaitGroup) {
	group.Done()
}

func small(job int) int {
	return job*job + runtime.NumCPU()
}

func main() {
	var group sync.WaitGroup
	jobs := make(chan int, 20)
	for job := 1; job <= 20; job++ {
		group.Add(1)
		submit(small(job), jobs)
		go func() {
			new(server).serve(9)
			complete(<-jobs, &group)
		}()
	}
	group.Wait()
	println("done")
}
