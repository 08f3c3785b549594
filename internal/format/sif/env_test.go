package sif

import (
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

func follow(script string) *Environment {
	env := NewEnvironment()
	env.Apply(script)
	return env
}

func TestEnvScriptsGiveWhatTheShellGives(t *testing.T) {
	for _, script := range plainScripts {
		want := testenv.Run(t, "", "sh", "-c", "unset V A B NONE\n"+script+"\nprintf %s \"$V\"")
		if env := follow(script); env.values["V"] != want || env.unknown["V"] {
			t.Errorf("%q gives %q (unknown: %v), want %q", script, env.values["V"], env.unknown["V"], want)
		}
	}
}

func TestVariablesSetByCommandsOrConditionsAreUnknown(t *testing.T) {
	for _, script := range []string{
		"export V=$(detect --now)", "export V=`detect`", "A=$(detect)\nexport V=${A}", "if [ -e x ]; then export V=1; fi",
		"[ -e x ] && export V=1", "case $A in\n a) V=1;;\nesac", "V=1\nif x; then\nunset V\nfi", "export V=${A%.*}",
	} {
		if env := follow(script); !env.unknown["V"] {
			t.Errorf("%q: the unknown variables are %v", script, env.Unknown())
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
