package redisstore_test

import (
	"context"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/skirmish/skirmish/kit/dirty"
	"github.com/skirmish/skirmish/kit/dirty/internal/storetest"
	"github.com/skirmish/skirmish/kit/dirty/redisstore"
)

// server is a real Redis of the test's own, which writes every command to disk.
type server struct {
	t         *testing.T
	dir, port string
	process   *exec.Cmd
	client    *redis.Client
}

func newServer(t *testing.T) *server {
	if _, err := exec.LookPath("redis-server"); err != nil {
		if os.Getenv("SKIRMISH_TEST_REQUIRE_TOOLS") != "" {
			t.Fatalf("SKIRMISH_TEST_REQUIRE_TOOLS is set: %v", err)
		}
		t.Skip("redis-server is not installed")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	storetest.Must(t, err)
	address := listener.Addr().(*net.TCPAddr)
	storetest.Must(t, listener.Close())
	s := &server{t: t, dir: t.TempDir(), port: strconv.Itoa(address.Port)}
	s.client = redis.NewClient(&redis.Options{Addr: address.String(), MaxRetries: -1, DialerRetries: 1, ContextTimeoutEnabled: true})
	t.Cleanup(func() {
		_ = s.client.Close()
		s.kill()
	})
	s.start()
	return s
}

func (s *server) start() {
	s.process = exec.Command("redis-server", "--bind", "127.0.0.1", "--port", s.port, "--dir", s.dir,
		"--save", "", "--appendonly", "yes", "--appendfsync", "always")
	storetest.Must(s.t, s.process.Start())
	ownID := "process_id:" + strconv.Itoa(s.process.Process.Pid) + "\r"
	ctx, cancel := context.WithTimeout(s.t.Context(), 30*time.Second)
	defer cancel()
	for poll := time.Tick(10 * time.Millisecond); ; <-poll {
		if conn, err := net.Dial("tcp", s.client.Options().Addr); err == nil {
			_ = conn.Close()
			if strings.Contains(s.client.Info(ctx, "server").Val(), ownID) && s.client.Ping(ctx).Err() == nil {
				return
			}
		}
		storetest.Must(s.t, ctx.Err())
	}
}

func (s *server) kill() {
	if s.process.Process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
	}
}

func TestStore(t *testing.T) {
	s := newServer(t)
	storetest.Must(t, s.client.Set(t.Context(), "hero:cursed", "not a hash", 0).Err())
	storetest.Exercise(t, redisstore.New(s.client, "hero:"), func(key string) {
		storetest.Must(t, s.client.Del(t.Context(), "hero:"+key).Err())
	})
	if got := s.client.HGet(t.Context(), "hero:ann", "bag").Val(); got != `{"potion":4}` {
		t.Errorf("the hash holds %q", got)
	}
}

// interrupted calls back before each batch.
type interrupted struct {
	dirty.Store
	before func()
}

func (s interrupted) Save(ctx context.Context, records []dirty.Record) error {
	s.before()
	return s.Store.Save(ctx, records)
}

func TestRedisKilledMidFlushAndRestarted(t *testing.T) {
	const heroes = 600 // three batches
	s, batches := newServer(t), 0
	store := redisstore.New(s.client, "")
	saver := storetest.NewSaver(t, interrupted{store, func() {
		if batches++; batches == 5 {
			s.kill()
		}
	}})
	hero := storetest.Sample()
	putAll := func() {
		for i := range heroes {
			storetest.Must(t, saver.Put(strconv.Itoa(i), hero))
		}
	}
	putAll()
	storetest.Must(t, saver.Flush(t.Context()))
	hero.Gold = 100
	putAll()
	if err := saver.Flush(t.Context()); err == nil || saver.Pending() == 0 || saver.Pending() == heroes {
		t.Fatalf("got %v, with %d pending", err, saver.Pending())
	}
	hero.Name = "changed during the outage"
	putAll()
	if saver.Close(t.Context()) == nil {
		t.Fatal("closed with Redis down")
	}
	s.start()
	storetest.Must(t, saver.Close(t.Context()))
	for i := range heroes {
		storetest.Expect(t, store, strconv.Itoa(i), hero)
	}
}
