package protocol

// Codes of private rooms.
const (
	CodeNoPrivateRooms      Code = "private_rooms_disabled"
	CodeTooManyPrivateRooms Code = "too_many_private_rooms"
	CodeUnknownPrivateRoom  Code = "unknown_private_room"
	CodeNotMember           Code = "not_member"
	CodeNotHost             Code = "not_host"
	CodePrivateRoomFull     Code = "private_room_full"
	CodeNoCapacity          Code = "no_capacity"
)

// PrivateChoice is what a player brings to a private room.
type PrivateChoice struct {
	Choice
	Team *int `json:"team,omitempty" minimum:"0" doc:"Without it, a party mate's team if that has a seat, or else the emptiest"`
}

// HostPrivate is the body of POST /v1/me/private-room.
type HostPrivate struct {
	Queue string `json:"queue" minLength:"1" maxLength:"64" doc:"Gives the game, the teams and the settings"`
	PrivateChoice
}

// JoinPrivate is the body of PUT /v1/me/private-room.
type JoinPrivate struct {
	Code string `json:"code" minLength:"1" maxLength:"64" doc:"In any case, with or without its dash"`
	PrivateChoice
}

// SetTeam is the body of PUT /v1/me/private-room/members/{id}/team.
type SetTeam struct {
	Team int `json:"team" minimum:"0"`
}

// StartPrivate is the body of POST /v1/me/private-room/start.
type StartPrivate struct {
	Bots bool `json:"bots,omitempty" doc:"Give the empty seats to the game's bot"`
}

// PrivateRoom is players who have gathered by a code. They are idle between its matches.
type PrivateRoom struct {
	Code     string          `json:"code" doc:"Lets anyone join. It changes when a member is kicked"`
	Queue    string          `json:"queue"`
	Teams    int             `json:"teams"`
	TeamSize int             `json:"team_size"`
	Members  []PrivateMember `json:"members" doc:"In the order of joining; the first is the host"`
	RoomID   string          `json:"room_id,omitempty" doc:"Its match, while there is one"`
	LeftMS   int64           `json:"left_ms,omitempty" doc:"Without a match: the time until it closes, unless something changes"`
}

// PrivateMember is what the members of a private room see of each other.
type PrivateMember struct {
	PartyMember
	Team int `json:"team"`
}
