// Command releasefiles writes what a release ships beside the program: the manual page, the
// shell completions and the licences of the code that is linked in. scripts/release runs it.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gfxkit/gfxkit/internal/cli"
)

func main() {
	dir := flag.String("out", "build", "the `directory` to write to")
	version := flag.String("version", "(devel)", "the `version` in the manual page")
	date := flag.Int64("date", time.Now().Unix(), "the date of the manual page, in Unix `seconds`")
	flag.Parse()
	if err := writeAll(*dir, *version, time.Unix(*date, 0)); err != nil {
		fmt.Fprintln(os.Stderr, "releasefiles:", err)
		os.Exit(1)
	}
}

func writeAll(dir, version string, date time.Time) error {
	root := cli.Definition()
	page := manual(root, version, date)
	for name, write := range map[string]func(io.Writer) error{
		"gfxkit.1": func(w io.Writer) error { return writeText(w, page) },
		"gfxkit.1.gz": func(w io.Writer) error {
			compressed := gzip.NewWriter(w)
			return errors.Join(writeText(compressed, page), compressed.Close())
		},
		"completions/gfxkit.bash": func(w io.Writer) error { return root.GenBashCompletionV2(w, true) },
		"completions/gfxkit.fish": func(w io.Writer) error { return root.GenFishCompletion(w, true) },
		"completions/gfxkit.ps1":  root.GenPowerShellCompletionWithDesc,
		"completions/_gfxkit":     root.GenZshCompletion,
		"THIRD-PARTY-NOTICES.txt": writeNotices,
	} {
		var content bytes.Buffer
		if err := write(&content); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func writeText(w io.Writer, text string) error {
	_, err := io.WriteString(w, text)
	return err
}
