package gamedef

import (
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Reports gathers what a game says of each seat, as a result's data. A report that
// cannot travel is left out, and the error names the first of them.
func Reports(seats int, report func(seat int) any) (all []json.RawMessage, first error) {
	all = make([]json.RawMessage, seats)
	for seat := range all {
		switch data, err := marshal(report, seat); {
		case err == nil && string(data) != "null":
			all[seat] = data
		case err != nil && first == nil:
			first = fmt.Errorf("the report of seat %d is left out: %w", seat, err)
		}
	}
	return all, first
}

func marshal(report func(seat int) any, seat int) (data []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it panicked: %v", cause)
		}
	}()
	switch data, err = json.Marshal(report(seat)); {
	case len(data) > protocol.MaxSeatData:
		err = fmt.Errorf("it has %d bytes of JSON; the limit is %d", len(data), protocol.MaxSeatData)
	case !utf8.Valid(data): // a json.RawMessage can hold anything
		err = errors.New("it is not UTF-8")
	}
	return data, err
}
