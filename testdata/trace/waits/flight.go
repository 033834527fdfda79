//go:build go1.25

package main

import (
	"io"
	"os"
	"runtime/trace"
)

func init() {
	if len(os.Args) < 3 {
		return
	}
	record = func(out io.Writer) (stop func()) {
		recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{})
		check(recorder.Start())
		return func() {
			_, err := recorder.WriteTo(out)
			check(err)
		}
	}
}
