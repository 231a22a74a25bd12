package main

import "github.com/skirmish/skirmish/bench/match"

func init() { benchmarks["match"] = match.Run }
