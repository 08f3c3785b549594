// Package inventory describes the AMD GPU code that a piece of software holds.
// It is plain data: package scan produces it, and package compat judges it.
//
// # Terms
//
// AMD's GPUs share no instruction set, so software carries its kernels once for each kind of GPU.
//
//   - A target is what code was compiled for: a processor such as gfx90a, and perhaps the states of
//     its features, as in gfx90a:xnack-. Package target has the details.
//   - A code object is an ELF file of machine code for one target. It holds any number of kernels.
//   - An offload bundle ([Bundle]) is what the compiler makes of one source file: a table, and the
//     same kernels compiled for each of several targets. It can be compressed.
//   - An entry ([Entry]) is one row of that table: an ID that names a target, and its code object.
//     The runtime picks one entry of each bundle for a GPU.
//   - A fat binary is a library or program with offload bundles inside, one for each of its source
//     files. A GPU needs an entry in every one of them.
//   - Side files ([SideFiles]) hold GPU code outside a binary, which opens only those for the GPU at
//     hand. They are a kernel directory such as rocBLAS's, kpack archives, or one file for each GPU.
//   - The runtime ([Runtime]) is HIP's library, libamdhip64, which loads the code onto the GPU.
//
// # Structure
//
//	Inventory               one scan
//	  Install               the software that loads one runtime, such as a Python environment
//	    Part                a fat binary, a file of GPU code, or a set of side files
//	      Bundle, Entry     its code
//	      Choice            for side files, those of one GPU
//
// Fields named Damage hold the error from reading a file that is corrupt, truncated or unreadable.
// Fields named Unread mark what a scan left out on purpose. Neither means that the code is absent.
package inventory
