package release

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

func TestEachWayToBuild(t *testing.T) {
	const pseudo = "v0.0.0-20260102030405-0123456789ab"
	stock := func(version string) *debug.BuildInfo {
		return &debug.BuildInfo{Main: debug.Module{Path: Module, Version: version}}
	}
	game := func(replacement *debug.Module) *debug.BuildInfo {
		deps := []*debug.Module{{Path: "example.com/other", Version: "v9.0.0"}, {Path: Module, Version: "v1.2.0", Replace: replacement}}
		return &debug.BuildInfo{Main: debug.Module{Path: "chess", Version: "(devel)"}, Deps: deps}
	}
	for _, c := range []struct {
		info      *debug.BuildInfo
		want      string
		fetchable bool
	}{
		{stock("v1.2.0"), "skirmish v1.2.0 GO", true},
		{stock(pseudo), "skirmish " + pseudo + " GO", true},
		{stock("v1.2.0+dirty"), "skirmish v1.2.0+dirty GO", false},
		{stock("(devel)"), "skirmish (devel) GO", false},
		{&debug.BuildInfo{}, "skirmish (devel) GO", false},
		{game(nil), "skirmish v1.2.0 GO, in chess", true},
		{game(&debug.Module{Path: "../skirmish", Version: "(devel)"}), "skirmish v1.2.0 => ../skirmish GO, in chess", false},
		{game(&debug.Module{Path: "example.com/fork", Version: "v1.2.1"}), "skirmish v1.2.0 => example.com/fork@v1.2.1 GO, in chess", true},
	} {
		want := strings.Replace(c.want, "GO", runtime.Version()+" "+runtime.GOOS+"/"+runtime.GOARCH, 1)
		if build := Of(c.info); build.String() != want || build.Fetchable() != c.fetchable {
			t.Errorf("%q, fetchable %t; want %q, %t", build, build.Fetchable(), want, c.fetchable)
		}
	}
}
