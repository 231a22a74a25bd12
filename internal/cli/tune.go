package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/tune"
	"github.com/skirmish/skirmish/internal/tune/roster"
)

type tuneFlags struct {
	config, queue, players, report, decimal string
	model                                   tune.Model
	roles, regions                          map[string]string
}

func tuneCommand(games []game.Definition) *cobra.Command {
	var f tuneFlags
	cmd := &cobra.Command{
		Use:   "tune",
		Short: "Predict a queue's waits and rating gaps",
		Long: "Runs the lobby's matcher in virtual time, on a generated population or on a CSV of players.\n" +
			"It prints waits and rating gaps by rating band, and writes a page of charts.",
		Example: "  skirmish tune --config skirmish.yaml --queue ranked --rate 200\n  skirmish tune --config skirmish.yaml --queue ranked --players beta.csv",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd, games) },
	}
	flags, m, usual := cmd.Flags(), &f.model, tune.DefaultModel(&config.Queue{})
	flags.SortFlags = false
	flags.StringVar(&f.config, "config", "", "the configuration `FILE`")
	flags.StringVar(&f.queue, "queue", "", "the `QUEUE` to try")
	flags.StringVar(&f.players, "players", "", "a CSV `FILE` with the column rating, and optionally arrival and party (default: generated players)")
	flags.StringVar(&f.decimal, "decimal", "", "the CSV's decimal `MARK`, point or comma (default: as its numbers show)")
	flags.StringVar(&f.report, "report", "", "the HTML `FILE` to write (default: tune-QUEUE.html)")
	flags.Float64Var(&m.Rate, "rate", usual.Rate, "players who arrive each minute, unless the CSV says when")
	flags.DurationVar(&m.Duration, "duration", usual.Duration, "how long generated players keep arriving")
	flags.DurationVar(&m.Patience, "patience", usual.Patience, "how long a player waits before giving up")
	flags.Float64Var(&m.Mean, "mean", 0, "the mean of generated ratings (default: rating.initial)")
	flags.Float64Var(&m.Spread, "spread", 0, "their standard deviation (default: 300, or rating.deviation in OpenSkill)")
	flags.Float64Var(&m.Parties, "parties", 0, "the `SHARE` of generated players who come in parties (default: 0.3 if the queue takes parties)")
	flags.StringToStringVar(&f.roles, "roles", nil, "`WEIGHTS` of each player's first role: tank=1,damage=6,support=2 (default: as a team needs them)")
	flags.Float64Var(&m.Flexible, "flexible", usual.Flexible, "the `SHARE` of players who offer a second role")
	flags.StringToStringVar(&f.regions, "regions", nil, "`WEIGHTS` of where players live: eu=3,na=2 (default: evenly)")
	flags.DurationVar(&m.Distance, "distance", usual.Distance, "what another region adds to a player's ping")
	flags.Uint64Var(&m.Seed, "seed", usual.Seed, "the seed of all that is drawn at random")
	require(cmd, "config", "queue")
	return cmd
}

func (f *tuneFlags) run(cmd *cobra.Command, games []game.Definition) error {
	c, err := loadConfig(f.config, games)
	if err != nil {
		return err
	}
	names := namesOf(c.Queues, func(q config.Queue) string { return q.Name })
	i := slices.Index(names, f.queue)
	if i < 0 {
		return fmt.Errorf("%s has no queue %q; choose from %s", f.config, f.queue, strings.Join(names, ", "))
	}
	q, path := &c.Queues[i], cmp.Or(f.report, "tune-"+f.queue+".html")
	if sameFile(path, f.config) || sameFile(path, f.players) {
		return usagef("--report would overwrite %s; name another file", path)
	}
	if err := f.completeModel(cmd.Flags(), q); err != nil {
		return usageError{err}
	}
	population, err := f.population(cmd.Flags(), q)
	if err != nil {
		return err
	}
	for _, note := range population.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
	}
	bar := terminalBar(cmd.ErrOrStderr(), population.Steps())
	report, err := tune.Run(cmd.Context(), population, q, c.Tick, func(steps int) { _ = bar.Add(steps) })
	if _ = bar.Finish(); err != nil {
		return err
	}
	var page bytes.Buffer
	if err := cmp.Or(report.Print(cmd.OutOrStdout()), report.WriteHTML(&page)); err != nil {
		return err
	}
	if err := os.WriteFile(path, page.Bytes(), 0o644); err != nil {
		return fmt.Errorf("the charts were not saved: %w; choose a file with --report", err)
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "\nCharts:", path)
	return nil
}

