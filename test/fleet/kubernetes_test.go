package fleet_test

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// kubernetes is a control plane on loopback. It has no kubelet, so pods are bound and never run.
type kubernetes struct {
	url, token string
	client     *http.Client
}

func startKubernetes(t *testing.T) *kubernetes {
	testenv.Slow(t)
	dir, ports := t.TempDir(), freePorts(t, 3)
	etcd, peer := fmt.Sprint("http://127.0.0.1:", ports[0]), fmt.Sprint("http://127.0.0.1:", ports[1])
	k := &kubernetes{url: fmt.Sprint("https://127.0.0.1:", ports[2]), token: rand.Text()}
	serve(t, nil, "etcd", "--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--unsafe-no-fsync",
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)

	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	keyFile := hiptest.Write(t, filepath.Join(dir, "key"), pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	tokens := hiptest.Write(t, filepath.Join(dir, "tokens"), []byte(k.token+",test,test,system:masters\n"))
	serve(t, nil, "kube-apiserver", "--etcd-servers", etcd, "--cert-dir", dir, "--token-auth-file", tokens, "--authorization-mode=RBAC",
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", ports[2]), "--endpoint-reconciler-type=none",
		"--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile, "--service-account-issuer", k.url,
		"--service-cluster-ip-range=10.0.0.0/24", "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition")
	certificate, roots := filepath.Join(dir, "apiserver.crt"), x509.NewCertPool()
	k.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	await(t, "the API server", func() bool {
		text, _ := os.ReadFile(certificate)
		if !roots.AppendCertsFromPEM(text) {
			return false
		}
		_, notReady := k.call(http.MethodGet, "/readyz", "")
		_, noNamespace := k.call(http.MethodGet, "/api/v1/namespaces/default", "")
		return notReady == nil && noNamespace == nil
	})

	kubeconfig := hiptest.Write(t, filepath.Join(dir, "kubeconfig"), fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: test,
		clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}], users: [{name: test, user: {token: %q}}],
		contexts: [{name: test, context: {cluster: test, user: test}}]}`, k.url, certificate, k.token))
	serve(t, nil, "kube-scheduler", "--kubeconfig", kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=1000")
	return k
}

func (k *kubernetes) call(method, path, yaml string) ([]byte, error) {
	request, err := http.NewRequest(method, k.url+path, strings.NewReader(yaml))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + k.token}, "Content-Type": {"application/yaml"}}
	response, err := k.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer io.Closer(response.Body).Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s\n%s", method, path, body, yaml)
	}
	return body, err
}

// create refuses unknown fields, and returns the object as JSON.
func (k *kubernetes) create(t *testing.T, path, yaml string) []byte {
	t.Helper()
	body, err := k.call(http.MethodPost, path+"?fieldValidation=Strict", yaml)
	must(t, err)
	return body
}

// labelsOf reads a feature file by the "Local feature source" section of Node Feature Discovery's
// customization guide: up to 64 kB of comments and <namespace>/<name>[=<value>] lines. The API server checks the rest.
func labelsOf(t *testing.T, file string) map[string]string {
	labels := map[string]string{}
	form := regexp.MustCompile(`^(feature\.node\.kubernetes\.io/[^=\s]+)=(\S+)$`)
	for line := range strings.Lines(file) {
		match := form.FindStringSubmatch(strings.TrimSuffix(line, "\n"))
		switch {
		case strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "# +"): // the latter is a directive
		case match == nil || labels[match[1]] != "" || len(file) > 64000:
			t.Fatalf("bad line %q in\n%s", line, file)
		default:
			labels[match[1]] = match[2]
		}
	}
	return labels
}

func TestKubernetes(t *testing.T) {
	fleet, nodes := newCluster(t)
	k := startKubernetes(t)
	t.Run("DaemonSet", func(t *testing.T) { testDaemonSet(t, k, cmp.Or(nodes["composite-six-gpus"], nodes["cdna-rdna"])) })
	t.Run("labels from the machine files", func(t *testing.T) { k.expectPlacement(t, "", nodes, jobs(t, "affinity", fleet, nodes)) })
	t.Run("labels from another source", func(t *testing.T) {
		nodes, all := factJobs(t, "affinity")
		k.expectPlacement(t, "facts-", nodes, all)
	})
}

// expectPlacement adds some nodes, with a prefix to their names, and tests which of them each job is bound to.
func (k *kubernetes) expectPlacement(t *testing.T, prefix string, nodes map[string]string, all []job) {
	for name, path := range nodes {
		labels := labelsOf(t, describe(t, "nfd", path))
		labels["name"] = prefix + name
		text, err := json.Marshal(labels)
		must(t, err)
		k.create(t, "/api/v1/nodes", fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s, labels: %s}, status: {allocatable: {pods: "100"}}}`, prefix+name, text))
	}
	// A pod for each node shows the whole set that a rule admits, and not just the node that the scheduler prefers.
	const pods = "/api/v1/namespaces/default/pods"
	for _, job := range all {
		for _, node := range slices.Sorted(maps.Keys(nodes)) {
			k.create(t, pods, fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: %s.%s}\nspec:\n  containers: [{name: app, image: app}]\n  nodeSelector: {name: %[2]s}\n  %s",
				job.name, prefix+node, strings.ReplaceAll(job.rule, "\n", "\n  ")))
		}
	}
	var bound map[string][]string
	await(t, "a decision on every pod", func() bool {
		var list struct {
			Items []struct {
				Metadata struct{ Name string }
				Spec     struct{ NodeName string }
				Status   struct{ Conditions []struct{ Reason string } }
			}
		}
		body, err := k.call(http.MethodGet, pods, "")
		must(t, err)
		must(t, json.Unmarshal(body, &list))
		bound = map[string][]string{}
		for _, pod := range list.Items {
			name, _, _ := strings.Cut(pod.Metadata.Name, ".")
			if pod.Spec.NodeName != "" {
				bound[name] = append(bound[name], strings.TrimPrefix(pod.Spec.NodeName, prefix))
			} else if len(pod.Status.Conditions) == 0 || pod.Status.Conditions[0].Reason != "Unschedulable" {
				return false
			}
		}
		return true
	})
	for _, job := range all {
		slices.Sort(bound[job.name])
		if !slices.Equal(bound[job.name], job.passes) {
			t.Errorf("%s is bound to %v, want %v\n%s", job.name, bound[job.name], job.passes, job.rule)
		}
	}
}
