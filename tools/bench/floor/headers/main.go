// Command headers does the minimum work of listing a library: it reads each bundle's table
// and each code object's header, and prints a count. It links as little as it can.
package main

import (
	"os"
	"strconv"

	"github.com/gfxkit/gfxkit/tools/bench/fatbin"
)

func main() {
	total := 0
	for _, path := range os.Args[1:] {
		library, err := os.Open(path)
		exitOn(err)
		count, err := fatbin.CountHeaders(library)
		exitOn(err)
		total += count
	}
	_, err := os.Stdout.WriteString("read " + strconv.Itoa(total) + "\n")
	exitOn(err)
}

func exitOn(err error) {
	if err != nil {
		println("headers:", err.Error())
		os.Exit(1)
	}
}
