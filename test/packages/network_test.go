package packages_test

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pack "github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const (
	password = "open-sesame"
	// htpasswd holds the password's bcrypt hash.
	htpasswd = "me:$2b$04$qP.l24QCzFI4ScQj/YUORecy2gXzG2l8zi0gno6WQ2Dk8kmP/ofUy\n"
)

// serveAsStream returns a URL for the file, on a server that supports no ranges and sends no Content-Length.
func serveAsStream(t *testing.T, path string) string {
	data := hiptest.ReadFile(t, path)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush()
		_, _ = w.Write(data)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/" + filepath.Base(path)
}

// startRegistry runs Debian's docker-registry on a free loopback port, and returns that address.
func startRegistry(t *testing.T, dir, auth string) string {
	config := "version: 0.1\nstorage: {filesystem: {rootdirectory: " + dir + "/storage}}\nhttp: {addr: '127.0.0.1:0'}\n" + auth
	registry := exec.CommandContext(t.Context(), testenv.Tool(t, "docker-registry"), "serve", hiptest.Write(t, filepath.Join(t.TempDir(), "config.yml"), []byte(config)))
	registry.Env = []string{} // it takes any REGISTRY_ variable for a setting
	log, err := registry.StderrPipe()
	if err == nil {
		err = registry.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = registry.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, rest, ok := strings.Cut(lines.Text(), "listening on "); ok {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			address, _, _ := strings.Cut(rest, `"`)
			return address
		}
	}
	t.Fatal("the registry did not start")
	return ""
}

func TestARealRegistry(t *testing.T) {
	dir, root := t.TempDir(), software(t)
	for _, name := range []string{"HOME", "DOCKER_CONFIG", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"} {
		t.Setenv(name, dir)
	}
	t.Setenv("REGISTRY_AUTH_FILE", filepath.Join(dir, "podman.json"))
	open := startRegistry(t, dir, "")
	locked := startRegistry(t, dir, "auth: {htpasswd: {realm: test, path: "+hiptest.Write(t, filepath.Join(dir, "htpasswd"), []byte(htpasswd))+"}}\n")
	shell(t, dir, "cp -a '"+root+"' root && "+layout+
		"skopeo --insecure-policy copy --dest-tls-verify=false --digestfile digest oci:oci:v1 docker://"+open+"/team/app:oci && "+
		"skopeo --insecure-policy copy --dest-tls-verify=false --format v2s2 oci:oci:v1 docker://"+open+"/team/app:latest")
	for _, name := range []string{":oci", "", "@" + string(hiptest.ReadFile(t, filepath.Join(dir, "digest")))} {
		expectSameAnswers(t, "docker://"+open+"/team/app"+name, root)
	}
	clitest.Run(t, "inspect", "docker://"+open+"/team/app:other").Expect(t, 2, "no such image or tag")

	image := "docker://" + locked + "/team/app"
	clitest.Run(t, "check", "--gpu", "gfx1030", image).Expect(t, 2, "401", "docker login")
	shell(t, dir, "skopeo login --tls-verify=false -u me -p "+password+" "+locked)
	expectSameAnswers(t, image, root)
	login := func(pair string) string {
		auth := base64.StdEncoding.EncodeToString([]byte(pair))
		hiptest.Write(t, filepath.Join(dir, "config.json"), fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, locked, auth))
		return auth
	}
	for _, pair := range []string{"me:wrong-word", "wrong-word"} {
		auth := login(pair)
		if got := answer(t, image, checkThree...); !strings.HasSuffix(got, "2") || strings.Contains(got, "wrong-word") || strings.Contains(got, auth) {
			t.Errorf("with %s:\n%s", pair, got)
		}
	}
	login("me:" + password)
	expectSameAnswers(t, image, root)

	// The registry does not look at what it has stored.
	blobs, _ := filepath.Glob(filepath.Join(dir, "storage/docker/registry/v2/blobs/sha256/*/*/data"))
	for _, blob := range blobs {
		if data := hiptest.ReadFile(t, blob); bytes.HasPrefix(data, []byte("\x1f\x8b")) {
			data[4]++ // the time in a gzip header, which no checksum of gzip covers
			hiptest.Write(t, blob, data)
		}
	}
	clitest.Run(t, "check", "--gpu", "gfx1030", image).Expect(t, 2, "does not match its digest")
}

// Go reads the proxy's variables once, so this takes a process.
func TestProxies(t *testing.T) {
	wheel := pack.Wheel("a", pack.File("a/liba.so", hiptest.LibraryFor("gfx1030").Bytes()))
	send := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(wheel) }
	const host = "files.invalid" // no name server knows it, so only the proxy can answer
	certificate := selfSigned(t, host)
	secure := httptest.NewUnstartedServer(http.HandlerFunc(send))
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	secure.StartTLS()
	defer secure.Close()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:"+password)):
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect:
			send(w, r)
		default:
			tunnel(t, w, secure.Listener.Addr().String())
		}
	}))
	defer proxy.Close()
	authority := hiptest.Write(t, filepath.Join(t.TempDir(), "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))
	binary := clitest.Binary(t)
	for _, scheme := range []string{"http", "https"} {
		for word, want := range map[string]string{password: "OK", "wrong-word": "Proxy Authentication Required"} {
			check := exec.Command(binary, "check", "--gpu", "gfx1030", scheme+"://"+host+"/a.whl")
			check.Env = []string{scheme + "_proxy=" + strings.Replace(proxy.URL, "//", "//me:"+word+"@", 1), "SSL_CERT_FILE=" + authority}
			if out, _ := check.CombinedOutput(); !bytes.Contains(out, []byte(want)) || bytes.Contains(out, []byte(word)) {
				t.Errorf("%s with %s:\n%s", scheme, word, out)
			}
		}
	}
}

func selfSigned(t *testing.T, host string) tls.Certificate {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{DNSNames: []string{host}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}

func tunnel(t *testing.T, w http.ResponseWriter, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		t.Error(err)
		return
	}
	defer io.Closer(server).Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		t.Error(err)
		return
	}
	defer io.Closer(client).Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, server) }()
	_, _ = io.Copy(server, client)
}

func TestTheLibraryLinksNoNetworkCode(t *testing.T) {
	packages := testenv.Run(t, testenv.Repo(t), "go", "list", "-deps", ".", "./scan")
	if !strings.Contains(packages, "internal/source/archive\n") || strings.Contains(packages, "\nnet\n") {
		t.Errorf("the library imports:\n%s", packages)
	}
}
