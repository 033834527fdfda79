//go:build go1.23

package main

import (
	"iter"
	"time"
)

func init() {
	pull = func() {
		next, stop := iter.Pull(count)
		defer stop()
		next()
		next()
	}
}

func count(yield func(int) bool) {
	for n := 0; yield(n); n++ {
		time.Sleep(pause)
	}
}
