// Wordcount is the program behind the test profiles. It has a slow spot, the fix for it, labels,
// inlining, recursion, generics, allocations and contention.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"time"
)

var fixed = flag.Bool("fixed", false, "count words with a map")

type entry struct {
	word  string
	count int
}

func slowCount(words []string) []entry {
	var entries []entry
	for _, word := range words {
		found := false
		for i := range entries {
			if entries[i].word == word {
				entries[i].count++
				found = true
				break
			}
		}
		if !found {
			entries = append(entries, entry{word, 1})
		}
	}
	return entries
}

func fastCount(words []string) []entry {
	var entries []entry
	places := map[string]int{}
	for _, word := range words {
		i, found := places[word]
		if !found {
			i = len(entries)
			places[word] = i
			entries = append(entries, entry{word, 0})
		}
		entries[i].count++
	}
	return entries
}

func mix(h uint32, b byte) uint32 {
	return (h ^ uint32(b)) * 16777619
}

func checksum(text string) (h uint32) {
	for round := 0; round < 20; round++ {
		for i := 0; i < len(text); i++ {
			h = mix(h, text[i])
		}
	}
	return h
}

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

//go:noinline
func largest[T int | float64](values []T) (best T) {
	for round := 0; round < 300; round++ {
		for _, v := range values {
			best = max(best, v)
		}
	}
	return best
}

func generate(n int) string {
	var text strings.Builder
	for i := 0; i < n; i++ {
		fmt.Fprintf(&text, "word%d ", i*7919%1500)
	}
	return text.String()
}

var kept [][]entry

func handle(text string) {
	count := slowCount
	if *fixed {
		count = fastCount
	}
	entries := count(strings.Fields(text))
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.word, b.word) })
	kept = append(kept[max(len(kept)-20, 0):], entries)
	sink += int(checksum(text))
}

var sink int

func serve() {
	for i := 0; i < 150; i++ {
		pprof.Do(context.Background(), pprof.Labels("route", "/count"), func(context.Context) {
			handle(generate(6000))
		})
		pprof.Do(context.Background(), pprof.Labels("route", "/stats", "tier", "free"), func(context.Context) {
			sink += fib(28) + largest(make([]int, 5000)) + int(largest(make([]float64, 2000)))
		})
	}
}

func contend(done chan struct{}) {
	var lock sync.Mutex
	var group sync.WaitGroup
	for i := 0; i < 4; i++ {
		group.Add(1)
		go func() {
			for j := 0; j < 20; j++ {
				lock.Lock()
				time.Sleep(time.Millisecond)
				lock.Unlock()
			}
			group.Done()
			<-done
		}()
	}
	group.Wait()
}

func create(name string) *os.File {
	file, err := os.Create(name + ".pb.gz")
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	flag.Parse()
	runtime.MemProfileRate = 64 << 10
	pprof.StartCPUProfile(create(flag.Arg(0)))
	serve()
	pprof.StopCPUProfile()
	if *fixed {
		return
	}
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	contend(make(chan struct{}))
	runtime.GC()
	for _, name := range []string{"heap", "block", "mutex", "goroutine"} {
		pprof.Lookup(name).WriteTo(create(name), 0)
	}
}
