// Package policy runs a small trained network as a bot, in pure Go.
//
// It loads feed-forward ONNX models as PyTorch and Godot RL Agents export them.
// A [Model] never changes and is shared; a [Runner] holds the memory for running it.
// Designers keep control through an action mask, a temperature that serves as
// difficulty, and leaves that let a behaviour tree decide when the network plays.
//
// Results can differ in their last bits between processors, so run policies on
// the server, outside any lockstep simulation.
package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/skirmish/skirmish/kit/policy/internal/graph"
	"github.com/skirmish/skirmish/kit/policy/internal/onnx"
)

// MaxBytes bounds a model's file. Game policies take 20 KiB to 1 MiB, and one of
// this size would take milliseconds for each decision.
const MaxBytes = 32 << 20

// Model is a loaded network. It is safe for concurrent use.
type Model struct {
	program *graph.Program
	runners sync.Pool // for leaves, whose agents may be on any goroutine
}

// Load reads an ONNX file.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("policy: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("policy: %w", err)
	}
	m, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("policy: %s: %w", path, err)
	}
	return m, nil
}

// Parse is [Load] for a file's contents, such as an embedded one. It does not keep data.
func Parse(data []byte) (*Model, error) {
	m, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("policy: %w", err)
	}
	return m, nil
}

func parse(data []byte) (*Model, error) {
	switch {
	case len(data) > MaxBytes:
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", MaxBytes>>20)
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return nil, errors.New("the file is a Git LFS pointer; run git lfs pull")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return nil, errors.New("the file is a zip archive, such as a training checkpoint; export it to ONNX")
	}
	decoded, err := onnx.Decode(data)
	if err != nil {
		return nil, err
	}
	program, err := graph.Compile(decoded)
	if err != nil {
		return nil, err
	}
	m := &Model{program: program}
	m.runners.New = func() any { return m.NewRunner() }
	return m, nil
}

// Tensor describes an input or output, for a batch of one.
type Tensor struct {
	Name  string
	Shape []int
}

// Inputs describes the inputs. The first is the observation.
func (m *Model) Inputs() []Tensor { return describe(m.program.Inputs) }

// Outputs describes the outputs. The first holds the actions.
func (m *Model) Outputs() []Tensor { return describe(m.program.Outputs) }

func describe(tensors []graph.Tensor) []Tensor {
	described := make([]Tensor, len(tensors))
	for i, t := range tensors {
		described[i] = Tensor{t.Name, slices.Clone(t.Shape)}
	}
	return described
}
