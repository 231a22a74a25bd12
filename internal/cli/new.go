package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skirmish/skirmish/internal/release"
	"github.com/skirmish/skirmish/internal/scaffold"
)

func newCommand() *cobra.Command {
	o := scaffold.Options{Build: release.Running()}
	cmd := &cobra.Command{
		Use:   "new DIR --sync lockstep|state",
		Short: "Write a small game to make your own: a server, a page, a bot and a test",
		Long: "Write a small game to make your own: a server, a page, a bot and a test.\n\n" +
			"DIR must be new or empty. The game requires the version of Skirmish that this program was built from,\n" +
			"or uses its checkout if it has no version.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] == "" {
				return errors.New("name one folder for the game, as in: new mygame --sync state")
			}
			if len(args) > 1 {
				return fmt.Errorf("name one folder for the game, not %q", args)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains(scaffold.Kinds, o.Sync) {
				return usagef("choose --sync lockstep, where every client computes the game from the inputs, " +
					"or --sync state, where the server computes it and sends what each player may see")
			}
			o.Dir = args[0]
			project, err := scaffold.Plan(cmd.Context(), o)
			if err != nil {
				return err
			}
			if err := project.Write(); err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s, on %s. Running go mod tidy.\n", project.Module, project.Source)
			if err := project.Tidy(cmd.Context(), cmd.ErrOrStderr()); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), `The game %s is ready, and its README.md says what to change.
  cd %s
  go run . serve   # and open the link that it prints
  go test
`, project.Name, shellWord(o.Dir))
			return err
		},
	}
	cmd.Flags().StringVar(&o.Sync, "sync", "", "the `KIND` of game: lockstep or state")
	cmd.Flags().StringVar(&o.Module, "module", "", "the game's module `PATH`, whose last part names the game (default: the folder's name)")
	cmd.Flags().StringVar(&o.Checkout, "replace", "", "a `CHECKOUT` of Skirmish to build on, in place of a published version")
	return cmd
}

// shellWord is a path as it can be pasted after a command.
func shellWord(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if !strings.ContainsAny(path, " \t\n'\"`$&|;<>()[]{}*?!#~") {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
