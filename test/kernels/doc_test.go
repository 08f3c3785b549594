// Package kernels_test checks the kernels and diff commands against LLVM's tools and real libraries.
package kernels_test
