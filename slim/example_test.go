package slim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/slim"
)

// The zero Options give a dry run.
func ExampleRun() {
	machine, err := device.ForGPU("RX 6700 XT")
	if err != nil {
		log.Fatal(err)
	}
	report, err := slim.Run(context.Background(), "../testdata/libsample.so", []device.Machine{machine}, slim.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, kept := range report.Kept {
		fmt.Println("keep", kept.Target, "for", kept.GPU, "because of:", kept.Reason)
	}
	fmt.Println(report.Files[0].Action, report.BytesAfter < report.BytesBefore)
	// Output:
	// keep gfx1030 for gfx1031 because of: override
	// rewrite true
}
