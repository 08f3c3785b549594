// Package release tests the ways to install gfxkit, and the checks that guard a release.
package release
