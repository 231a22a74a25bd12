package cli

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/skirmish/skirmish/internal/certs/certstest"
)

var (
	metricName = regexp.MustCompile(`\b(?:skirmish|process|go)_\w+`)
	labelUse   = regexp.MustCompile(`\b(?:by|without) \(([\w, ]+)\)|(\w+)(?:=|!=|=~|!~)"|\$labels\.(\w+)|\{\{(\w+)\}\}`)
	// scrapeLabels are added by Prometheus, and le by each histogram.
	scrapeLabels = []string{"job", "instance", "namespace", "pod", "le"}
)

// catalogue describes each metric of a server, by name, whether or not it has a sample.
type catalogue map[string]string

func newCatalogue(t *testing.T) catalogue {
	registry := prometheus.NewRegistry()
	newRegistry = func() *prometheus.Registry { return registry }
	defer func() { newRegistry = prometheus.NewRegistry }()
	chain, key := certstest.NewAuthority(t).Issue("host")
	startCommand(t, "serve", "--data", t.TempDir(), "--tls-cert", certstest.NewFile(t, chain, key).Path)
	descriptions, c := make(chan *prometheus.Desc), catalogue{}
	go func() {
		defer close(descriptions)
		registry.Describe(descriptions)
	}()
	for description := range descriptions {
		_, labels, _ := strings.Cut(description.String(), "constLabels:")
		c[metricName.FindString(description.String())] = labels
	}
	return c
}

// unknown returns the metrics of a query that do not exist, and the labels that none of the others has.
func (c catalogue) unknown(query string) (names []string) {
	labels := slices.Clone(scrapeLabels)
	for _, name := range metricName.FindAllString(query, -1) {
		described, exists := c[regexp.MustCompile(`(_seconds)_(?:bucket|count|sum)$`).ReplaceAllString(name, "$1")]
		if !exists {
			names = append(names, name)
		}
		labels = append(labels, regexp.MustCompile(`\w+`).FindAllString(described, -1)...)
	}
	for _, use := range labelUse.FindAllStringSubmatch(query, -1) {
		for label := range strings.SplitSeq(strings.Join(use[1:], ""), ", ") {
			if !slices.Contains(labels, label) {
				names = append(names, label)
			}
		}
	}
	return names
}

type panelQuery struct{ Expr, LegendFormat string }

func dashboardQueries(t *testing.T) (queries []panelQuery) {
	var dashboard struct {
		Panels []struct{ Targets []panelQuery }
	}
	if err := json.Unmarshal(readDeployed(t, "dashboard.json"), &dashboard); err != nil {
		t.Fatal(err)
	}
	for _, panel := range dashboard.Panels {
		queries = append(queries, panel.Targets...)
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no queries")
	}
	return queries
}

func TestDeployNamesOnlyMetricsThatExist(t *testing.T) {
	c := newCatalogue(t)
	planted := `sum by (le, queues) (skirmish_lobby_wait_seconds_bucket{queue="q"}) / skirmish_node_room{state!="x"}`
	if got := fmt.Sprint(c.unknown(planted)); got != "[skirmish_node_room queues state]" {
		t.Errorf("in a query with three mistakes, found %s", got)
	}

	queries := []string{string(readDeployed(t, "prometheus-adapter.yaml"))}
	for _, query := range dashboardQueries(t) {
		queries = append(queries, query.Expr+" "+query.LegendFormat)
	}
	var alerts struct {
		Groups []struct {
			Rules []struct {
				Alert, Expr string
				Annotations struct{ Summary string }
			}
		}
	}
	if err := yaml.Unmarshal(readDeployed(t, "alerts.yaml"), &alerts); err != nil || len(alerts.Groups) == 0 {
		t.Fatalf("no alerts: %v", err)
	}
	runbook := string(readDeployed(t, "../docs/runbook.md"))
	for _, group := range alerts.Groups {
		for _, rule := range group.Rules {
			queries = append(queries, rule.Expr+" "+rule.Annotations.Summary)
			if !strings.Contains(runbook, "| `"+rule.Alert+"` |") {
				t.Errorf("the runbook lacks %s", rule.Alert)
			}
		}
	}
	for _, page := range []string{"operations", "exposure", "deploy", "runbook", "rollouts"} {
		queries = append(queries, metricName.FindAllString(string(readDeployed(t, "../docs/"+page+".md")), -1)...)
	}
	for _, query := range queries {
		if names := c.unknown(query); names != nil {
			t.Errorf("there is no %v, as in: %s", names, query)
		}
	}
}

func TestTheManualListsEveryMetric(t *testing.T) {
	listed := map[string]bool{}
	for page, prefix := range map[string]string{"operations": "", "rooms": "skirmish_node_", "resume": "skirmish_node_"} {
		_, section, _ := strings.Cut(string(readDeployed(t, "../docs/"+page+".md")), "\n## Metrics\n")
		section, _, _ = strings.Cut(section, "\n## ")
		for _, row := range regexp.MustCompile(`(?m)^\|[^|…]*\|`).FindAllString(section, -1) {
			for _, name := range regexp.MustCompile("`(\\w+)").FindAllStringSubmatch(row, -1) {
				listed[prefix+name[1]] = true
			}
		}
	}
	for name := range newCatalogue(t) {
		if strings.HasPrefix(name, "skirmish_") && !listed[name] {
			t.Errorf("no table of metrics has %s", name)
		}
		delete(listed, name)
	}
	for name := range listed {
		t.Errorf("the manual lists %s, which does not exist", name)
	}
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, query := range dashboardQueries(t) {
		rules += fmt.Sprintf("  - {record: query%d, expr: %q}\n", i, strings.ReplaceAll(query.Expr, "$__rate_interval", "1m"))
	}
	if out, err := tool(t, "promtool", "check", "rules", certstest.NewFile(t, []byte(rules)).Path); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
