package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skirmish/skirmish/internal/node/durable"
)

const minSecretLength = 16

// secret is a bearer token. It has a variable and no flag, since flags show in the process list.
type secret struct{ variable, file string }

var (
	nodeSecret = secret{"SKIRMISH_NODE_SECRET", "node-secret"}
	adminToken = secret{"SKIRMISH_ADMIN_TOKEN", "admin-token"}
)

// optional returns the secret, or "" if it is not set.
func (s secret) optional() (string, error) {
	if value := os.Getenv(s.variable); value != "" {
		return checkSecret(s.variable, value)
	}
	return "", nil
}

func (s secret) required() (string, error) {
	value, err := s.optional()
	if err == nil && value == "" {
		err = fmt.Errorf("set %s to a secret of %d characters or more", s.variable, minSecretLength)
	}
	return value, err
}

// keptIn returns the secret and where it came from. If it is not set, it is read from the folder or made there.
func (s secret) keptIn(dir string) (value, source string, err error) {
	if value, err = s.optional(); err != nil || value != "" {
		return value, s.variable, err
	}
	path := filepath.Join(dir, s.file)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte(rand.Text() + "\n")
		err = durable.WriteFile(path, data)
	}
	if err != nil {
		return "", path, err
	}
	value, err = checkSecret(path, string(data))
	return value, path, err
}

// checkSecret drops the line end that files and secret stores add, and never repeats the value.
func checkSecret(source, value string) (string, error) {
	value = strings.TrimSpace(strings.TrimPrefix(value, "\ufeff"))
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", fmt.Errorf("%s must be printable ASCII, since it travels in a header", source)
	}
	if len(value) < minSecretLength {
		return "", fmt.Errorf("%s has %d characters, and needs %d or more", source, len(value), minSecretLength)
	}
	return value, nil
}
