// Has one function that is inlined into another.
package main

func square(x int) int { return x * x }

//go:noinline
func sum(n int) (total int) {
	for i := 0; i < n; i++ {
		total += square(i)
	}
	return total
}

func main() { println(sum(10)) }
