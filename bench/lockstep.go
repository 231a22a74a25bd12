package main

import "github.com/skirmish/skirmish/bench/lockstep"

func init() { benchmarks["lockstep"] = lockstep.Run }
