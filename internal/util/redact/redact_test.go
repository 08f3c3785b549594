package redact

import "testing"

func TestURLDropsCredentials(t *testing.T) {
	for arg, want := range map[string]string{
		"dir/a@b?.whl": "dir/a@b?.whl",
		"C://dir/a#b":  "C://dir/a#b",
		"https://example.org/a.whl?token=s#sha=1":       "https://example.org/a.whl",
		"https://me:s@example.org:8443/a.whl":           "https://example.org:8443/a.whl",
		"https://example.org:8443/a.whl?by=a@b&token=s": "https://example.org:8443/a.whl",
		"https://me@mail:s@example.org/a.whl":           "https://example.org/a.whl",
		"https://me:s/e?c#r@example.org/a.whl?t=s":      "https://example.org/a.whl",
		"https://me:/s@example.org/a.whl":               "https://example.org/a.whl",
		"https://me:s@e/c@example.org/a.whl":            "https://example.org/a.whl",
		"https://me:12/s@example.org/a.whl":             "https://example.org/a.whl",
		"https://example.org?mail=a@b":                  "https://example.org",
		"http://[::1]/a@1.whl":                          "http://[::1]/a@1.whl",
		"https://example.org/t/s/main/a.conda":          "https://example.org/t/xxxxx/main/a.conda",
		"docker://app:v1@sha256:12":                     "docker://app:v1@sha256:12",
		"docker://me:s@example.org/t/app/a:1":           "docker://example.org/t/app/a:1",
	} {
		if got := URL(arg); got != want {
			t.Errorf("%s gives %s, want %s", arg, got, want)
		}
	}
}
