package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// pythonVersion returns a version such as v1.1.0-rc.1+3.g0a1b2c3 in the normal form of PEP 440.
func pythonVersion(version string) (string, error) {
	semantic := regexp.MustCompile(`^v?(\d+(?:\.\d+)*)(?:-([^+]+))?(?:\+(.+))?$`)
	match := semantic.FindStringSubmatch(strings.ToLower(version))
	if match == nil {
		return "", fmt.Errorf("the version %q is not of the form 1.2.3[-PRERELEASE][+BUILD]", version)
	}
	public, prerelease, local := segments(match[1]), match[2], match[3]

	if suffix, ok := prereleaseSuffix(prerelease); ok {
		public += suffix
	} else if prerelease != "" {
		// Python has no such phase. This still sorts before the release, and keeps the name.
		public += ".dev0"
		local = prerelease + "." + local
	}
	if local = segments(local); local != "" {
		return public + "+" + local, nil
	}
	return public, nil
}

// prereleaseSuffix returns Python's spelling of a pre-release such as "beta.2", if it has one.
func prereleaseSuffix(prerelease string) (string, bool) {
	phases := map[string]string{
		"dev": ".dev", "a": "a", "alpha": "a", "b": "b", "beta": "b",
		"c": "rc", "rc": "rc", "pre": "rc", "preview": "rc",
	}
	match := regexp.MustCompile(`^([a-z]+)[._-]?(\d*)$`).FindStringSubmatch(prerelease)
	if match == nil || phases[match[1]] == "" {
		return "", false
	}
	return phases[match[1]] + trimZeros(match[2]), true
}

// segments joins the runs of letters and digits in a text with dots. A number loses its leading zeros.
func segments(text string) string {
	runs := regexp.MustCompile(`[a-z\d]+`).FindAllString(text, -1)
	for i, run := range runs {
		if strings.Trim(run, "0123456789") == "" {
			runs[i] = trimZeros(run)
		}
	}
	return strings.Join(runs, ".")
}

func trimZeros(number string) string { return cmp.Or(strings.TrimLeft(number, "0"), "0") }
