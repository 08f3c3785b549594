package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxkit/gfxkit/internal/output/atomicfile"
	"github.com/gfxkit/gfxkit/internal/output/html"
)

// htmlFlag is the file that --html names, or "".
type htmlFlag string

func (f *htmlFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(f), "html", "", "also write the report to `FILE`, as one page that works offline")
	_ = cmd.MarkFlagFilename("html", "html") // fails only for a flag that does not exist
}

// check refuses, before a long scan, a page that has nowhere to go or would replace an
// input. "--html libfoo.so libbar.so" is an easy slip.
func (f htmlFlag) check(inputs []string) error {
	path := string(f)
	if path == "" {
		return nil
	}
	if path[0] == '-' {
		return fmt.Errorf("--html needs the name of a file, not %s", path)
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	old, err := os.Stat(path)
	if err != nil || !old.Mode().IsRegular() {
		return nil // any other fault shows when the page is written
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, old) {
			return fmt.Errorf("--html %s would replace a file that is being read", path)
		}
	}
	if old.Size() > 0 && !isWebPage(path) {
		return fmt.Errorf("--html %s would replace a file that is not a web page", path)
	}
	return nil
}

func isWebPage(path string) bool {
	if strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".htm") {
		return true
	}
	return bytes.HasPrefix(bytes.TrimSpace(readStart(path)), []byte("<"))
}

// readStart returns the first bytes of a regular file, or none if it cannot be read.
func readStart(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // it was only read
	start := make([]byte, 512)
	n, _ := io.ReadFull(file, start)
	return start[:n]
}

// writePage writes the page if --html asks for one.
func (a *app) writePage(ctx context.Context, f htmlFlag, build func() *html.Page) error {
	if f == "" {
		return nil
	}
	defer a.busy("writing " + string(f))()
	return atomicfile.Write(ctx, string(f), build().Write)
}
