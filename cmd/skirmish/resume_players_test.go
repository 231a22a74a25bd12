//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/skirmish/skirmish/client"
	"github.com/skirmish/skirmish/examples/arena"
	"github.com/skirmish/skirmish/examples/tanks"
)

// match is a duel that goes on until its second player surrenders.
type match struct {
	*duel
	players []*follower
	playing sync.WaitGroup
}

// course is how a match has gone for one client, on the match's own clock.
type course struct {
	at time.Duration
	// restoredTo is where the first restore took the client, and lost how far back that was.
	restoredTo, lost time.Duration
	// resumed is when the clock first moved on from there.
	resumed time.Time
}

// follower plays or watches a match, and keeps its course.
type follower struct {
	room *client.Room
	// frames are what a relay client has seen, since it last went back.
	frames []string

	mu       sync.Mutex
	so       course
	restored bool
}

func startMatch(t *testing.T, lobby *server, queue string) *match {
	m := &match{duel: startDuelIn(t, lobby, queue)}
	t.Cleanup(m.playing.Wait)
	for _, room := range m.rooms {
		m.follow(room)
	}
	return m
}

func (m *match) watch(lobby *server) {
	spectator, _ := client.New(client.Options{Lobby: lobby.players})
	room, err := spectator.Watch(m.t.Context(), m.rooms[0].Match().RoomID)
	if err != nil {
		m.t.Fatal(err)
	}
	m.t.Cleanup(room.Close)
	m.follow(room)
}

func (m *match) follow(room *client.Room) {
	p := &follower{room: room}
	play := map[string]func(context.Context) error{"relay": p.relay, "tanks": p.tanks, "arena": p.arena}[m.queue]
	m.players = append(m.players, p)
	m.playing.Go(func() {
		if err := play(m.t.Context()); err != nil {
			m.t.Errorf("%s: %v", m.queue, err)
		}
	})
}

// finish wants one winner and one loser, nobody flagged, and one match seen by all.
func (m *match) finish() {
	m.t.Helper()
	m.both(func(ctx context.Context, i int) error {
		if i == 1 {
			return m.rooms[i].Surrender(ctx)
		}
		result, err := m.rooms[i].Result(ctx)
		if err == nil && (result.Ranks == nil || len(result.Flags) > 0) {
			return fmt.Errorf("%s ended as %+v", m.queue, result)
		}
		return err
	})
	m.playing.Wait()
	m.wantRated()
	for _, p := range m.players[1:] {
		if first := m.players[0].frames; shared(first, p.frames) < min(len(first), len(p.frames)) {
			m.t.Errorf("the clients differ from frame %d", shared(first, p.frames)+1)
		}
	}
}

func shared(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func (p *follower) course() course {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.so
}

// show notes what the client's screen shows. After a restore it may take a few calls to go back.
func (p *follower) show(at time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := &p.so
	if _, paused := p.room.Pause(); c.resumed.IsZero() && p.room.Connection().Resumes > 0 {
		switch {
		case !p.restored || at < c.restoredTo:
			c.restoredTo, c.lost, p.restored = min(at, c.at), c.lost+max(c.at-at, 0), true
		case at > c.restoredTo && !paused:
			c.resumed = time.Now()
		}
	} else if at < c.at && !p.restored {
		return // the restore is under way
	}
	c.at = at
}

func (p *follower) frameTime(frames int) time.Duration {
	return time.Duration(frames) * time.Second / time.Duration(p.room.Match().FrameRate)
}

// relay sends inputs that never repeat. A restore gives it all frames again, and what was kept is what comes the same.
func (p *follower) relay(ctx context.Context) error {
	var before []string
	sent := 0
	for frame := range p.room.Frames(ctx) {
		if frame.Number <= len(p.frames) {
			before, p.frames = slices.Clone(p.frames), p.frames[:frame.Number-1]
		}
		if p.frames = append(p.frames, fmt.Sprint(frame.Events)); frame.Number != len(p.frames) {
			return fmt.Errorf("frame %d follows %d", frame.Number, len(p.frames)-1)
		}
		if before != nil && shared(before, p.frames) == len(p.frames) {
			continue
		} else if before != nil {
			p.show(p.frameTime(len(p.frames) - 1))
			before = nil
		}
		p.show(p.frameTime(frame.Number))
		sent++
		_ = p.room.Send(fmt.Append(nil, sent)) // a spectator's fails
	}
	return nil
}

// tanks drives about without firing, so that nobody wins too soon. The node checks its checksums.
func (p *follower) tanks(ctx context.Context) error {
	session, err := client.NewSession[*tanks.World, tanks.Input](p.room, tanks.Game, client.SessionOptions{})
	if err != nil {
		return err
	}
	for view := range session.Views(ctx, p.frameTime(1)) {
		p.show(p.frameTime(int(session.Confirmed().Frame)))
		_ = session.Send(tanks.Input{X: int8(view.Frame/5%3 - 1), Y: int8(view.Frame/7%3 - 1)}) // it fails only without a connection
	}
	if session.Desynced() {
		return errors.New("a desync")
	}
	return nil
}

func (p *follower) arena(ctx context.Context) error {
	session, err := client.NewStateSession(p.room, arena.Game)
	if err != nil {
		return err
	}
	for scene := range session.Updates(ctx, p.frameTime(1)) {
		if scene.Time() > 0 {
			p.show(scene.Time())
		}
		if err := session.Autoplay(); err != nil {
			return err
		}
	}
	return nil
}
