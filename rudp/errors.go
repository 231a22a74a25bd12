package rudp

import (
	"errors"
	"fmt"

	"github.com/skirmish/skirmish/rudp/internal/session"
	"github.com/skirmish/skirmish/rudp/internal/wire"
)

// Test for these with errors.Is.
var (
	// ErrNoAnswer means that Dial ran out of time. UDP may be blocked, so try another transport.
	ErrNoAnswer = errors.New("rudp: no answer")
	// ErrRefused means that the server answered Dial and said no. The next three say why, and each is also an ErrRefused.
	ErrRefused = errors.New("rudp: refused")
	// ErrWrongKey means that the server does not know the identity, or has another key for it.
	ErrWrongKey = fmt.Errorf("%w: unknown identity or wrong key", ErrRefused)
	// ErrServerFull means that the server takes no connection now, and may later.
	ErrServerFull = fmt.Errorf("%w: the server is full or closing, or this identity connects too often", ErrRefused)
	// ErrVersion means that the server speaks another version of the protocol.
	ErrVersion = fmt.Errorf("%w: the server does not speak version %d", ErrRefused, wire.Version)

	// ErrBackPressure means that the send buffer has no room for the message now. Nothing was queued.
	ErrBackPressure = session.ErrBackPressure
	// ErrTooLarge means that the message is over Conn.MaxMessage.
	ErrTooLarge = session.ErrTooLarge
	// ErrClosed means that the connection has ended or is closing.
	ErrClosed = session.ErrClosed

	// ErrTimeout ends a connection whose peer was silent for Config.Timeout.
	ErrTimeout = session.ErrTimeout
	// ErrNarrowPath ends, at both ends, a connection whose path drops large datagrams while small ones pass.
	// It is also an ErrTimeout. Dialling again will not help, so try another transport.
	ErrNarrowPath = session.ErrNarrowPath
	// ErrReset ends a client's connection whose server has restarted, or has timed it out.
	ErrReset = session.ErrReset
)

// CloseError ends a connection that one side closed.
type CloseError struct {
	Reason      string // as given to Close
	Remote      bool   // the peer closed it
	Undelivered bool   // some of this end's messages may not have arrived
}

func (e *CloseError) Error() string {
	if e.Remote {
		return fmt.Sprintf("rudp: closed by the peer: %q", e.Reason)
	}
	return fmt.Sprintf("rudp: closed: %q", e.Reason)
}

func publicError(err error) error {
	if closed, ok := errors.AsType[*session.Closed](err); ok {
		return (*CloseError)(closed)
	}
	return err
}

func refusalError(why wire.Refusal) error {
	switch why {
	case wire.RefusedKey:
		return ErrWrongKey
	case wire.RefusedFull:
		return ErrServerFull
	case wire.RefusedVersion:
		return ErrVersion
	}
	return fmt.Errorf("%w: code %d", ErrRefused, why)
}
