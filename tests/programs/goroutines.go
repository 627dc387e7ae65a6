// SPDX-License-Identifier: GPL-2.0-only

// Four goroutines, of which two compute, one does so under 500 frames and one reads the clock.
package main

import (
	"sync"
	"time"
)

//go:noinline
func spin(ms time.Duration, turns int) (sum int) {
	for end := time.Now().Add(ms * time.Millisecond); time.Now().Before(end); {
		for i := 0; i < turns; i++ {
			sum += i
		}
	}
	return sum
}

//go:noinline
func descend(levels int) int {
	if levels == 1 {
		return spin(100, 100000)
	}
	return descend(levels-1) + 1
}

func main() {
	var group sync.WaitGroup
	for _, work := range []func(){
		func() { spin(600, 100000) },
		func() { spin(600, 100000) },
		func() { descend(500) },
		func() { spin(600, 0) },
	} {
		group.Add(1)
		go func(work func()) {
			work()
			group.Done()
		}(work)
	}
	group.Wait()
}
