package cli

import (
	"fmt"
	"io"

	"github.com/skirmish/skirmish/internal/lobby/console"
)

// consoleLink is what `serve` prints about the console. The link signs in only where a person is reading:
// any other output may be kept as a log, and a token from the environment is already its owner's to paste.
func consoleLink(out io.Writer, adminURL, token, source string) string {
	if isTerminal(out) && source != adminToken.variable {
		return console.Link(adminURL, token)
	}
	return fmt.Sprintf("%s/ (its token is in %s)", adminURL, source)
}
