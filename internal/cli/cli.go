// Package cli is the command line: its flags, and the wiring of the parts that each command runs.
//
// Results go to standard output; progress, logs and errors to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/release"
)

// Exit codes.
const (
	exitFailed = 1 // a failed check or bad input
	exitUsage  = 2
)

// Streams are a command's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Run runs the command that args name, until it is done or ctx ends, and returns its exit code.
func Run(ctx context.Context, program string, args []string, streams Streams, games []game.Definition) int {
	root := &cobra.Command{
		Use:   program,
		Short: "A game server that takes players from \"play\" to a rated match",
		Long: "A game server that takes players from \"play\" to a rated match.\n\n" +
			"Every flag can be set by a variable too: --admin-listen is SKIRMISH_ADMIN_LISTEN.",
		Version:           release.Running().String(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return flagsFromEnvironment(cmd.Flags()) },
	}
	root.AddCommand(
		serveCommand(games),
		lobbyCommand(games),
		nodeCommand(games),
		botsCommand(games),
		configCommand(games),
		auditCommand(),
		dbCommand(),
		replayCommand(games),
		filterCommand(),
		treeCommand(),
		tuneCommand(games),
		newCommand(),
		versionCommand(),
	)
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.CompletionOptions.HiddenDefaultCmd = true

	// Whatever goes wrong before a command's own code begins is bad usage.
	began := false
	prepare(root, &began)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case began && !errors.As(err, new(usageError)):
		fmt.Fprintf(streams.Err, "%s: %v\n", program, err)
		return exitFailed
	default:
		fmt.Fprintf(streams.Err, "%s: %v\nRun '%s --help' for usage.\n", program, withoutPasswords(err), cmd.CommandPath())
		return exitUsage
	}
}

// usageError is a flag's value that a command cannot accept.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func prepare(cmd *cobra.Command, began *bool) {
	run := cmd.RunE
	if run == nil {
		run = needSubcommand
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		*began = true
		return run(cmd, args)
	}
	for _, sub := range cmd.Commands() {
		prepare(sub, began)
	}
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	if len(args) > 0 {
		return usagef("unknown command %q; choose from %s", args[0], strings.Join(names, ", "))
	}
	return usagef("name a command: %s", strings.Join(names, ", "))
}

// flagsFromEnvironment sets each flag that the command line left out from its variable.
func flagsFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "SKIRMISH_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed && err == nil {
			if err = flags.Set(f.Name, value); err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
		}
	})
	return err
}

func require(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}
