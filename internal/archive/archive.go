// Package archive shows archives, packages and images as trees.
package archive
