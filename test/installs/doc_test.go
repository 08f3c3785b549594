// Package installs_test compares the judgement of installs with the real dynamic linker, and
// with Debian's real rocBLAS on AMD's runtime.
//
// With GFXKIT_TEST_SID=1, it also tests the packages of Debian unstable. Package locate compares the package that
// Python would import with a real virtual environment, and package ldcache compares its reading with "ldconfig -p".
package installs_test
