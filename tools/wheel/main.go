// Command wheel packs a build of gfxkit into a Python wheel. scripts/release runs it on each build.
// goreleaser's own wheel builders only run those of a Python project.
//
// The program is the wheel's one script, so installers copy it to the environment's bin directory
// and no Python runs before it. The formats are specified at https://packaging.python.org/specifications/.
//
// Usage:
//
//	wheel [flags] PROGRAM LICENSE-FILE...
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

func main() {
	dir := flag.String("out", "dist", "the `directory` to write to")
	version := flag.String("version", "0.0.0", "gfxkit's `version`")
	date := flag.Int64("date", time.Now().Unix(), "the time of the files, in Unix `seconds`")
	flag.Parse()
	if flag.NArg() < 2 {
		fmt.Fprintln(os.Stderr, "usage: wheel [flags] PROGRAM LICENSE-FILE...")
		os.Exit(2)
	}
	if err := write(*dir, *version, time.Unix(*date, 0), flag.Arg(0), flag.Args()[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "wheel:", err)
		os.Exit(1)
	}
}

func write(dir, version string, date time.Time, program string, licenses []string) (err error) {
	var w wheel
	if w.version, err = pythonVersion(version); err != nil {
		return err
	}
	if w.platforms, err = platformTags(program); err != nil {
		return fmt.Errorf("%s: %w", program, err)
	}
	if w.program, err = readFile(program); err != nil {
		return err
	}
	for _, path := range licenses {
		license, err := readFile(path)
		if err != nil {
			return err
		}
		w.licenses = append(w.licenses, license)
	}
	archive, err := zipFiles(w.files(), date)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, w.fileName()), archive, 0o644)
}

func readFile(path string) (file, error) {
	data, err := os.ReadFile(path)
	return file{name: filepath.Base(path), data: data}, err
}
