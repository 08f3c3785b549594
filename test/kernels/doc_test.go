// Package kernels_test checks the kernels and diff commands against LLVM's tools and real
// libraries, and the HTML page in Chromium.
package kernels_test
