package scan_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"

	"github.com/gfxkit/gfxkit/scan"
)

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
