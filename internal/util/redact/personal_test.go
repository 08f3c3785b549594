package redact

import (
	"strings"
	"testing"
)

func TestPersonal(t *testing.T) {
	p := NewPersonal(Identity{
		Homes: []string{"/srv/people/ada.l/", ""},
		Users: []string{"adalace", "al", "root", "", `NAVY\grace`, "alan@example.org"},
		Hosts: []string{"engine7.example.org", "7"},
	})
	for text, want := range map[string]string{
		"/srv/people/ada.l/venv fails":                "~/venv fails",
		"X=/srv/people/ada.l:/srv/people/ada.l":       "X=~:~",
		"/scratch/grace/x and /scratch/alan/x":        "/scratch/USER/x and /scratch/USER/x",
		"X=http://engine7:11434/al":                   "X=http://HOST:11434/USER",
		"PATH=/bin:/srv/people/ada.l":                 "PATH=/bin:~",
		"/home/bob/x and /run/media/bob/disk":         "/home/USER/x and /run/media/USER/disk",
		`C:\Users\Ada King\venv`:                      `C:\Users\USER\venv`,
		"/mnt/c/Users/Ada King/venv":                  "/mnt/c/Users/USER/venv",
		"/scratch/myAdaLace_env/al/lib":               "/scratch/myUSER_env/USER/lib",
		"/usr/local/alternatives":                     "/usr/local/alternatives",
		"you are not in the group adalace":            "you are not in the group USER",
		"engine7.example.org, /net/engine7/x":         "HOST, /net/HOST/x",
		"/data/my AdaLace's engine7env":               "/data/my USER's HOSTenv",
		"X=onengine7":                                 "X=onHOST",
		"ROCR_VISIBLE_DEVICES=GPU-1f2e3d4c5b6a7988,0": "ROCR_VISIBLE_DEVICES=GPU-UUID,0",
		"pip install -i https://me:pw@index/x?k=v .":  "pip install -i https://index/x .",
		"a PCIe root port, ROCm 7.2, a GPU-less host": "a PCIe root port, ROCm 7.2, a GPU-less host",
	} {
		if got := p.Text(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestNamesThatAreOrdinaryWordsGarbleNothing(t *testing.T) {
	const text = "Ollama's llama-server on the Ryzen AI (gfx1100), Linux 6.1.0-18-amd64, Ubuntu 24.04: " +
		"gfx11-generic /dev/kfd /opt/rocm/lib/libamdhip64.so /usr/bin/ollama " +
		"pip install -i https://stable.repo.amd.com/rocm/whl https://lmstudio.ai/download"
	for name := range strings.FieldsSeq("ai amd dev rocm ollama llama server ubuntu gfx1100 eric stable") {
		p := NewPersonal(Identity{Users: []string{name}, Hosts: []string{name}, Public: []string{"Ollama", "llama.cpp"}})
		if got := p.Text(text); got != text {
			t.Errorf("for %s, the text became %q", name, got)
		}
		if got := p.Text("/home/" + name + "/venv"); got != "/home/USER/venv" {
			t.Errorf("the home of %s became %q", name, got)
		}
	}
	if got := NewPersonal(Identity{Users: []string{"amd"}}).Text("/scratch/amd/venv"); got != "/scratch/USER/venv" {
		t.Errorf("a short name is left in %q", got)
	}
}

func FuzzPersonal(f *testing.F) {
	f.Add("/data/", "/x", "host")
	f.Fuzz(func(t *testing.T, before, after, host string) {
		const user = "zqxjkv"
		if strings.ContainsAny(strings.ToLower(host), user+"\u212a") { // the host's name could overlap the user's
			t.Skip()
		}
		got := NewPersonal(Identity{Homes: []string{host}, Users: []string{user}, Hosts: []string{host}}).
			Text(before + " /" + user + "/ " + after)
		if strings.Contains(got, " /"+user+"/ ") {
			t.Errorf("the name is left in %q", got)
		}
	})
}
