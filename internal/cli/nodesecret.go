package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/watched"
)

// maxNodeSecrets is above the two that a rotation takes.
const maxNodeSecrets = 8

// nodeSecrets are those that lobbies and nodes accept of each other. The first is the one that is sent.
type nodeSecrets struct {
	get     func() []string
	refresh func() (changed bool, err error) // nil unless they come from a file
}

// loadNodeSecrets reads the file if there is one, or else the variable. With neither, a
// secret is kept in dir, unless that is empty too.
func loadNodeSecrets(path, dir string) (nodeSecrets, error) {
	if path != "" {
		file, err := watched.Load(func(contents [][]byte) ([]string, error) { return parseSecretFile(path, string(contents[0])) }, path)
		if err != nil {
			err = fmt.Errorf("--node-secret-file: %w", err)
		}
		return nodeSecrets{file.Get, file.Refresh}, err
	}
	secrets := make([]string, 1)
	var err error
	switch text := os.Getenv(nodeSecret.variable); {
	case text != "":
		secrets, err = parseSecrets(nodeSecret.variable, text)
	case dir != "":
		secrets[0], _, err = nodeSecret.keptIn(dir)
	default:
		_, err = nodeSecret.required()
	}
	return nodeSecrets{get: func() []string { return secrets }}, err
}

// parseSecretFile also refuses a line that looks like a comment or a list, which would pass for one secret, and an easy one to guess.
func parseSecretFile(path, text string) ([]string, error) {
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") || strings.ContainsAny(line, " ,") {
			return nil, fmt.Errorf("%s:%d: a line holds one secret and nothing else: no spaces, commas or comments", path, i+1)
		}
	}
	return parseSecrets(path, text)
}

// parseSecrets reads one secret a line.
func parseSecrets(source, text string) (secrets []string, err error) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if line, err = checkSecret(source, line); err != nil {
			return nil, err
		}
		secrets = append(secrets, line)
	}
	if len(secrets) == 0 || len(secrets) > maxNodeSecrets {
		return nil, fmt.Errorf("%s has %d secrets, and needs from 1 to %d, each on its own line", source, len(secrets), maxNodeSecrets)
	}
	return secrets, nil
}

// peers returns what the process's lobby and node present and accept. Call it once.
func (p *process) peers(secrets nodeSecrets) httpd.Peers {
	if secrets.refresh != nil {
		p.watch("node-secret-file", secrets.refresh)
	}
	return httpd.Peers{Secrets: secrets.get, DialTLS: p.trust.Dial}
}
