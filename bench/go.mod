module github.com/skirmish/skirmish/bench

go 1.26.0

require github.com/skirmish/skirmish v0.0.0

require (
	github.com/asaskevich/EventBus v0.0.0-20200907212545-49d423059eef // indirect
	github.com/coregx/ahocorasick v0.3.1 // indirect
	gonum.org/v1/gonum v0.18.0 // indirect
)

replace github.com/skirmish/skirmish => ../
