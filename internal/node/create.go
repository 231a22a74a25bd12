package node

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/node/checkpoint"
	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// maxID is the longest id or key, as the lobby's side of the protocol has it.
	maxID = 128
	// maxSeatBytes is a full seat, with space for its field names and numbers.
	maxSeatBytes = 2*maxID + protocol.MaxName + protocol.MaxLabel + protocol.MaxProfile + protocol.MaxSeatData + 128
	// maxCreateBytes holds the most seats and joiners, all full, even if each byte comes as an escape.
	maxCreateBytes = len(`\u003c`) * ((protocol.MaxSeats+protocol.MaxJoiners)*maxSeatBytes + protocol.MaxSettings)
)

func parseCreate(body []byte) (create protocol.Create, err error) {
	if err := json.Unmarshal(body, &create); err != nil {
		return create, err
	}
	err = tidyCreate(&create)
	return create, err
}

// tidyCreate undoes what JSON did to a create, and checks it.
func tidyCreate(create *protocol.Create) error {
	create.Settings = asWritten(create.Settings)
	for i := range create.Seats {
		seat := &create.Seats[i]
		seat.Profile, seat.Data = asWritten(seat.Profile), asWritten(seat.Data)
	}
	if err := checkCreate(*create); err != nil || create.RoomKey == "" && create.Resume == nil {
		return err
	}
	if _, err := checkpoint.NewKey(create.RoomKey, create.RoomID); err != nil || create.Resume == nil {
		return err
	}
	return tidyResume(create.Resume, create.Seats)
}

func tidyResume(resume *protocol.Resume, seats []protocol.Seat) error {
	if most := uint32(math.MaxUint32 - maxRestarts); resume.Epoch > most {
		return fmt.Errorf("resume.epoch is %d; it must be at most %d", resume.Epoch, most)
	}
	for i := range resume.Joiners {
		j := &resume.Joiners[i]
		err := errors.Join(checkID("backfill_id", j.BackfillID), checkRange("seat", j.Seat, 0, len(seats)-1), tidyJoiner(&j.Player))
		if err == nil && (seats[j.Seat].Bot || j.Player.Bot) {
			err = errors.New("a bot neither joins nor is replaced")
		}
		if err != nil {
			return fmt.Errorf("resume.joiners %d: %w", i, err)
		}
	}
	return nil
}

// htmlEscapes undoes what Go's encoder does to JSON that it only passes on.
var htmlEscapes = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&", `\u2028`, "\u2028", `\u2029`, "\u2029")

// asWritten returns a value at the size that it had when the lobby checked its limit.
func asWritten(value json.RawMessage) json.RawMessage {
	if len(value) == 0 || string(value) == "null" {
		return nil
	}
	return json.RawMessage(htmlEscapes.Replace(string(value)))
}

func checkID(what, id string) error {
	if id == "" || len(id) > maxID {
		return fmt.Errorf("%s has %d bytes; it must have 1 to %d", what, len(id), maxID)
	}
	return nil
}

func checkRange(what string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d; it must be from %d to %d", what, value, least, most)
	}
	return nil
}

func checkKey(seat protocol.Seat, resumed bool) error {
	switch {
	case seat.Key == "" && resumed: // they have left
	case !seat.Bot:
		return checkID("key", seat.Key)
	case seat.Key != "":
		return errors.New("a bot's seat has a key")
	}
	return nil
}

func checkCreate(create protocol.Create) error {
	if err := errors.Join(
		checkID("room_id", create.RoomID),
		checkRange("logic_version", create.LogicVersion, 1, math.MaxInt32),
		checkRange("the number of seats", len(create.Seats), 1, protocol.MaxSeats),
		checkRange("spectators.delay_ms", int(min(create.Spectators.DelayMS, math.MaxInt32)), 0, int(gamedef.MaxMatchLength.Milliseconds())),
		gamedef.CheckContent(create),
	); err != nil {
		return err
	}
	var teams []int
	for i, seat := range create.Seats {
		err := errors.Join(
			checkID("player_id", seat.PlayerID),
			checkKey(seat, create.Resume != nil),
			checkRange("team", seat.Team, 0, len(create.Seats)-1),
			checkRange("hero_id", seat.HeroID, 0, math.MaxInt32),
		)
		if err == nil && slices.ContainsFunc(create.Seats[:i], func(s protocol.Seat) bool { return s.PlayerID == seat.PlayerID }) {
			err = fmt.Errorf("player %q has an earlier seat too", seat.PlayerID)
		}
		if err != nil {
			return fmt.Errorf("seat %d: %w", i, err)
		}
		teams = append(teams, seat.Team)
	}
	for team := range slices.Max(teams) {
		if !slices.Contains(teams, team) {
			return fmt.Errorf("team %d has no seat; teams count from 0 with no gap", team)
		}
	}
	return nil
}
