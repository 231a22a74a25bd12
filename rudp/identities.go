package rudp

import (
	"slices"

	"github.com/skirmish/skirmish/rudp/internal/session"
)

const replacedReason = "replaced by a newer connection"

// enrol lists a connection that a handshake has opened. Until its first packet it competes only
// with others that have sent none, since a delayed Connect must not end a connection in use.
func (l *Listener) enrol(c *Conn) {
	most := l.config.MaxPerIdentity
	if c.surplus = len(l.end.conns) > l.config.MaxConns; c.surplus {
		most = 1
	}
	l.makeRoom(c.identity, false, most-1)
	l.identities[c.identity] = append(l.identities[c.identity], c)
}

// promote makes a connection the newest accepted one of its identity.
func (l *Listener) promote(c *Conn) {
	l.unlist(c)
	replaced := l.makeRoom(c.identity, true, l.config.MaxPerIdentity-1)
	if others := l.identities[c.identity]; !replaced && c.surplus && len(others) > 0 && len(l.end.conns) > l.config.MaxConns {
		l.replace(others[0])
	}
	c.accepted = true
	l.identities[c.identity] = append(l.identities[c.identity], c)
}

// makeRoom keeps the newest of an identity's accepted connections, or of its others, and reports whether any went.
func (l *Listener) makeRoom(identity string, accepted bool, keep int) bool {
	rivals := slices.DeleteFunc(slices.Clone(l.identities[identity]), func(c *Conn) bool { return c.accepted != accepted })
	for _, c := range rivals[:max(0, len(rivals)-keep)] {
		l.replace(c)
	}
	return len(rivals) > keep
}

func (l *Listener) replace(c *Conn) {
	c.replaced = true
	l.unlist(c)
	l.end.touch(c, func(s *session.Session) { s.Dismiss(l.end.now(), replacedReason) })
}

func (l *Listener) unlist(c *Conn) {
	if rest := slices.DeleteFunc(l.identities[c.identity], func(other *Conn) bool { return other == c }); len(rest) > 0 {
		l.identities[c.identity] = rest
	} else {
		delete(l.identities, c.identity)
	}
}
