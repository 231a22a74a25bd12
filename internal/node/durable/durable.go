// Package durable replaces a file so that a crash leaves the old or the new one.
package durable

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// WriteFile returns once content is on disk under path, readable by its owner
// alone. Only one writer may use a path at a time.
func WriteFile(path string, content []byte) error {
	temporary := path + ".new"
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(temporary) // the next write replaces it anyway
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
