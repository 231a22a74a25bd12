package protocol

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
)

// Spectators tells a node who may watch a room.
type Spectators struct {
	// Secret is new for each attempt, and no player ever sees it.
	Secret  string `json:"secret"`
	DelayMS int64  `json:"delay_ms"`
	Limit   int    `json:"limit"`
}

// Key is the key of one spectator's pass. A node can check a pass without asking the lobby.
func (s Spectators) Key(spectator string) string {
	mac := hmac.New(sha256.New, []byte(s.Secret))
	mac.Write([]byte(spectator))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// Pass answers POST /v1/rooms/{room_id}/spectators. It lasts as long as the match.
type Pass struct {
	RoomID    string `json:"room_id"`
	Spectator string `json:"spectator" doc:"The name to give the node, which is the caller's player id"`
	Key       string `json:"key" doc:"The secret that proves that name"`
	DelayMS   int64  `json:"delay_ms" doc:"How far behind the match its frames come"`
	Entry
}
