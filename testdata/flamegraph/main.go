// The program behind docs/flamegraph.svg. To remake the picture, in this folder:
//
//	go build -trimpath -o orders main.go && ./orders >cpu.prof
//	cprof -flamegraph -ignore=gcBgMarkWorker -output ../../docs/flamegraph.svg cpu.prof
package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime/pprof"
	"sort"
)

type order struct {
	Customer string
	Cents    int
	Items    []string
}

var address = regexp.MustCompile(`^[a-z0-9.]+@[a-z]+\.(com|org)$`)

func decode(body []byte) (orders []order) {
	if err := json.Unmarshal(body, &orders); err != nil {
		panic(err)
	}
	return orders
}

func validate(orders []order) {
	for _, o := range orders {
		if !address.MatchString(o.Customer) {
			panic(o.Customer)
		}
	}
}

func invoice(orders []order) []byte {
	sort.Slice(orders, func(a, b int) bool { return orders[a].Cents > orders[b].Cents })
	var text bytes.Buffer
	for _, o := range orders {
		fmt.Fprintf(&text, "%-30s %8.2f %d\n", o.Customer, float64(o.Cents)/100, len(o.Items))
	}
	fmt.Fprintf(&text, "%x\n", sha256.Sum256(text.Bytes()))
	return text.Bytes()
}

func archive(text []byte) {
	packer, _ := gzip.NewWriterLevel(io.Discard, 3)
	packer.Write(text)
	packer.Close()
}

func handle(body []byte) {
	orders := decode(body)
	validate(orders)
	archive(invoice(orders))
}

func main() {
	orders := make([]order, 5000)
	for i := range orders {
		orders[i] = order{fmt.Sprintf("customer.%d@example.com", i), i * 7919 % 100003, []string{"tea"}}
	}
	body, _ := json.Marshal(orders)
	pprof.StartCPUProfile(os.Stdout)
	defer pprof.StopCPUProfile()
	for range 400 {
		handle(body)
	}
}
