package store

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
)

// Paging asks for one page of a list.
type Paging struct {
	// After is the Next of the page before, or empty for the first.
	After string
	// Limit is above zero.
	Limit int
}

// Page is part of a list. Next is empty on the last.
type Page[T any] struct {
	Items []T
	Next  string
}

// position is the sort key of the last item of a page, so that a list that
// changes between two pages repeats and skips none of the items that stayed in place.
type position struct {
	Section int    `json:"s,omitempty"`
	Number  int64  `json:"n,omitempty"`
	ID      string `json:"i,omitempty"`
}

// position reads the cursor. The first page starts after the given one.
func (p Paging) position(start position) (position, error) {
	if p.After == "" {
		return start, nil
	}
	var at position
	data, err := base64.RawURLEncoding.DecodeString(p.After)
	if err != nil || json.Unmarshal(data, &at) != nil || at.Section < 0 {
		return at, fmt.Errorf("%w: %.64q", ErrBadCursor, p.After)
	}
	return at, nil
}

// paged makes a page of items that were read with one more than the limit.
func paged[T any](items []T, limit int, positionOf func(*T) position) Page[T] {
	if len(items) <= limit {
		return Page[T]{Items: items}
	}
	data, _ := json.Marshal(positionOf(&items[limit-1])) // numbers and a string
	return Page[T]{Items: items[:limit], Next: base64.RawURLEncoding.EncodeToString(data)}
}
