package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/skirmish/skirmish/internal/lobby/console"
)

// consoleLink is what `serve` prints about the console. The link signs in only where a person is reading:
// any other output may be kept as a log, and a token from the environment is already its owner's to paste.
func consoleLink(out io.Writer, adminURL, token, source string) string {
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && source != adminToken.variable {
		return console.Link(adminURL, token)
	}
	return fmt.Sprintf("%s/ (its token is in %s)", adminURL, source)
}
