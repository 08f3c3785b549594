package archive

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

var plainScripts = []string{
	`export V=10.3.0`,
	"#!/bin/sh\n# export V=no\nV=1; export V # V=2",
	`export V="${V:-"10.3.0"}"`,
	"export V=old\nexport V=\"${V:-\"new\"}\"",
	`export A=/a B='$A b' ; export V="$A:${B}:\$x${NONE:+:$NONE}${A:+:y}"`,
	"export V=\"two\nlines\"\\\nand",
	"V=1\nunset V\nexport V=${V-unset}",
	"if true; then\n  A=1\nfi\nf() {\n  B=2\n}\nexport V=after",
}

func follow(script string) shell {
	sh := shell{map[string]string{}, map[string]bool{}}
	sh.follow(script)
	return sh
}

func TestEnvScriptsGiveWhatTheShellGives(t *testing.T) {
	for _, script := range plainScripts {
		want := testenv.Run(t, "", "sh", "-c", "unset V A B NONE\n"+script+"\nprintf %s \"$V\"")
		if sh := follow(script); sh.values["V"] != want || sh.unsure["V"] {
			t.Errorf("%q gives %q (unsure: %v), want %q", script, sh.values["V"], sh.unsure["V"], want)
		}
	}
}

func TestWhatEnvScriptsLeaveOpenIsSaid(t *testing.T) {
	for _, script := range []string{
		"export V=$(detect --now)", "export V=`detect`", "A=$(detect)\nexport V=${A}", "if [ -e x ]; then export V=1; fi",
		"[ -e x ] && export V=1", "case $A in\n a) V=1;;\nesac", "V=1\nif x; then\nunset V\nfi", "export V=${A%.*}",
	} {
		if sh := follow(script); !sh.unsure["V"] {
			t.Errorf("%q: unsure of %v", script, slices.Collect(maps.Keys(sh.unsure)))
		}
	}
}

func FuzzEnvScript(f *testing.F) {
	for _, script := range plainScripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for name := range follow(script).values {
			if name == "" || strings.Contains(name, "=") {
				t.Errorf("a variable named %q", name)
			}
		}
	})
}
