package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skirmish/skirmish/kit/wordfilter"
)

// maxLineBytes is far above any line of text, and stops an input without line ends from filling the memory.
const maxLineBytes = 256 << 20

func filterCommand() *cobra.Command {
	var words, allow string
	cmd := &cobra.Command{
		Use:   "filter --words FILE [--allow FILE]",
		Short: "Mask listed words in standard input, line by line",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			filter, err := wordfilter.Load(words, allow)
			if err != nil {
				return err
			}
			// Reading standard input cannot be interrupted, so Ctrl-C must not wait for it.
			done := make(chan error, 1)
			go func() { done <- maskLines(cmd.OutOrStdout(), cmd.InOrStdin(), filter, maxLineBytes) }()
			select {
			case err := <-done:
				return err
			case <-cmd.Context().Done():
				return context.Cause(cmd.Context())
			}
		},
	}
	cmd.Flags().StringVar(&words, "words", "", "the `FILE` of words to mask: one on each line, separated by commas or pipes, or a JSON array")
	cmd.Flags().StringVar(&allow, "allow", "", "a `FILE` of words and phrases in which a match does not count")
	require(cmd, "words")
	return cmd
}

// maskLines copies in to out with the matches masked. Line ends stay as they are.
func maskLines(out io.Writer, in io.Reader, filter *wordfilter.Filter, lineLimit int) error {
	buffered := bufio.NewWriter(out)
	lines := bufio.NewScanner(flushingReader{in, buffered})
	lines.Buffer(nil, lineLimit)
	lines.Split(splitAfterLineEnds())
	number := 1
	for lines.Scan() {
		line := lines.Text()
		if number == 1 && isUTF16(line) {
			return errors.New("standard input is UTF-16; convert it to UTF-8")
		}
		if _, err := buffered.WriteString(filter.Mask(line)); err != nil {
			return err
		}
		if line[len(line)-1] == '\n' {
			number++
		}
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d of standard input is over the limit of %d bytes", number, lineLimit)
	}
	return lines.Err()
}

// isUTF16 spots a text that would otherwise pass through with nothing masked.
func isUTF16(firstLine string) bool {
	return (strings.HasPrefix(firstLine, "\xff\xfe") || strings.HasPrefix(firstLine, "\xfe\xff")) && strings.Contains(firstLine, "\x00")
}

// splitAfterLineEnds cuts after each CR or LF. It remembers how far it has
// looked, since a pipe delivers a long line in many small pieces.
func splitAfterLineEnds() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		end := len(data)
		if at := bytes.IndexAny(data[searched:], "\r\n"); at >= 0 {
			end = searched + at + 1
		} else if searched = end; !atEOF || end == 0 {
			return 0, nil, nil
		}
		searched = 0
		return end, data[:end], nil
	}
}

// flushingReader sends the answers so far before it waits for more input.
type flushingReader struct {
	in  io.Reader
	out *bufio.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.in.Read(p)
}
