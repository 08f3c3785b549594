package fleet_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

type container struct {
	Command         []string
	SecurityContext struct {
		Privileged, ReadOnlyRootFilesystem, RunAsNonRoot bool
		Capabilities                                     struct{ Add, Drop []string }
	}
	VolumeMounts []struct {
		Name     string
		ReadOnly bool
	}
}

// testDaemonSet reads the pod back from the API server, and runs its commands on a saved machine.
func testDaemonSet(t *testing.T, k *kubernetes, machine string) {
	var set struct {
		Spec struct {
			Template struct {
				Spec struct {
					SecurityContext            struct{ RunAsUser, RunAsGroup int }
					InitContainers, Containers []container
				}
			}
		}
	}
	manifest := hiptest.ReadFile(t, testenv.Repo(t, "deploy", "daemonset.yaml"))
	must(t, json.Unmarshal(k.create(t, "/apis/apps/v1/namespaces/default/daemonsets", string(manifest)), &set))
	spec := set.Spec.Template.Spec
	first, main := spec.InitContainers[0], spec.Containers[0]
	if got := fmt.Sprint(first.SecurityContext, first.VolumeMounts, main.SecurityContext, main.VolumeMounts); got !=
		"{false true false {[] [ALL]}} [{features false}] {false true true {[] [ALL]}} [{sys true} {features false}]" {
		t.Errorf("the pod has more rights than it needs: %+v", spec)
	}

	// The commands get relative paths, as the pod's user may not pass through the directories above.
	dir := t.TempDir()
	features := filepath.Join(dir, "features.d")
	must(t, os.Mkdir(features, 0o755))
	file := filepath.Join(features, "gfxkit")
	hiptest.Write(t, filepath.Join(dir, "machine.json"), []byte(clitest.Run(t, "detect", "--json", "--machine", machine).Stdout))
	// The fake sleep breaks gfxkit, so that the second round fails and must end the pod.
	for name, program := range map[string][]byte{
		"static": hiptest.ReadFile(t, clitest.Binary(t, "-tags", "static")),
		"gfxkit": []byte("#!/bin/sh\n[ ! -e broken ] && exec ../static \"$@\" --machine ../machine.json\n"),
		"sleep":  []byte("#!/bin/sh\n: >broken\n"),
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), program, 0o755))
	}
	// Only root can take the pod's users and give up the capabilities.
	run := func(user int, command []string) (int, []byte) {
		if os.Geteuid() == 0 {
			command = slices.Concat([]string{testenv.Tool(t, "setpriv"), fmt.Sprint("--reuid=", user), fmt.Sprint("--regid=", spec.SecurityContext.RunAsGroup),
				"--clear-groups", "--bounding-set=-all", "--inh-caps=-all", "--no-new-privs"}, command)
		}
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Dir, cmd.Env = features, []string{"PATH=..:" + os.Getenv("PATH"), "FEATURE_FILE=gfxkit"}
		out, _ := cmd.CombinedOutput() // the caller checks the exit status
		return cmd.ProcessState.ExitCode(), out
	}
	if os.Geteuid() == 0 {
		if status, out := run(0, first.Command); status != 0 {
			t.Errorf("the init container ended with %d: %s", status, out)
		}
		hiptest.Write(t, filepath.Join(features, "other"), nil)
		if status, _ := run(spec.SecurityContext.RunAsUser, []string{"rm", "-f", "other"}); status == 0 {
			t.Error("the pod can remove another program's feature file")
		}
	}
	if status, out := run(spec.SecurityContext.RunAsUser, main.Command); status != 1 {
		t.Errorf("the pod ended with %d: %s", status, out)
	}
	if got, want := string(hiptest.ReadFile(t, file)), describe(t, "nfd", machine); got != want {
		t.Errorf("the pod wrote %q, want %q", got, want)
	}
}
