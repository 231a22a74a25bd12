// Command bench measures Skirmish beside a peer or a baseline in the same run.
//
//	go -C bench run . [-json] NAME
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/skirmish/skirmish/bench/report"
)

// benchmarks is filled by one small file for each name, beside this one.
var benchmarks = map[string]func(*report.Report) error{}

func main() {
	args := slices.DeleteFunc(slices.Clone(os.Args[1:]), func(arg string) bool { return arg == "-json" || arg == "--json" })
	asJSON := len(args) < len(os.Args)-1
	if len(args) != 1 || benchmarks[args[0]] == nil {
		fmt.Fprintf(os.Stderr, "usage: go -C bench run . [-json] %s\n", strings.Join(slices.Sorted(maps.Keys(benchmarks)), "|"))
		os.Exit(2)
	}
	r := report.New(os.Stdout)
	err := benchmarks[args[0]](r)
	if err == nil {
		err = r.Finish(asJSON)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
