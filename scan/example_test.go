package scan_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"

	"github.com/gfxkit/gfxkit/scan"
	"github.com/gfxkit/gfxkit/target"
)

// A scan for gfx1030 of a library that was built for three processors.
func Example() {
	opts := scan.Options{Targets: []target.Processor{"gfx1030"}, Kernels: true}
	inv, err := scan.Scan(context.Background(), []string{"../testdata/libsample.so"}, opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, problem := range inv.Problems {
		fmt.Println("could not read", problem)
	}
	part := inv.Installs[0].Parts[0]
	fmt.Println(filepath.Base(part.Path), "is", part.Role)
	// Each source file gives one offload bundle, which has one entry for each target.
	for _, entry := range part.Bundles[0].Entries {
		fmt.Println(entry.Target, "kernels were read:", len(entry.Kernels) > 0)
	}
	// Unordered output:
	// libsample.so is required
	// gfx1030 kernels were read: true
	// gfx1100 kernels were read: false
	// gfx90a kernels were read: false
}

func ExampleScan() {
	inv, err := scan.Scan(context.Background(), []string{"../testdata/libsample.so"}, scan.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, part := range inv.Installs[0].Parts {
		fmt.Println(filepath.Base(part.Path), part.Role, part.Targets())
	}
	// Output: libsample.so required [gfx90a gfx1030 gfx1100]
}

func ExampleParseRoleRule() {
	rule, err := scan.ParseRoleRule("librccl*=optional")
	fmt.Println(rule.Pattern, rule.Role, err)
	_, err = scan.ParseRoleRule("librccl*=spare")
	fmt.Println(err)
	// Output:
	// librccl* optional <nil>
	// "spare" is not a role; the roles are required, optional, alternative and ignored
}
