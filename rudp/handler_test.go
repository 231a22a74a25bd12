package rudp_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skirmish/skirmish/rudp"
)

func dialWith(t *testing.T, w *world, handler rudp.Handler) *rudp.Conn {
	return must(rudp.Dial(t.Context(), serverAddr, rudp.DialConfig{Key: "key of ", Handler: handler, Socket: w.at(clientAddr)}))
}

// Each message that such a handler sends supersedes the one before, which makes another receipt.
func TestAHandlerMayResendLatestStateOnEveryLoss(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := listen(t, w.at(serverAddr), 0)
		const endless = 1000
		var resends atomic.Int64
		c := dialWith(t, w, rudp.Handler{Receipt: func(c *rudp.Conn, _ uint64, acked bool) {
			if !acked && resends.Add(1) < endless {
				must(0, c.SendTracked(rudp.Latest, []byte("state"), 0))
			}
		}})
		defer c.Close("")
		var batch rudp.Batch
		for range 3 {
			must(0, batch.SendTracked(c, rudp.Latest, []byte("state"), 0))
		}
		batch.Flush()
		(<-s.accepted).expect(t, "state")
		if time.Sleep(time.Second); resends.Load() >= endless {
			t.Error("the receipts never ended")
		}
	})
}

func TestNoCallFollowsClosed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := listen(t, w.at(serverAddr), 0)
		var closed, late atomic.Bool
		c := dialWith(t, w, rudp.Handler{
			Message: func(*rudp.Conn, rudp.Channel, []byte) bool {
				late.Store(closed.Load())
				return false
			},
			Closed: func(*rudp.Conn, error) { closed.Store(true) },
		})
		accepted := <-s.accepted
		accepted.send(t, "never taken")
		accepted.Close("bye")
		<-c.Done()
		if time.Sleep(time.Second); late.Load() {
			t.Error("Message was called after Closed")
		}
	})
}

func TestEveryReceiptComesBeforeClosed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		link := w.behind(mobile, serverAddr)
		listen(t, link, 0)
		var receipts atomic.Int64
		var atClosed int64
		c := dialWith(t, w, rudp.Handler{
			Receipt: func(*rudp.Conn, uint64, bool) { receipts.Add(1) },
			Closed:  func(*rudp.Conn, error) { atClosed = receipts.Load() },
		})
		_ = link.Close()
		sent := int64(0)
		for ; c.SendTracked(rudp.Unreliable, fmt.Append(nil, sent), 0) == nil; sent++ {
			time.Sleep(10 * ms)
		}
		if <-c.Done(); atClosed != sent {
			t.Errorf("%d messages had %d receipts", sent, atClosed)
		}
	})
}
