package pdsh_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/hostlist"
	"github.com/gfxkit/gfxkit/internal/format/pdsh"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// Package test/fleet has the tests on the output of the real shells.

const rocminfo = "Agent 2\n  Name:  gfx90a\n  Marketing Name:  AMD Instinct MI210\n  Device Type:  GPU\n"

// labelled returns rocminfo with a label before each line.
func labelled(label string) string {
	return label + ": " + strings.ReplaceAll(strings.TrimSuffix(rocminfo, "\n"), "\n", "\n"+label+": ") + "\n"
}

func TestSplit(t *testing.T) {
	const rule = "----------------\n"
	for name, c := range map[string]struct{ text, want string }{
		"interleaved": {"n10: gfx90a\nn9: gfx908\nn10: gfx942\n", `n9 "gfx908\n"; n10 "gfx90a\ngfx942\n"`},
		"no numbers":  {"thor: gfx90a\nodin: gfx908\n", `odin "gfx908\n"; thor "gfx90a\n"`},
		"in a report": {
			"Note: from today\r\n```\r\n$ pdsh -w 'gpu[0-1]' rocm_agent_enumerator\r\n> gpu0: gfx90a\r\n> gpu1: gfx908\r\n```\r\n",
			`gpu0 "gfx90a\n"; gpu1 "gfx908\n"`,
		},
		"in a log":            {"2026-01-05T10:00:00Z n1: gfx90a\n[10:00:01] n2:\u00a0gfx908\n3: n3: gfx942\n", `n1 "gfx90a\n"; n2 "gfx908\n"; n3 "gfx942\n"`},
		"no final line break": {"n01: gfx90an02: gfx908n03: gfx942\nn03: gfx950", `n01 "gfx90a\n"; n02 "gfx908\n"; n03 "gfx942\ngfx950\n"`},
		"wrapped":             {"n1: gfx90a\nn2: gfx\n908\n", `n1 "gfx90a\n"; n2 "gfx\n908\n"`},
		"gathered":            {rule + "gpu[0-1]\n" + rule + "gfx90a\n", `gpu0 "gfx90a\n"; gpu1 "gfx90a\n"`},
		"a warning inside JSON": {
			"n1: {\nn1:   \"schema\": 1,\nn1: Warning: x\nn1:   \"devices\": []\nn1: }\n",
			`n1 "Warning: x\n{\n  \"schema\": 1,\n  \"devices\": []\n}\n"`,
		},
		"clush's counter": {"clush: 1/2\r          \rclush: 2/2\rn1: gfx90a\n", `n1 "gfx90a\n"`},
		"cut short": {
			"n1: gfx90a\npdsh@login: n1: command timeout\nsending signal 15 to n1 [ssh] pid 7\n",
			`n1 pdsh reports: command timeout, after "gfx90a"`,
		},
		"none answered": {"clush: n[1-2] (2): exited with exit code 255\n", "n1 clush reports: exited with exit code 255; n2 clush reports: exited with exit code 255"},
		"interrupted":   {"n1: gfx90a\nKeyboard interrupt (n2 did not complete).\n", `n1 "gfx90a\n"; n2 clush reports: interrupted`},
		"no such host":  {"pdsh@login: gethostbyname(\"n2\") failed\nn1: gfx90a\n", ` pdsh reports: gethostbyname("n2") failed; n1 "gfx90a\n"`},
		"endless range": {"n1: gfx90a\nn[1-999999999]: gfx90a\n", ` "n[1-999999999]" is a list of too many hosts; n1 "gfx90a\n"`},
		"capitals":      {labelled("GPU-A") + "GPU-B: no module\n", fmt.Sprintf(`GPU-A %q; GPU-B "no module\n"`, rocminfo)},
	} {
		hosts, err := pdsh.Split(c.text)
		var got []string
		for _, host := range hosts {
			if host.Err != nil {
				got = append(got, host.Name+" "+host.Err.Error())
			} else {
				got = append(got, fmt.Sprintf("%s %q", host.Name, host.Text))
			}
		}
		if err != nil || strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %s, %v\nwant %s", name, strings.Join(got, "; "), err, c.want)
		}
	}
}

