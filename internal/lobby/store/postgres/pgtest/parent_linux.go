package pgtest

import "syscall"

// endingWithParent leaves no server behind a test that panics or is killed.
func endingWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT} }
