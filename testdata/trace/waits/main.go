// Waits in every way that a goroutine can, and records that in an execution trace.
//
// Usage: waits FILE [flight]
package main

import (
	"context"
	"io"
	"log"
	"net"
	"os"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"syscall"
	"time"
)

const pause = 20 * time.Millisecond

var (
	all    sync.WaitGroup
	ledger sync.Mutex
	sink   [][]byte

	// Files for newer releases of Go replace these.
	pull   = func() {}
	record = func(out io.Writer) (stop func()) {
		check(trace.Start(out))
		return trace.Stop
	}
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func leakBefore(never chan int) { <-never }
func leakDuring(never chan int) { never <- 1 }

func checkout(ctx context.Context) {
	defer all.Done()
	ctx, task := trace.NewTask(ctx, "order")
	defer task.End()
	defer trace.StartRegion(ctx, "checkout").End()
	trace.WithRegion(ctx, "lock", ledger.Lock)
	time.Sleep(pause)
	ledger.Unlock()
}

func readSocket(listener net.Listener) {
	defer all.Done()
	conn, err := listener.Accept()
	check(err)
	io.Copy(io.Discard, conn)
}

func writeSocket(address string) {
	defer all.Done()
	conn, err := net.Dial("tcp", address)
	check(err)
	time.Sleep(pause)
	conn.Close()
}

func readPipe(fd int) {
	defer all.Done()
	syscall.Read(fd, make([]byte, 1))
}

func allocate() {
	defer all.Done()
	for i := range 800 {
		sink = append(sink[:i%400], make([]byte, 64<<10))
	}
}

func spin() {
	defer all.Done()
	for end := time.Now().Add(5 * pause); time.Now().Before(end); {
	}
}

func main() {
	out, err := os.Create(os.Args[1])
	check(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	var pipe [2]int
	check(syscall.Pipe(pipe[:]))
	go leakBefore(make(chan int))
	time.Sleep(pause)

	check(pprof.StartCPUProfile(io.Discard))
	stop := record(out)
	all.Add(8)
	go leakDuring(make(chan int))
	for range 3 {
		go checkout(context.Background())
	}
	go readSocket(listener)
	go writeSocket(listener.Addr().String())
	go readPipe(pipe[0])
	go allocate()
	go spin()
	pull()
	time.Sleep(2 * pause)
	syscall.Close(pipe[1])
	all.Wait()
	stop()
	check(out.Close())
}
