package room_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/skirmish/skirmish/internal/node/room"
	"github.com/skirmish/skirmish/internal/protocol/wire"
)

func TestChatIsLimitedForTheSeatAndAFloodCostsTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, conns, _ := duel()
		defer r.Stop()
		sender := conns[0]
		say := func(lines int, text string, wantHeard int, wantAnswer wire.ChatRefusal) {
			t.Helper()
			for range lines {
				r.Post(0, sender, wire.Say{Text: text})
			}
			synctest.Wait()
			if got := sender.refusal; conns[1].lines != wantHeard || got.Code != wantAnswer.Code || got.WaitMS != wantAnswer.WaitMS {
				t.Fatalf("%d lines were heard, and the sender was told %+v", conns[1].lines, got)
			}
		}
		tooFast := wire.ChatRefusal{Code: wire.ChatTooFast, WaitMS: 1001}
		say(1, "a\nb", 0, wire.ChatRefusal{Code: wire.ChatInvalid})
		say(room.ChatBurst+1, "hi", room.ChatBurst, tooFast)

		sender = &conn{}
		r.Post(0, sender, wire.Join{})
		say(1, "hi", room.ChatBurst, tooFast)
		time.Sleep(room.ChatInterval)
		say(100, "hi", room.ChatBurst+1, tooFast)
		if refusal, _ := sender.last.(wire.Refusal); refusal.Code != wire.Flooded {
			t.Fatalf("the flooder's last message is %v", sender.last)
		}
	})
}
