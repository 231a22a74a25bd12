package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

// errInterrupted is why a context ends when a person stops the program, as opposed to a supervisor.
var errInterrupted = errors.New("interrupted")

// UntilSignal returns a context that an interrupt or SIGTERM ends. A second one ends the program.
func UntilSignal() context.Context {
	ctx, stop := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		if <-signals == os.Interrupt {
			stop(errInterrupted)
		}
		stop(nil)
		const killedBySignal = 128 // as a shell reports it
		os.Exit(killedBySignal + int((<-signals).(syscall.Signal)))
	}()
	return ctx
}

// onHangup calls reload at each SIGHUP, until stop. A terminal sends that signal too when its window
// is closed, which would leave a server that nobody sees: then the returned context ends as at an interrupt.
func onHangup(ctx context.Context, output io.Writer, reload func()) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	signals, attached := make(chan os.Signal, 1), isTerminal(output)
	signal.Notify(signals, syscall.SIGHUP)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for range signals {
			if attached && !isTerminal(output) {
				cancel(errInterrupted)
			} else {
				reload()
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		<-done
		cancel(nil)
	}
}

func isTerminal(output io.Writer) bool {
	file, ok := output.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