// completeModel fills in the defaults that depend on the queue, and checks the rest.
func (f *tuneFlags) completeModel(flags *pflag.FlagSet, q *config.Queue) (err error) {
	m, usual := &f.model, tune.DefaultModel(q)
	for _, n := range []struct {
		flag             string
		value            *float64
		usual, low, high float64
	}{
		{"rate", &m.Rate, usual.Rate, 0.1, 1e6},
		{"mean", &m.Mean, usual.Mean, -config.MaxRating, config.MaxRating},
		{"spread", &m.Spread, usual.Spread, 0, config.MaxRating},
		{"parties", &m.Parties, usual.Parties, 0, 1},
		{"flexible", &m.Flexible, usual.Flexible, 0, 1},
	} {
		if !flags.Changed(n.flag) {
			*n.value = n.usual
		} else if !(n.low <= *n.value && *n.value <= n.high) {
			return fmt.Errorf("--%s is %g, and must be from %.7g to %.7g", n.flag, *n.value, n.low, n.high)
		}
	}
	switch {
	case m.Parties > 0 && q.MaxParty == 1:
		return fmt.Errorf("--parties needs a max_party above 1 in queue %s", q.Name)
	case m.Duration <= 0 || m.Duration > 30*24*time.Hour:
		return fmt.Errorf("--duration is %s, and must be above 0 and at most 720h", m.Duration)
	case m.Patience <= 0 || m.Patience > 24*time.Hour:
		return fmt.Errorf("--patience is %s, and must be above 0 and at most 24h", m.Patience)
	case m.Distance < 0 || m.Distance > time.Second:
		return fmt.Errorf("--distance is %s, and must be from 0 to 1s", m.Distance)
	case !slices.Contains([]roster.Mark{"", roster.Point, roster.Comma}, roster.Mark(f.decimal)):
		return fmt.Errorf("--decimal is %q, and must be point or comma", f.decimal)
	}
	if m.Roles, err = weigh("roles", f.roles, namesOf(q.Roles, func(r config.Role) string { return r.Name }), usual.Roles); err != nil {
		return err
	}
	m.Regions, err = weigh("regions", f.regions, q.Regions, usual.Regions)
	return err
}

// weigh puts a flag's weights in the order of names.
func weigh(flag string, given map[string]string, names []string, usual []float64) ([]float64, error) {
	if len(given) == 0 {
		return usual, nil
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("--%s is given, and the queue has no %[1]s", flag)
	}
	if !slices.Equal(slices.Sorted(maps.Keys(given)), slices.Sorted(slices.Values(names))) {
		return nil, fmt.Errorf("--%s must give a weight to each of %s, and to no other", flag, strings.Join(names, ", "))
	}
	weights := make([]float64, len(names))
	for i, name := range names {
		var err error
		if weights[i], err = strconv.ParseFloat(strings.TrimSuffix(given[name], "%"), 64); err != nil || !(0 <= weights[i] && weights[i] <= 1e9) {
			return nil, fmt.Errorf("--%s gives %s the weight %q, which must be a number from 0 to 1e9", flag, name, given[name])
		}
	}
	if slices.Max(weights) == 0 {
		return nil, fmt.Errorf("--%s must have a weight above 0", flag)
	}
	return weights, nil
}

func (f *tuneFlags) population(flags *pflag.FlagSet, q *config.Queue) (*tune.Population, error) {
	if f.players == "" {
		population, err := tune.Generate(q, f.model)
		if err != nil {
			return nil, usageError{err}
		}
		return population, nil
	}
	file, err := os.Open(f.players)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	players, err := roster.Read(f.players, file, roster.Options{Decimal: roster.Mark(f.decimal), Typical: q.Rating.Initial})
	if err != nil {
		return nil, err
	}
	for _, flag := range []string{"duration", "mean", "spread", "parties", "rate"} {
		if flags.Changed(flag) && (flag != "rate" || players.Timed) {
			return nil, usagef("--%s has no effect, since %s settles that; remove it", flag, f.players)
		}
	}
	return tune.FromRoster(filepath.Base(f.players), players, q, f.model), nil
}

func namesOf[T any](items []T, name func(T) string) (names []string) {
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}

func sameFile(a, b string) bool {
	one, _ := os.Stat(a)
	other, _ := os.Stat(b)
	return os.SameFile(one, other)
}

// terminalBar shows only on a terminal.
func terminalBar(out io.Writer, steps int) *progressbar.ProgressBar {
	file, ok := out.(*os.File)
	return progressbar.NewOptions(steps, progressbar.OptionSetWriter(out), progressbar.OptionSetVisibility(ok && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}
