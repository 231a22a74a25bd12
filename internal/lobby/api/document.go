package api

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

// schemaNames has the schemas that are not named after their Go types, most of them to agree with the SDKs.
// Generated clients use these names, so a type that is renamed needs an entry.
var schemaNames = map[string]string{
	"Event":            "Transition",
	"Match":            "PastMatch",
	"MatchSeat":        "PastSeat",
	"Me":               "Player",
	"Member":           "ExportedMember",
	"Outcome":          "ResultRecord",
	"Pass":             "SpectatorPass",
	"QueueRules":       "Rules",
	"RoleSeats":        "Role",
	"ShownPrivateRoom": "PrivateRoomRecord",
}

func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	if item, isPage := strings.CutPrefix(name, "Page"); isPage {
		return cmp.Or(schemaNames[item], item) + "Page"
	}
	return cmp.Or(schemaNames[name], name)
}

// newDocument returns the OpenAPI document without routes. A player's operation is named as its method in the SDKs.
func newDocument() *huma.OpenAPI {
	document := huma.DefaultConfig("Skirmish lobby", "1").OpenAPI
	document.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	// huma does not heed the option "string" of a JSON tag, with which these ids travel.
	document.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[store.PlayerID](), reflect.TypeFor[string]())
	document.Tags = []*huma.Tag{
		{Name: "player", Description: "On the player listener."},
		{Name: "operator", Description: "On the admin listener."},
		{Name: "node", Description: "On the admin listener, for battle nodes."},
	}
	document.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"player_token": {Type: "http", Scheme: "bearer", Description: "The token from a login."},
		"admin_token":  {Type: "http", Scheme: "bearer", Description: "SKIRMISH_ADMIN_TOKEN."},
		"node_secret":  {Type: "http", Scheme: "bearer", Description: "SKIRMISH_NODE_SECRET."},
	}
	return document
}
