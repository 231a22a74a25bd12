package wordfilter_test

import (
	"fmt"
	"log"

	"github.com/skirmish/skirmish/kit/wordfilter"
)

func Example() {
	filter, err := wordfilter.New([]string{"bad", "noob*", "苹果"}, []string{"not bad"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(filter.Mask("B.A.D move, noobs"))
	fmt.Println(filter.Mask("not bad, nice badge"))
	fmt.Println(filter.Mask("吃苹 果吗"))
	fmt.Println(filter.Find("so ＢＡＤ"))
	// Output:
	// ***** move, ****s
	// not bad, nice badge
	// 吃***吗
	// [{3 12 bad}]
}
