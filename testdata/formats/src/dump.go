// Writes each of the runtime's profiles both as text and as protobuf, then panics.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

type worker struct{ jobs chan int }

func (w *worker) wait() { <-w.jobs }

//go:noinline
func (w *worker) run() { w.wait() }

var kept [][]byte

//go:noinline
func keep() {
	for range 40 {
		kept = append(kept, make([]byte, 1<<20))
	}
}

//go:noinline
func contend() {
	var lock sync.Mutex
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			lock.Lock()
			time.Sleep(5 * time.Millisecond)
			lock.Unlock()
		})
	}
	group.Wait()
}

func save(profile, name string, debug int) {
	file, err := os.Create(name)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	pprof.Lookup(profile).WriteTo(file, debug)
}

func main() {
	runtime.SetMutexProfileFraction(2)
	runtime.SetBlockProfileRate(1)
	w := &worker{make(chan int)}
	pprof.Do(context.Background(), pprof.Labels("team", "caf\u00e9 \"a\"\t"), func(context.Context) {
		for range 3 {
			go w.run()
		}
	})
	go time.Sleep(time.Hour)
	keep()
	contend()
	runtime.GC()
	for _, profile := range []string{"goroutine", "heap", "mutex"} {
		save(profile, "go-"+profile+".txt", 1)
		save(profile, "go-"+profile+".pb.gz", 0)
	}
	save("goroutine", "go-dump.txt", 2)
	panic("the end")
}
