package main

import "github.com/skirmish/skirmish/bench/kit"

func init() { benchmarks["kit"] = kit.Run }
