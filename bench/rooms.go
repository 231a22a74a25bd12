package main

import "github.com/skirmish/skirmish/bench/rooms"

func init() { benchmarks["rooms"] = rooms.Run }
