module github.com/skirmish/skirmish/bench

go 1.26

require github.com/skirmish/skirmish v0.0.0

replace github.com/skirmish/skirmish => ../
