//go:build unix && !linux

package pgtest

import "syscall"

func endingWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }
