package admission

import (
	"testing"

	"github.com/skirmish/skirmish/internal/protocol"
)

func TestAResumedRoomCountsItsJoinersUntilItsCheckpointSaysOtherwise(t *testing.T) {
	s := newScript(t)
	joinedAtEnd := func(id string, restore bool) []string {
		create := creation(id, s.stamp())
		create.Resume = &protocol.Resume{Left: []string{"bob"}, Joiners: []protocol.ResumedJoiner{
			{BackfillID: "late", Seat: 1, Player: protocol.Seat{PlayerID: "di", Team: 1, Key: "key"}},
		}}
		s.Inherit(s.now, id, create, true)
		if restore {
			s.Restored(id, create.Seats, nil)
		}
		report, _ := s.Finish(s.now, id, protocol.Result{Outcome: protocol.Void})
		return report.Result.Joined
	}
	s.want(joinedAtEnd("unrestored", false), []string{"late"})
	s.want(joinedAtEnd("restored", true), []string(nil))
}
