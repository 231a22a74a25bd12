package api

import (
	"cmp"
	"maps"
	"slices"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/lobby/alloc"
	"github.com/skirmish/skirmish/internal/protocol"
)

// maxVersionsShown bounds a list that clients can add to, since they choose their logic version.
const maxVersionsShown = 16

type versionRecord struct {
	LogicVersion int `json:"logic_version"`
	Waiting      int `json:"waiting" doc:"Players who are queued with it"`
	Nodes        int `json:"nodes" doc:"The queue's nodes that host it"`
}

// hostsOf returns the queue's game as each node has it that could be given the queue's rooms.
func hostsOf(q *config.Queue, nodes map[string]alloc.Health) (hosts []protocol.Games) {
	for _, node := range nodes {
		games := slices.DeleteFunc(slices.Clone(node.Capacity.Games), func(g protocol.Game) bool { return g.Name != q.Game })
		if len(games) > 0 && !node.Unreachable && !node.Draining && (len(q.Regions) == 0 || slices.Contains(q.Regions, node.Capacity.Region)) {
			hosts = append(hosts, games)
		}
	}
	return hosts
}

// showVersions lists the versions that players wait with or nodes name, the latest first.
func showVersions(game string, waiting map[int]int, hosts []protocol.Games) []versionRecord {
	known := map[int]int{}
	for _, g := range slices.Concat(hosts...) {
		for _, version := range g.LogicVersions {
			known[version] = 0
		}
	}
	maps.Copy(known, waiting)
	versions := slices.SortedFunc(maps.Keys(known), func(a, b int) int { return cmp.Or(cmp.Compare(known[b], known[a]), cmp.Compare(b, a)) })
	versions = versions[:min(len(versions), maxVersionsShown)]
	slices.Sort(versions)
	records := []versionRecord{}
	for _, version := range slices.Backward(versions) {
		record := versionRecord{LogicVersion: version, Waiting: known[version]}
		for _, games := range hosts {
			if games.Hosts(game, version) {
				record.Nodes++
			}
		}
		records = append(records, record)
	}
	return records
}
