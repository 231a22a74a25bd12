// Package skirmish turns your games into a server.
//
// A program that calls [Main] has the whole command line: serve, lobby, node,
// bots and the rest, with its own games compiled in. The stock binary is such a program.
package skirmish

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/cli"
)

// Main runs the command in the program's arguments and exits with its code. An
// interrupt or SIGTERM stops a server in good order, and a second one stops it at once.
// SIGHUP reloads a lobby's queues.
func Main(games ...game.Definition) {
	os.Exit(Run(cli.UntilSignal(), os.Args[1:], games...))
}

// Run is Main for a program that has other things to do. It runs the command in
// args until that is done or ctx ends, which a server takes as it would SIGTERM. It returns 0
// for success, 1 for a failed check or bad input and 2 for bad usage, having said why on
// standard error.
func Run(ctx context.Context, args []string, games ...game.Definition) int {
	program := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	return cli.Run(ctx, program, args, cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, games)
}
