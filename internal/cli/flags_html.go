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
	cmd.Flags().StringVar((*string)(f), "html", "", "also write the report to `FILE`, as a self-contained HTML page")
	_ = cmd.MarkFlagFilename("html", "html") // fails only for a flag that does not exist
}

func (f htmlFlag) isSet() bool { return f != "" }

// validate refuses, before a long scan, a page that has nowhere to go or would replace an
// input. "--html libfoo.so libbar.so" is an easy mistake.
func (f htmlFlag) validate(inputs []string) error {
	path := string(f)
	if path == "" {
		return nil
	}
	if path[0] == '-' {
		return fmt.Errorf("--html needs the name of a file, not %s", path)
	}
	dir := filepath.Dir(path)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no directory %s", path, dir)
	}
	old, err := os.Stat(path)
	if err != nil || !old.Mode().IsRegular() {
		return nil // any other error shows when the page is written
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, old) {
			return fmt.Errorf("--html %s would overwrite an input file", path)
		}
	}
	if old.Size() > 0 && !isWebPage(path) {
		return fmt.Errorf("--html %s would overwrite a file that is not HTML", path)
	}
	return nil
}

func isWebPage(path string) bool {
	if strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".htm") {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // it was only read
	const sniffBytes = 512
	start, _ := io.ReadAll(io.LimitReader(file, sniffBytes))
	return bytes.HasPrefix(bytes.TrimSpace(start), []byte("<"))
}

// writePage writes the page if --html asks for one.
func (a *app) writePage(ctx context.Context, f htmlFlag, build func() *html.Page) error {
	if !f.isSet() {
		return nil
	}
	done := a.monitor().StartTask("writing " + string(f))
	defer done()
	return atomicfile.Write(ctx, string(f), build().Write)
}
