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

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

var realSlurm = flag.Bool("slurm", false, "also ask a real slurmctld; needs root, and Debian's slurmctld and slurm-client")

// TestConstraints reads the constraints by Slurm's documented rules, and with -slurm asks Slurm itself.
func TestConstraints(t *testing.T) {
	fleet, nodes := newCluster(t)
	features := map[string][]string{}
	for name, path := range nodes {
		features[name] = strings.Split(strings.TrimSpace(describe(t, "slurm", path)), ",")
	}
	admits := func(node, constraint string) bool {
		has := func(feature string) bool { return slices.Contains(features[node], feature) }
		if strings.Contains(constraint, "|") {
			return slices.ContainsFunc(strings.Split(constraint, "|"), has)
		}
		return !slices.ContainsFunc(strings.Split(constraint, "&"), func(feature string) bool { return !has(feature) })
	}
	if *realSlurm {
		admits = startSlurm(t, features)
	}
	for _, job := range jobs(t, "constraint", fleet, nodes) {
		admitted := slices.DeleteFunc(slices.Sorted(maps.Keys(nodes)), func(node string) bool { return !admits(node, strings.TrimSpace(job.rule)) })
		if !slices.Equal(admitted, job.passes) {
			t.Errorf("%s is admitted to %v, and check passes on %v\n%s", job.name, admitted, job.passes, job.rule)
		}
	}
}

// startSlurm starts a controller without compute nodes, and returns a function that submits a job to one
// node. Slurm queues a job that the node could run, and refuses any other.
func startSlurm(t *testing.T, features map[string][]string) (admits func(node, constraint string) bool) {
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
	return func(node, constraint string) bool {
		out, err := ask("sbatch", "--nodelist", node, "--constraint", constraint, "--wrap", "true")
		if err != nil && !strings.Contains(out, "Requested node configuration is not available") && !strings.Contains(out, "Invalid feature specification") {
			t.Fatalf("sbatch on %s with %s: %v\n%s", node, constraint, err, out)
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
