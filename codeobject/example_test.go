package codeobject_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/gfxkit/gfxkit/codeobject"
)

func ExampleReadHeader() {
	code, err := os.ReadFile("../testdata/sample.hsaco")
	if err != nil {
		log.Fatal(err)
	}
	header, err := codeobject.ReadHeader(bytes.NewReader(code), int64(len(code)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(header.Target, "code object version", header.Version)
	// Output: gfx90a:xnack- code object version 6
}
