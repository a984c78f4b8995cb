//go:build !linux

package soak

func mountSmallDisk() {}
