// Package launch knows what governs a kernel's launch on an AMD GPU: the attributes
// that state its limits, and the occupancy that its registers and local memory allow.
//
// A block is what AMD's documents call a work-group, and LDS is its local memory.
// Occupancy counts the waves that one SIMD holds at once.
package launch
