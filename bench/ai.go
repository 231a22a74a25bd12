package main

import "github.com/skirmish/skirmish/bench/ai"

func init() { benchmarks["ai"] = ai.Run }
