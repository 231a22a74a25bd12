package main

import "github.com/skirmish/skirmish/bench/transport"

func init() { benchmarks["transport"] = transport.Run }
