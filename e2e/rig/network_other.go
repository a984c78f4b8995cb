//go:build !linux

package rig

import (
	"errors"
	"syscall"
)

func newNetworkNamespace() *syscall.SysProcAttr { return nil }

func enterLoopbackNetwork() error { return errors.ErrUnsupported }
