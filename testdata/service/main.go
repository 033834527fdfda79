// A service with three faults, which docs/services.md finds with cprof: a heap leak, a goroutine
// leak and, in an instance that is started with -strict, a pattern that is compiled for each order.
//
// It sends itself orders, and prints the address at which it serves /debug/pprof.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand"
	"net"
	"net/http"
	_ "net/http/pprof"
	"regexp"
	"sort"
	"time"
)

var (
	strict = flag.Bool("strict", false, "validate every order")
	rate   = flag.Int("rate", 200, "orders a second")

	receipts = map[int][]byte{}
	cache    [][]byte
)

type order struct {
	ID     int
	Email  string
	Prices []int
}

func price(o *order) {
	for range 1500 {
		o.Prices = append(o.Prices, rand.Intn(1000))
	}
	sort.Ints(o.Prices)
}

func validate(o *order) bool {
	return regexp.MustCompile(`^[\w.]{1,90}@[\w.]{1,90}$`).MatchString(o.Email)
}

func sign(o *order) [32]byte {
	text, _ := json.Marshal(o)
	return sha256.Sum256(text)
}

func remember(o *order) {
	receipts[o.ID] = make([]byte, 2<<10)
}

// The cache is larger than the leak for a long time, but it is emptied now and then.
func fillCache() {
	if len(cache) > 900 {
		cache = nil
	}
	cache = append(cache, make([]byte, 32<<10))
}

func notify(done chan<- int, id int) {
	done <- id
}

func handle(id int) {
	o := &order{ID: id, Email: "buyer@example.com"}
	price(o)
	if *strict && !validate(o) {
		return
	}
	sign(o)
	remember(o)
	fillCache()
	done := make(chan int)
	go notify(done, id)
	if id%50 != 0 {
		<-done
	}
}

func main() {
	flag.Parse()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	go http.Serve(listener, nil)
	id := 0
	for range time.Tick(time.Second / time.Duration(*rate)) {
		id++
		handle(id)
	}
}
