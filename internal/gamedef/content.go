package gamedef

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/skirmish/skirmish/internal/protocol"
)

// CheckContent says why a game cannot be handed a create's settings and seats, or returns nil.
func CheckContent(create protocol.Create) error {
	if !slices.ContainsFunc(create.Seats, func(s protocol.Seat) bool { return !s.Bot }) {
		return errors.New("no seat has a player")
	}
	for i, s := range create.Seats {
		if err := errors.Join(
			checkSize("name", len(s.Name), protocol.MaxName),
			checkSize("role", len(s.Role), protocol.MaxLabel),
			checkJSON("profile", s.Profile, protocol.MaxProfile),
			checkJSON("data", s.Data, protocol.MaxSeatData),
		); err != nil {
			return fmt.Errorf("seat %d: %w", i, err)
		}
	}
	return checkJSON("settings", create.Settings, protocol.MaxSettings)
}

func checkJSON(field string, value json.RawMessage, limit int) error {
	if len(value) > 0 && !json.Valid(value) {
		return fmt.Errorf("%s is not JSON", field)
	}
	return checkSize(field, len(value), limit)
}

func checkSize(field string, size, limit int) error {
	if size > limit {
		return fmt.Errorf("%s has %d bytes; the limit is %d", field, size, limit)
	}
	return nil
}
