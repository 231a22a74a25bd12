package main

import "github.com/skirmish/skirmish/bench/lobby"

func init() { benchmarks["lobby"] = lobby.Run }
