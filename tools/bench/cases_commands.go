package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/gfxkit/gfxkit/internal/rocm"
)

func doctor(ws *workspace, scale int) (*benchmark, error) {
	root, paths, err := ws.workstation(scale)
	const checkEach = `for path in "${@:2}"; do "$1" check "$path" --gpu gfx1031 || [ $? = 1 ]; done`
	verdicts := answer{`"verdict": "fails"`, len(paths) + 1} // one for each, and one for all
	all := ws.gfxkit("`doctor`", verdicts,
		"doctor", "--json", "--root", root, "--gpu", "gfx1031", "--env", "VIRTUAL_ENV=/venv")
	return &benchmark{
		input:    "an environment and 3 releases",
		subjects: []*command{all.answersNo()},
		peers: []*command{
			shell("`check` of each", answer{"FAILS", len(paths)}, checkEach, argv(paths, ws.program("gfxkit"))...),
		},
	}, err
}

// workstation returns a root directory with Python packages and releases of ROCm, and the path of each.
// All hold librocsparse. Hard links will do, as each is checked apart.
func (ws *workspace) workstation(scale int) (root string, paths []string, err error) {
	const site, sourceFiles = "venv/lib/python3.12/site-packages", 5000
	library, err := ws.sparse()
	sources, sourcesErr := ws.ordinaryFiles(scale * sourceFiles)
	if err := cmp.Or(err, sourcesErr); err != nil {
		return "", nil, err
	}
	layout := fstest.MapFS{rocm.ReleaseVersionFile: {Data: []byte("5.2.3\n")}, "lib": {Mode: os.ModeDir}}
	dirs := []string{site}
	for i := range 3 * scale {
		dirs = append(dirs, fmt.Sprintf("opt/rocm-5.2.%d", i))
	}
	root, err = ws.cached(fmt.Sprintf("workstation-%d", scale), func(root string) error {
		errs := []error{
			os.CopyFS(filepath.Join(root, site), os.DirFS(sources)),
			os.WriteFile(filepath.Join(root, "venv", rocm.VenvMarker), nil, 0o644),
		}
		for _, dir := range dirs {
			dir = filepath.Join(root, dir)
			errs = append(errs, os.CopyFS(dir, layout),
				os.Link(library, filepath.Join(dir, "lib", filepath.Base(library))))
		}
		return errors.Join(errs...)
	})
	for _, dir := range dirs {
		paths = append(paths, filepath.Join(root, dir))
	}
	return root, paths, err
}

// explainQuiet reads the log of a server that worked for long, and then failed.
func explainQuiet(ws *workspace, scale int) (*benchmark, error) {
	return ws.explain("a server's log, 100 MB", "quiet", 100*scale, writeServerLines)
}

// explainDense reads real logs of failures, again and again, so that much of the text matches.
func explainDense(ws *workspace, scale int) (*benchmark, error) {
	logs, _ := filepath.Glob(filepath.Join(ws.reference, "data", "logs", "*.txt"))
	if len(logs) == 0 {
		return nil, errors.New("the reference directory has no logs")
	}
	writeAny := func(out io.Writer, random *rand.Rand) (int, error) {
		text, err := os.ReadFile(logs[random.IntN(len(logs))])
		n, writeErr := out.Write(text)
		return n, cmp.Or(err, writeErr)
	}
	b, err := ws.explain("real error logs, 10 MB", "dense", 10*scale, writeAny)
	b.peers[0].runOnce()
	return b, err
}

// logWriter adds some lines to a log, and returns their size.
type logWriter func(out io.Writer, random *rand.Rand) (int, error)

// writeServerLines names GPUs and ROCm, as such logs do, so that no filter can pass over it by a word or two.
func writeServerLines(out io.Writer, random *rand.Rand) (int, error) {
	const format = `time=2026-05-01T10:00:00.%03[1]dZ level=INFO msg="gpu memory" library=ROCm free=%[2]d
llama_kv_cache:      ROCm0 KV buffer size =  %[1]d.00 MiB
load_tensors: layer %[1]d assigned to device ROCm0, is_swa = 0
slot update_slots: id  0 | task %[2]d | prompt processing progress, n_past = %[1]d, n_tokens = %[1]d
[GIN] 2026/05/01 - 10:00:00 | 200 | %[1]d.%[2]dms |       127.0.0.1 | POST     "/api/chat"
`
	return fmt.Fprintf(out, format, random.IntN(1000), random.Uint32())
}

func (ws *workspace) explain(input, kind string, megabytes int, write logWriter) (*benchmark, error) {
	// GNU grep stops at the first match if its output is /dev/null, and is fastest in the C locale.
	const grep = `LC_ALL=C grep -aEi -f "$1" "$2" | tail -n 1`
	patterns := filepath.Join(ws.work, "patterns")
	patternsErr := os.WriteFile(patterns, []byte(strings.Join(rocm.ErrorPatterns(), "\n")+"\n"), 0o644)
	whole, err := ws.logFile(kind, megabytes, write)
	small, smallErr := ws.logFile(kind, 1, write)
	want := once(`"diagnoses": [` + "\n")
	explain := ws.gfxkit("`explain`", want, "explain", "--json", whole).answersNo()
	return &benchmark{
		input:    input,
		warm:     []string{whole},
		subjects: []*command{explain},
		peers:    []*command{shell("`grep -E`", once(lastLogLine), grep, patterns, whole)},
		floor:    ws.bulk("read it", "whole", 1, whole),
		control:  ws.gfxkit("1 MB", want, "explain", "--json", small).answersNo(),
	}, cmp.Or(err, smallErr, patternsErr)
}

// lastLogLine ends every log, so that a reader which stops early gives the wrong answer.
const lastLogLine = "RuntimeError: HIP error: invalid device function\n"

func (ws *workspace) logFile(kind string, megabytes int, write logWriter) (string, error) {
	return ws.cached(fmt.Sprintf("log-%s-%d.txt", kind, megabytes), func(path string) error {
		return writeFile(path, func(file *os.File) error {
			out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
			for size := 0; size < megabytes*1e6; {
				n, err := write(out, random)
				if err != nil {
					return err
				}
				size += n
			}
			_, _ = out.WriteString("\n" + lastLogLine) // Flush returns its error
			return out.Flush()
		})
	})
}
