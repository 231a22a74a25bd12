package kit

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"

	"github.com/coregx/ahocorasick"

	"github.com/skirmish/skirmish/bench/gauge"
	"github.com/skirmish/skirmish/bench/report"
	"github.com/skirmish/skirmish/kit/wordfilter"
)

const (
	chatLines   = 50_000
	plantEvery  = 10   // one line in this many holds a listed word
	commonHanzi = 3500 // the size of China's table of everyday characters
	// englishLetters holds each letter about as often as English does.
	englishLetters = "eeeeeeeeeeeetttttttttaaaaaaaaoooooooiiiiiiinnnnnnnsssssshhhhhhrrrrrrddddllllcccuuummwwffggyyppbvkjxqz"
)

// randomWord is English or Chinese with equal chance, and has between the given numbers of letters or of characters.
func randomWord(rng *rand.Rand, minLetters, maxLetters, minHanzi, maxHanzi int) string {
	var word []rune
	if rng.IntN(2) == 0 {
		for range minLetters + rng.IntN(maxLetters-minLetters+1) {
			word = append(word, rune(englishLetters[rng.IntN(len(englishLetters))]))
		}
	} else {
		for range minHanzi + rng.IntN(maxHanzi-minHanzi+1) {
			word = append(word, '一'+5*rng.Int32N(commonHanzi))
		}
	}
	return string(word)
}

func chatWorkload(entries int) (words, lines []string) {
	rng := rand.New(rand.NewPCG(1, uint64(entries)))
	for listed := map[string]bool{}; len(words) < entries; {
		if word := randomWord(rng, 5, 10, 2, 4); !listed[word] {
			words, listed[word] = append(words, word), true
		}
	}
	for i := range chatLines {
		var parts []string
		if i%plantEvery == 0 {
			parts = append(parts, words[rng.IntN(len(words))])
		}
		for len(strings.Join(parts, " ")) < 40 {
			parts = append(parts, randomWord(rng, 2, 8, 1, 5))
		}
		rng.Shuffle(len(parts), func(a, b int) { parts[a], parts[b] = parts[b], parts[a] })
		lines = append(lines, strings.Join(parts, " "))
	}
	return words, lines
}

func wordFilter(r *report.Report) error {
	if err := filterList(r, 10_000, 0.7, 0); err != nil {
		return err
	}
	return filterList(r, 100_000, 0.5, 0.1)
}

// filterList measures one size of list. A memory limit of 0 means that there is no such ratio.
func filterList(r *report.Report, entries int, timeLimit, memoryLimit float64) (err error) {
	words, lines := chatWorkload(entries)
	byteLines, size := make([][]byte, len(lines)), 0
	for i, line := range lines {
		byteLines[i], size = []byte(line), size+len(line)
	}

	var ours *wordfilter.Filter
	var theirs *ahocorasick.Automaton
	empty := gauge.LiveHeap()
	ourBuild := timed(func() { ours, err = wordfilter.New(strings.Fields(strings.Join(words, " ")), nil) }) // a copy, so that its text counts
	if err != nil {
		return err
	}
	ourBytes := gauge.LiveHeap() - empty
	theirBuild := timed(func() { theirs, err = ahocorasick.NewBuilder().AddStrings(words).Build() })
	if err != nil {
		return err
	}
	theirBytes := gauge.LiveHeap() - empty - ourBytes
	runtime.KeepAlive(words)
	for i := 0; i < len(lines); i += plantEvery {
		if !ours.Contains(lines[i]) || !theirs.IsMatch(byteLines[i]) {
			return fmt.Errorf("the listed word in %q was missed", lines[i])
		}
	}

	times := race(len(lines),
		each(lines, func(line string) { ours.Find(line) }),
		each(byteLines, func(line []byte) { theirs.FindAllOverlapping(line) }),
		each(lines, func(line string) { ours.Contains(line) }),
		each(byteLines, func(line []byte) { theirs.IsMatch(line) }),
		each(lines, func(line string) { ours.Mask(line) }),
	)
	mib := func(bytes float64) string { return fmt.Sprintf("%.1f MiB", bytes/(1<<20)) }
	r.Table(fmt.Sprintf("Word filter: %d entries, lines of %.1f bytes", entries, float64(size)/chatLines),
		[]string{"", "find all", "contains", "mask", "memory", "build"},
		[]string{"wordfilter", ns(times[0]), ns(times[2]), ns(times[4]), mib(ourBytes), ms(ourBuild)},
		[]string{"coregx/ahocorasick", ns(times[1]), ns(times[3]), "", mib(theirBytes), ms(theirBuild)},
	)
	// The worse of the two searches counts.
	r.Ratio(fmt.Sprintf("filter_time_%dk", entries/1000), max(times[0]/times[1], times[2]/times[3]), 1, timeLimit)
	if memoryLimit > 0 {
		r.Ratio(fmt.Sprintf("filter_memory_%dk", entries/1000), ourBytes, theirBytes, memoryLimit)
	}
	return nil
}

func each[T any](items []T, use func(T)) func() {
	return func() {
		for _, item := range items {
			use(item)
		}
	}
}
