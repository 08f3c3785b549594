// Package packages_test checks archives, packages and images that their own tools made, a real
// registry, Debian's real packages, and what only a whole process shows.
package packages_test
