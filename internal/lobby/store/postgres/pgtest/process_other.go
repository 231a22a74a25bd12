//go:build !unix

package pgtest

import "syscall"

// Stop and Crash are signals.
const supported = false

func unprivileged() *syscall.SysProcAttr { return nil }
