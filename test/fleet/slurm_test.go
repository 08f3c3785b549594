package fleet_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

var realSlurm = flag.Bool("slurm", false, "also ask a real slurmctld; needs root, and Debian's slurmctld and slurm-client")

// TestConstraints reads the constraints by Slurm's documented rules, and with -slurm asks Slurm itself.
func TestConstraints(t *testing.T) {
	t.Run("features from the machine files", func(t *testing.T) {
		fleet, nodes := newCluster(t)
		expectAdmission(t, nodes, jobs(t, "constraint", fleet, nodes))
	})
	t.Run("features from another source", func(t *testing.T) {
		nodes, all := factJobs(t, "constraint")
		expectAdmission(t, nodes, all)
	})
}

func expectAdmission(t *testing.T, nodes map[string]string, all []job) {
	features := map[string][]string{}
	for name, path := range nodes {
		features[name] = strings.Split(strings.TrimSpace(describe(t, "slurm", path)), ",")
	}
	admits := func(node, constraint string) bool {
		has := func(feature string) bool { return slices.Contains(features[node], feature) }
		if choices := strings.Split(constraint, "|"); len(choices) > 1 {
			known := slices.Concat(slices.Collect(maps.Values(features))...)
			isInvalid := func(feature string) bool { return !slices.Contains(known, feature) }
			return slices.ContainsFunc(choices, has) && !slices.ContainsFunc(choices, isInvalid)
		}
		return !slices.ContainsFunc(strings.Split(constraint, "&"), func(feature string) bool { return !has(feature) })
	}
	if *realSlurm {
		sbatch := startSlurm(t, features)
		admits = func(node, constraint string) bool { return sbatch("--nodelist", node, "--constraint", constraint) }
	}
	for _, job := range all {
		admitted := slices.DeleteFunc(slices.Sorted(maps.Keys(nodes)), func(node string) bool { return !admits(node, strings.TrimSpace(job.rule)) })
		if !slices.Equal(admitted, job.passes) {
			t.Errorf("%s is admitted to %v, want %v\n%s", job.name, admitted, job.passes, job.rule)
		}
	}
}

// Slurm takes an empty --nodelist for any node, so a list of none has to be one that it refuses.
func TestNodeListInSlurm(t *testing.T) {
	if !*realSlurm {
		t.Skip("needs -slurm")
	}
	dir := t.TempDir()
	features := map[string][]string{}
	for name, gpu := range map[string]string{"gpu08": "gfx90a", "gpu09": "gfx90a", "gpu10": "gfx1100", "gpu11": "gfx908"} {
		writeMachine(t, dir, name, []string{gpu})
		features[name] = []string{""}
	}
	sbatch := startSlurm(t, features)
	list := func(software string) string {
		return strings.TrimSpace(clitest.Run(t, "check", software, "--machine", dir, "--format", "nodelist").Stdout)
	}
	good := "--nodelist=" + list(hiptest.Sample(t))
	if !sbatch(good, "--exclude=gpu11") || sbatch(good, "--exclude=gpu09") {
		t.Errorf("Slurm does not take %s for gpu08, gpu09 and gpu10", good)
	}
	if failed := "--nodelist=" + list("absent.so"); sbatch("-N1", failed) || !sbatch("-N1", "--nodelist=") {
		t.Errorf("Slurm must refuse %s, and is known to take an empty list", failed)
	}
}

// startSlurm starts a controller without compute nodes, and returns a function that submits a job with some
// options. Slurm queues a job that its nodes could run, and refuses any other.
func startSlurm(t *testing.T, features map[string][]string) (sbatch func(options ...string) bool) {
	dir := t.TempDir()
	conf := fmt.Sprintf("ClusterName=test\nSlurmctldHost=%s(127.0.0.1)\nAuthType=auth/none\nCredType=cred/none\nSlurmUser=root\n"+
		"StateSaveLocation=%s\nSlurmctldPidFile=%[2]s/pid\nSlurmdTimeout=0\nProctrackType=proctrack/linuxproc\nMailProg=/bin/true\n", hostName(t), dir)
	for name, list := range features {
		conf += "NodeName=" + name + " NodeAddr=127.0.0.1"
		if list[0] != "" {
			conf += " Features=" + strings.Join(list, ",")
		}
		conf += "\n"
	}
	conf += "PartitionName=all Nodes=ALL Default=YES State=UP\n"
	env := []string{"SLURM_CONF=" + hiptest.Write(t, filepath.Join(dir, "slurm.conf"), []byte(conf))}

	// slurmctld listens on every address, so it gets a network of its own that has only loopback.
	// It resolves no address unless there is a second one.
	controller := serve(t, env, "unshare", "--net", "sh", "-c", "ip link set lo up && ip addr add 127.0.0.2/8 dev lo && : >"+dir+"/apart && exec slurmctld -D")
	await(t, "the controller's network", func() bool { _, err := os.Stat(dir + "/apart"); return err == nil })
	ask := func(args ...string) (string, error) {
		cmd := exec.Command(testenv.Tool(t, "nsenter"), append([]string{"--net", "--target", fmt.Sprint(controller.Process.Pid)}, args...)...)
		cmd.Dir, cmd.Env = dir, slices.Concat(env, []string{"PATH=" + os.Getenv("PATH")})
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	await(t, "slurmctld", func() bool { _, err := ask("sinfo"); return err == nil })
	return func(options ...string) bool {
		out, err := ask(slices.Concat([]string{"sbatch", "--wrap", "true"}, options)...)
		isRefusal := func(text string) bool { return strings.Contains(out, text) }
		refusals := []string{"Requested node configuration is not available", "Invalid feature specification", "Invalid node name specified"}
		if err != nil && !slices.ContainsFunc(refusals, isRefusal) {
			t.Fatalf("sbatch %s: %v\n%s", options, err, out)
		}
		return err == nil
	}
}

func hostName(t *testing.T) string {
	name, err := os.Hostname()
	must(t, err)
	short, _, _ := strings.Cut(name, ".")
	return short
}
