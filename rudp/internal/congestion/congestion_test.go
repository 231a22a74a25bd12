package congestion

import (
	"testing"
	"time"
)

const ms = time.Millisecond

func (r *RTT) addMany(now time.Duration, n int, sample time.Duration) {
	for range n {
		r.Add(now, sample)
	}
}

func TestOnlyLastingDelayIsRising(t *testing.T) {
	r := NewRTT(0, time.Second)
	r.addMany(0, 50, 60*ms)
	if r.addMany(0, 3, 200*ms); r.Rising() {
		t.Error("a short spike counted")
	}
	if r.Add(0, 200*ms); !r.Rising() || r.Queue() != 140*ms {
		t.Errorf("the queue is put at %v", r.Queue())
	}
	r.Add(baseEpoch, 200*ms)
	if r.Add(2*baseEpoch, 200*ms); r.Rising() {
		t.Error("a longer route still counts as a queue")
	}
}

func TestTheWindowGrowsOnlyWhenUsedAndShrinksOnHeavyLoss(t *testing.T) {
	r, w, now := NewRTT(0, 60*ms), NewWindow(), time.Duration(0)
	round := func(inFlight, lost int) {
		w.Sent(now, packet, inFlight, &r)
		for range lost {
			w.Lost()
		}
		for range lossSample - lost {
			w.Acked(now+60*ms, now, &r)
		}
		now += 60 * ms
	}
	if round(packet, 0); w.Bytes != initialWindow {
		t.Errorf("unused, it became %d", w.Bytes)
	}
	if round(w.Bytes, lossSample/5); w.Bytes <= initialWindow {
		t.Errorf("at 20%% loss it became %d", w.Bytes)
	}
	for range 5 {
		round(w.Bytes, lossSample/2)
	}
	if w.Bytes != minWindow {
		t.Errorf("at 50%% loss it became %d", w.Bytes)
	}
}

func TestTheBudgetWaitsLongerAfterEachQueue(t *testing.T) {
	b, last := NewBudget(), 0
	for range 4 {
		waited := 0
		for ; !b.Ample(); waited++ {
			if waited%10 == 0 {
				b.Lost()
			}
			b.Acked(Light)
		}
		if b.Earn(100); waited <= last || !b.Spend(100, 1) || b.Spend(200, 1) {
			t.Fatalf("after %d packets, and %d before: %+v", waited, last, b)
		}
		b.Acked(Overloaded)
		if b.Earn(100); b.Spend(1, 1) {
			t.Fatal("it spent into a queue")
		}
		last = waited
	}
}
