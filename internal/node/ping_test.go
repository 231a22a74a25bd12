package node

import (
	"testing"

	"github.com/skirmish/skirmish/internal/protocol/wire"
)

func TestAPingIsAnsweredBeforeTheStart(t *testing.T) {
	r := start(t)
	r.allocate("r", 0, 1)
	equal(t, await[wire.Pong](r.join("r", 0, 0).send(wire.Ping{Token: 7})), wire.Pong{Token: 7})
}
