//go:build unix

package cli

import (
	"os"
	"syscall"
	"testing"

	"github.com/skirmish/skirmish/internal/certs/certstest"
)

func TestAReloadKeepsEachQueuesGameAndWarnsOfAnUnknownOne(t *testing.T) {
	file := certstest.NewFile(t, []byte("queues: [{name: q, game: relay}]"))
	server := startCommand(t, "serve", "--data", t.TempDir(), "--config", file.Path)
	reload := func(content, logged string) {
		file.Write([]byte(content))
		if err := syscall.Kill(os.Getpid(), syscall.SIGHUP); err != nil {
			t.Fatal(err)
		}
		server.await(logged)
	}
	reload("queues: [{name: q, game: chess}]", `not reloaded.*queues\[0\].game: the players of queue q have come for relay`)
	reload("queues: [{name: q, game: relay}, {name: r, game: relya}]", `added=\[r\] changed=\[\].*\n(?s:.*)does not have the game relya`)
}
