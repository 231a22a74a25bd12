//go:build unix

package pgtest

import (
	"os"
	"syscall"
)

const supported = true

func unprivileged() *syscall.SysProcAttr {
	attributes := endingWithParent()
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attributes
}
