package alias

import (
	"math/big"
	"math/rand/v2"
	"slices"
)

// Table draws items, such as loot.
type Table[T any] struct {
	items   []T
	sampler Sampler
}

// NewTable returns a table of a copy of items. The weights follow the rules of [New].
func NewTable[T any, W Weight](items []T, weight func(T) W) (*Table[T], error) {
	weights := make([]W, len(items))
	for i, item := range items {
		weights[i] = weight(item)
	}
	sampler, err := New(weights)
	if err != nil {
		return nil, err
	}
	return &Table[T]{slices.Clone(items), *sampler}, nil
}

// Draw returns an item, as [Sampler.Draw] returns an index.
func (t *Table[T]) Draw(src rand.Source) T { return t.items[t.sampler.Draw(src)] }

// Probabilities returns the exact chance of each item, in their order.
func (t *Table[T]) Probabilities() []*big.Rat { return t.sampler.Probabilities() }
