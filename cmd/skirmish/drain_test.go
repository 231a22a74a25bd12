//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/skirmish/skirmish/client"
)

// operate calls the operator API and decodes its answer.
func operate[T any](s *server, method, path string) (answer T) {
	s.t.Helper()
	request, _ := http.NewRequestWithContext(s.t.Context(), method, s.admin+"/v1/admin/"+path, nil)
	request.Header.Set("Authorization", "Bearer "+adminToken)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s %s: %s, %v", method, path, response.Status, err)
	}
	return answer
}

func (s *server) awaitNodeState(id, state string) {
	s.t.Helper()
	until(s.t, id+" is "+state, func() bool {
		for _, n := range operate[struct{ Items []struct{ ID, State string } }](s, http.MethodGet, "nodes").Items {
			if n.ID == id {
				return n.State == state
			}
		}
		return false
	})
}

func (s *server) awaitLog(text string) {
	s.t.Helper()
	until(s.t, fmt.Sprintf("%s logs %q", s.name, text), func() bool { return strings.Contains(s.log(), text) })
}

func (s *server) awaitExit(code int) {
	s.t.Helper()
	until(s.t, s.name+" exits", func() bool { return !s.alive() })
	if s.cmd.ProcessState.ExitCode() != code {
		s.t.Fatalf("%s ended with %v, want exit status %d", s.name, s.cmd.ProcessState, code)
	}
}

func TestADrainedNodeFinishesItsMatchAndIsNotLost(t *testing.T) {
	t.Parallel()
	c := startCluster(t, relayQueue, 1, "--max-rooms", "7")
	n := c.nodes[0]
	for _, drain := range []func(){
		func() { operate[any](c.lobby, http.MethodPost, "nodes/node0/drain") },
		func() { n.signal(syscall.SIGTERM) },
	} {
		d := startDuel(t, c.lobby)
		until(t, "six rooms are free", func() bool {
			return n.metric("skirmish_node_free_rooms") == 6 && c.lobby.metric("skirmish_lobby_free_rooms") == 6
		})
		drain()
		c.lobby.awaitNodeState("node0", "draining")
		until(t, "the node drains, and no room is free", func() bool {
			return n.metric("skirmish_node_draining") == 1 && n.metric("skirmish_node_free_rooms") == 0 && c.lobby.metric("skirmish_lobby_free_rooms") == 0
		})
		n.awaitReady()
		d.play(3)
		d.finish()
		n.awaitExit(0)
		d.wantRated()
		if _, err := get(c.lobby.admin+"/v1/admin/rooms/"+d.rooms[0].Match().RoomID+"/replay", adminToken); err != nil {
			t.Errorf("the replay: %v", err)
		}
		c.lobby.awaitNodeState("node0", "stopped")
		n.start()
		c.lobby.awaitNodeState("node0", "accepting")
	}
	if lost := c.lobby.metric("skirmish_lobby_nodes_lost_total"); lost != 0 {
		t.Errorf("%v nodes count as lost", lost)
	}
}

func TestServeStops(t *testing.T) {
	t.Parallel()
	start := func(t *testing.T, flags ...string) (*server, *duel, string) {
		t.Parallel()
		data := t.TempDir()
		s := startServer(t, "serve", secrets, append([]string{"serve", "--data", data}, flags...)...)
		d := startDuel(t, s)
		d.play(1)
		return s, d, filepath.Join(data, "skirmish.db")
	}
	t.Run("after its match at SIGTERM", func(t *testing.T) {
		s, d, _ := start(t)
		s.signal(syscall.SIGTERM)
		s.awaitLog("draining")
		d.play(1)
		d.finish()
		s.awaitExit(0)
		s.start()
		s.awaitReady()
		d.wantRated()
	})
	t.Run("in good order without waiting at Ctrl-C", func(t *testing.T) {
		s, _, db := start(t)
		s.signal(syscall.SIGINT)
		s.awaitExit(0)
		if got := audit(t, db); !strings.Contains(got, auditedRooms(1, s)+" (0 live)") {
			t.Error(got)
		}
	})
	t.Run("and keeps its match for the next start at the deadline", func(t *testing.T) {
		s, d, db := start(t, "--drain-timeout", "0")
		s.signal(syscall.SIGTERM)
		s.awaitExit(0)
		if got := audit(t, db); !strings.Contains(got, auditedRooms(1, s)+" (1 live)") {
			t.Error(got)
		}
		s.start()
		s.awaitLog("match resumed")
		d.finish()
		d.wantRated()
	})
	t.Run("at once at a second signal", func(t *testing.T) {
		s, _, _ := start(t, "--drain-timeout", "1h")
		s.signal(syscall.SIGINT)
		s.awaitLog("Ctrl-C again")
		s.signal(syscall.SIGINT)
		s.awaitExit(130)
	})
}

func TestAStoppingLobbyFailsItsProbeAndServesOn(t *testing.T) {
	t.Parallel()
	s := startServer(t, "lobby", secrets, "lobby", "--config", writeFile(t, relayQueue), "--db", filepath.Join(t.TempDir(), "db"), "--stop-delay", "1h")
	s.signal(syscall.SIGTERM)
	s.awaitLog("stopping")
	if _, err := get(s.admin+"/readyz", ""); err == nil || !strings.Contains(err.Error(), "503") {
		t.Errorf("/readyz: %v", err)
	}
	enqueue(t, s, client.Ticket{Queue: "relay"})
}

func enqueue(t *testing.T, lobby *server, ticket client.Ticket) *client.Client {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	c, err := client.New(client.Options{Lobby: lobby.players})
	if err == nil {
		_, err = c.Enqueue(ctx, ticket)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}
