package main

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/tools/bench/fatbin"
)

func took(name string, milliseconds ...time.Duration) *command {
	c := &command{name: name, peakKB: 10_000}
	for _, n := range milliseconds {
		c.times = append(c.times, n*time.Millisecond)
	}
	return c
}

func TestRatiosGoByTheMedianAndTheFastestPeer(t *testing.T) {
	subject := took("ours", 90, 10, 9)
	subject.writtenBlocks = 6000
	var out strings.Builder
	table{out: &out}.printRows(&benchmark{
		input: "it", subjects: []*command{subject}, showsWrites: true,
		peers: []*command{took("slow", 900), took("quick", 300)}, floor: took("bare", 4),
	}, 1)
	const want = "| ours | it | 10.0 ms | 10 MB, writes 3 MB | slow: 900 ms<br>quick: 300 ms | 30.0× | bare: 4.00 ms | 2.50× |\n"
	if out.String() != want {
		t.Errorf("got  %swant %s", &out, want)
	}
}

func TestGrowthIsComparedWithATenthOfTheInput(t *testing.T) {
	times := map[int]time.Duration{8: 10, 80: 150}
	b, err := growth("it", 80, 1, func(n int) (*command, error) { return took("ours", times[n]), nil })
	if err != nil || len(b.commands()) != 2 {
		t.Fatalf("got %+v: %v", b, err)
	}
	var out strings.Builder
	table{out: &out}.printRows(b, 1)
	if want := "| a tenth: 10.0 ms | 15.0× |\n"; !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestWithoutPeersNoRatioIsGiven(t *testing.T) {
	b := &benchmark{subjects: []*command{took("ours", 10)}, peers: []*command{took("peer")}, floor: took("bare"), control: took("start", 1)}
	options{noPeers: true}.selectCommands(&workspace{}, b, nil, 1)
	var out strings.Builder
	table{out: &out}.printRows(b, 1)
	if want := "| peer: not run |  | bare: not run<br>start: 1.00 ms |  |\n"; !strings.HasSuffix(out.String(), want) {
		t.Errorf("got  %swant %s", &out, want)
	}
}

func TestASkippedPeerIsNeverShownAsMeasured(t *testing.T) {
	usual := &benchmark{subjects: []*command{took("ours", 1)}, peers: []*command{took("peer", 700)}, floor: took("bare", 1)}
	for from, want := range map[*benchmark]string{
		usual: "| peer: not run; 7.00 s in proportion | 700× |",
		nil:   "| peer: not run |  |",
	} {
		large := &benchmark{subjects: []*command{took("ours", 10)}, peers: []*command{took("peer").runOnce()}, floor: took("bare", 5)}
		large.skipSlow(from, 10, false)
		var out strings.Builder
		table{out: &out}.printRows(large, 10)
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in %s", want, &out)
		}
	}
}

func TestTheBaselineRunsTheSameArguments(t *testing.T) {
	ws := &workspace{work: "work"}
	ours, released := ws.gfxkit("ours", once("text"), "check", "lib.so").answersNo(), took("released", 5)
	released.args = []string{ws.program("gfxkit-release")}
	b := &benchmark{subjects: []*command{ours, released}, floor: took("bare", 1)}
	options{baseline: "old"}.selectCommands(ws, b, nil, 1)
	baseline := ours.baseline
	if !slices.Contains(b.commands(), baseline) || baseline.status != 1 ||
		!slices.Equal(baseline.args, []string{ws.program("gfxkit-baseline"), "check", "lib.so"}) {
		t.Fatalf("the baseline is %+v", baseline)
	}

	ours.times = []time.Duration{30 * time.Millisecond}
	baseline.times, baseline.peakKB = []time.Duration{20 * time.Millisecond}, 10_000
	var out strings.Builder
	table{out: &out, withBaseline: true}.printRows(b, 1)
	if text := out.String(); !strings.Contains(text, "| 20.0 ms, 10 MB | 1.50× |\n") || !strings.HasSuffix(text, "| 5.00× |  |  |\n") {
		t.Errorf("got %s", text)
	}
}

func TestAWrongAnswerIsNotTimed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark runs on Linux")
	}
	testenv.Tool(t, "time")
	for script, want := range map[string]string{
		"echo 777":         "",
		"echo 776":         `holds "777" 0 times`,
		"echo 777 777":     `holds "777" 2 times`,
		"echo 777; exit 2": "the exit status is 2",
	} {
		c := shell("it", once("777"), script)
		err := (&benchmark{subjects: []*command{c}}).measure(t.TempDir(), 0)
		switch {
		case want == "" && (err != nil || len(c.times) < minRounds || c.peakKB == 0):
			t.Errorf("%s: %d runs, %d kB: %v", script, len(c.times), c.peakKB, err)
		case want != "" && (err == nil || !strings.Contains(err.Error(), want) || len(c.times) > 0):
			t.Errorf("%s: %d runs: %v", script, len(c.times), err)
		}
	}
}

func TestEachRunStartsWithoutTheLastOnesOutput(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark runs on Linux")
	}
	testenv.Tool(t, "time")
	leftOver := t.TempDir()
	c := &command{args: []string{"mkdir", leftOver}, creates: leftOver}
	err := (&benchmark{subjects: []*command{c}}).measure(t.TempDir(), 0)
	if _, statErr := os.Stat(leftOver); err != nil || statErr == nil {
		t.Errorf("got %v; the output: %v", err, statErr)
	}
}

func TestTheFloorReadsEveryHeader(t *testing.T) {
	library, err := os.ReadFile(testenv.Repo(t, "testdata", "libsample.so"))
	if err != nil {
		t.Fatal(err)
	}
	if n, err := fatbin.CountHeaders(bytes.NewReader(library)); n != 3 || err != nil {
		t.Errorf("read %d of the 3 that it was built for: %v", n, err)
	}
}

func TestASparseCopyKeepsAllButItsHoles(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "from"), filepath.Join(t.TempDir(), "to")
	if err := os.WriteFile(from, []byte("0123456789"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := sparseCopy(from, to, func(*os.File, int64) ([]fatbin.Range, error) {
		return []fatbin.Range{{Offset: 2, Size: 3}, {Offset: 8, Size: 2}}, nil
	})
	if got, _ := os.ReadFile(to); err != nil || string(got) != "01\x00\x00\x00567\x00\x00" {
		t.Errorf("got %q: %v", got, err)
	}
}

func TestTheGeneratedModuleIsValid(t *testing.T) {
	path, err := (&workspace{cache: t.TempDir()}).spirvModule(1)
	if err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "", "spirv-val", path)
	if n := strings.Count(testenv.Run(t, "", "spirv-dis", path), "MaxWorkgroupSizeINTEL 64 1 1"); n != kernelsPerMB {
		t.Errorf("%d kernels state their maximum", n)
	}
}
