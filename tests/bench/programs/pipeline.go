// A program that records itself: pipeline trace|dump|goroutine|heap FILE.
package main

import (
	"log"
	"math/rand"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
)

// The stages call each other in an order that path decides, so that the stacks are many.
func descend(path int, leaf func()) {
	switch {
	case path == 0:
		leaf()
	case path%3 == 0:
		parse(path/3, leaf)
	case path%3 == 1:
		check(path/3, leaf)
	default:
		render(path/3, leaf)
	}
}

func parse(path int, leaf func())  { descend(path, leaf) }
func check(path int, leaf func())  { descend(path, leaf) }
func render(path int, leaf func()) { descend(path, leaf) }

// Workers take jobs from a channel, share a lock and now and then write to a pipe.
func serve(requests int) {
	reader, writer, err := os.Pipe()
	must(err)
	go func() {
		for buffer := make([]byte, 64); ; {
			reader.Read(buffer)
		}
	}()
	jobs := make(chan chan int)
	var lock sync.Mutex
	var clients sync.WaitGroup
	for range 16 {
		go func() {
			for reply := range jobs {
				lock.Lock()
				if rand.Intn(8) == 0 {
					writer.Write([]byte("done"))
				}
				lock.Unlock()
				reply <- 1
			}
		}()
	}
	for range 64 {
		clients.Add(1)
		go func() {
			defer clients.Done()
			reply := make(chan int)
			for range requests / 64 {
				descend(rand.Intn(200), func() { jobs <- reply; <-reply })
			}
		}()
	}
	clients.Wait()
}

func park(goroutines, paths int) {
	var started sync.WaitGroup
	never := make(chan int)
	for number := range goroutines {
		started.Add(1)
		go descend(number%paths, func() { started.Done(); <-never })
	}
	started.Wait()
}

var kept [][]byte

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	file, err := os.Create(os.Args[2])
	must(err)
	switch os.Args[1] {
	case "trace":
		must(trace.Start(file))
		serve(500_000)
		trace.Stop()
	case "dump":
		park(20_000, 200)
		must(pprof.Lookup("goroutine").WriteTo(file, 2))
	case "goroutine":
		park(20_000, 20_000)
		must(pprof.Lookup("goroutine").WriteTo(file, 1))
	case "heap":
		runtime.MemProfileRate = 1
		for path := range 20_000 {
			descend(path, func() { kept = append(kept, make([]byte, 16+path%500)) })
		}
		runtime.GC()
		must(pprof.Lookup("heap").WriteTo(file, 1))
	}
	must(file.Close())
}