func TestOneMachineIsNoFleet(t *testing.T) {
	for _, text := range []string{
		rocminfo,
		"Name: gfx1100\nName: gfx1036\n",
		"name: gfx1100\narch: gfx1100\n",
		"igpu: gfx1036\ndgpu: gfx1100\n",
		"GPU0: gfx1100\nGPU1: gfx1036\n",
		"gpu0: gfx1100\ngpu1: gfx1036\n",
		"card0: Radeon RX 7900 XTX\ncard1: Radeon 780M\n",
		"GPU[0]: Card series: Instinct MI210\nGPU[1]: Card series: Instinct MI210\n",
		"ROCm0: AMD Radeon RX 7900 XTX (24560 MiB, 24524 MiB free)\nROCm1: AMD Radeon RX 6800 (16368 MiB, 16000 MiB free)\n",
		"OS: Arch Linux\nCPU: AMD Ryzen 7 5700G\nGPU: AMD Radeon RX 6800\nShell: zsh\n",
		"os: arch\ncpu: Ryzen 7 5700G\ngpu: Radeon RX 6800\nshell: zsh\n",
		"amdgpu: Topology: Add dGPU node [0x73bf:0x1002]\nkfd: amdgpu: added device 1002:73bf\n",
		"ggml_vulkan: Found 1 Vulkan devices:\nggml_vulkan: 0 = AMD Radeon RX 6800 (RADV NAVI21) (radv) | uma: 0\nmain: loading\n",
		"[ 1.2] amdgpu: Topology: Add dGPU node [0x73bf:0x1002]\n[ 1.3] eth0: link up\n[ 1.4] nvme0n1: p1 p2\n",
		"12: Name: gfx1100\n13: Marketing Name: Radeon RX 7900 XTX\n",
		labelled("INFO") + "WARNING: slow\n",
		labelled("stdout") + "stderr: none\n",
		labelled("ollama[812]"),
		"----------------\nrocminfo\n----------------\n" + rocminfo,
		"----------------\nEnvironment\n----------------\n" + rocminfo,
		rocminfo + "run1: gfx90a passes\nrun2: gfx90a fails\n",
		"$ pdsh -N -w gpu01 rocminfo\n" + rocminfo,
	} {
		if hosts, err := pdsh.Split(text); len(hosts) > 0 || err != nil {
			t.Errorf("got %+v, %v from\n%s", hosts, err, text)
		}
	}
}

// Each capture is of one machine. So is any run of its lines, such as grep leaves.
func TestCapturesAreNoFleets(t *testing.T) {
	testenv.Slow(t)
	for _, dir := range []string{"pasted", "logs"} {
		testenv.Check(filepath.WalkDir(testenv.Shared(t, "data", dir), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".txt" {
				return err
			}
			lines := strings.SplitAfter(string(testenv.Must(os.ReadFile(path))), "\n")
			for _, size := range []int{1, 2, 4, 12, len(lines)} {
				for start := 0; start+size <= len(lines); start++ {
					text := strings.Join(lines[start:start+size], "")
					if hosts, _ := pdsh.Split(text); len(hosts) > 0 {
						t.Errorf("%s has the host %q in\n%s", path, hosts[0].Name, text)
						return nil
					}
				}
			}
			return nil
		}))
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("n01: gfx90an02: gfx908\npdsh@x: n3: command timeout\n")
	f.Add("----------------\npdsh@x\n----------------\nn1: failed\n---------------\nn[1-2] (2)\n---------------\ngfx90a\n")
	f.Fuzz(func(t *testing.T, text string) {
		hosts, _ := pdsh.Split(text)
		for _, host := range hosts {
			if !hostlist.IsName(host.Name) && (host.Name != "" || host.Err == nil) {
				t.Errorf("got the host %+v", host)
			}
		}
	})
}
