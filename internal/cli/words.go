package cli

import (
	"github.com/spf13/pflag"

	"github.com/skirmish/skirmish/kit/wordfilter"
)

// wordLists are the files behind a server's word filter.
type wordLists struct{ words, allow string }

func (l *wordLists) add(flags *pflag.FlagSet) {
	flags.StringVar(&l.words, "words", "", "a `FILE` of words that a node masks in chat and a lobby refuses in names, as the filter command reads it")
	flags.StringVar(&l.allow, "allow", "", "a `FILE` of words and phrases in which a match of --words does not count")
}

// mildWords is what serve masks until it is given a list or a configuration, so that chat is civil from the first run.
var mildWords = []string{"crap", "damn", "dumb", "idiot*", "loser", "losers", "moron*", "noob*", "stupid", "you suck"}

// load returns nil, which matches nothing, if there is no list.
func (l wordLists) load() (*wordfilter.Filter, error) {
	switch {
	case l.words != "":
		return wordfilter.Load(l.words, l.allow)
	case l.allow != "":
		return nil, usagef("--allow needs --words")
	}
	return nil, nil
}
