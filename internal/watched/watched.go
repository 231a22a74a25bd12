// Package watched keeps a value that is read from files up to date, such as a certificate.
// Files that are missing, half written or wrong leave the last good value in force.
package watched

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileBytes is several times a bundle of every public certificate authority.
const maxFileBytes = 1 << 20

// Value is what some files last said that made sense.
type Value[T any] struct {
	paths    []string
	parse    func(contents [][]byte) (T, error)
	contents [][]byte
	current  atomic.Pointer[T]
}

// Load reads the files for the first time. Parse gets the contents of each, less any byte order mark.
func Load[T any](parse func(contents [][]byte) (T, error), paths ...string) (*Value[T], error) {
	v := &Value[T]{paths: paths, parse: parse}
	_, err := v.Refresh()
	return v, err
}

// Get is safe for concurrent use, also with Refresh.
func (v *Value[T]) Get() T { return *v.current.Load() }

// Refresh reads the files again. It compares contents, since times miss a swapped link or a restored copy.
func (v *Value[T]) Refresh() (changed bool, err error) {
	contents := make([][]byte, len(v.paths))
	for i, path := range v.paths {
		if contents[i], err = read(path); err != nil {
			return false, err
		}
	}
	if slices.EqualFunc(contents, v.contents, bytes.Equal) {
		return false, nil
	}
	value, err := v.parse(contents)
	if err != nil {
		return false, err
	}
	v.contents = contents
	v.current.Store(&value)
	return true, nil
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is over the limit of %d bytes", path, maxFileBytes)
	}
	if err != nil {
		return nil, err
	}
	// Windows PowerShell writes UTF-16, which the mark gives away.
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}
