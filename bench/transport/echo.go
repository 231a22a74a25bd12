package transport

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/skirmish/skirmish/bench/gauge"
)

const (
	echoConns = 1000
	// serverVariable names the contender that a child process is to be the echo server of.
	serverVariable = "SKIRMISH_BENCH_ECHO_SERVER"
	// socketBuffer is what rudp asks for, given to every server alike.
	socketBuffer = 4 << 20
)

// usage is what an echo server has done and holds.
type usage struct {
	cpu    time.Duration
	echoes int64
	heap   int64
}

func listenLoopback() (*net.UDPConn, error) {
	return net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
}

// serveEcho is the child process. It prints its address, and then its usage for each line of input.
// The heap is measured only for the line "heap", since collecting it takes CPU.
func serveEcho(c contender) error {
	socket, err := listenLoopback()
	if err != nil {
		return err
	}
	_ = socket.SetReadBuffer(socketBuffer)
	var echoes atomic.Int64
	if _, err = c.serve(socket, func(s send) receive {
		return func(message []byte) {
			if s(message) == nil {
				echoes.Add(1)
			}
		}
	}); err != nil {
		return err
	}
	fmt.Println(socket.LocalAddr())
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		heap := 0.0
		if lines.Text() == "heap" {
			heap = gauge.LiveHeap()
		}
		fmt.Println(int64(cpuTime()), echoes.Load(), int64(heap))
	}
	return nil
}

// echoServer is the parent's handle on a child process.
type echoServer struct {
	addr *net.UDPAddr
	in   io.WriteCloser
	out  *bufio.Reader
}

func startEchoServer(name string, cleanUp *cleanUps) (*echoServer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, "transport")
	cmd.Env, cmd.Stderr = append(os.Environ(), serverVariable+"="+name), os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	cleanUp.add(func() { _, _ = in.Close(), cmd.Wait() }, in)
	s := &echoServer{in: in, out: bufio.NewReader(out)}
	var address string
	if _, err := fmt.Fscanln(s.out, &address); err != nil {
		return nil, fmt.Errorf("echo server: %w", err)
	}
	s.addr, err = net.ResolveUDPAddr("udp", address)
	return s, err
}

func (s *echoServer) ask(what string) (u usage, err error) {
	if _, err = fmt.Fprintln(s.in, what); err == nil {
		_, err = fmt.Fscanln(s.out, &u.cpu, &u.echoes, &u.heap)
	}
	return u, err
}

// echo is what a server spent.
type echo struct {
	micros float64 // of CPU for each message echoed
	heap   float64 // live bytes for each connection
}

// measureEcho has echoConns clients on loopback send 30 messages a second each, for a number of ticks.
func measureEcho(name string, ticks int) (echo, error) {
	var cleanUp cleanUps
	defer cleanUp.run()
	server, err := startEchoServer(name, &cleanUp)
	if err != nil {
		return echo{}, err
	}
	idle, err := server.ask("heap")
	if err != nil {
		return echo{}, err
	}
	var answered atomic.Int64
	clients := make([]send, echoConns)
	for i := range clients {
		socket, err := listenLoopback()
		if err != nil {
			return echo{}, err
		}
		s, stop, err := contenders[name].dial(context.Background(), socket, server.addr, func([]byte) { answered.Add(1) })
		if err != nil {
			return echo{}, err
		}
		cleanUp.add(stop, socket)
		clients[i] = s
	}

	sent := 0
	load := func(ticks int) (usage, error) {
		start, message := time.Now(), make([]byte, messageSize)
		for i := range ticks * echoConns {
			time.Sleep(time.Until(start.Add(time.Duration(i) * tick / echoConns)))
			if err := clients[i%echoConns](message); err != nil {
				return usage{}, err
			}
			sent++
		}
		if !await(drainLimit, func() bool { return answered.Load() == int64(sent) }) {
			return usage{}, fmt.Errorf("%d of %d messages were echoed", answered.Load(), sent)
		}
		return server.ask("cpu")
	}
	before, err := load(int(warmUp / tick))
	if err != nil {
		return echo{}, err
	}
	after, err := load(ticks)
	if err != nil {
		return echo{}, err
	}
	busy, err := server.ask("heap")
	return echo{
		micros: float64((after.cpu - before.cpu).Microseconds()) / float64(after.echoes-before.echoes),
		heap:   float64(busy.heap-idle.heap) / echoConns,
	}, err
}
