//go:build !linux

package warmup

func faultInHeap() {}
