package bt

import (
	"errors"
	"fmt"
	"math"

	"github.com/skirmish/skirmish/kit/bt/internal/script"
)

var errNoGenerator = errors.New("it needs a generator, and NewAgent was given none")

func weightsPort() Port {
	p := Input[string]("weights", "a number or {key} for each child, such as 3;1;{rage}. Equal if left out").written(listSyntax)
	p.check = checkWeight
	return p
}

// checkWeight keeps to the range of a float32, so that no sum of weights overflows.
func checkWeight(v script.Value) error {
	if v.Numeric && 0 <= v.Num && v.Num <= math.MaxFloat32 {
		return nil
	}
	return fmt.Errorf("%s is not a weight: a finite number, 0 or more", v.Describe())
}

// A random selector's word holds its running child plus one, above a bit that says that
// a child failed. Its marks are the children that it has tried.
func tickRandomSelector(r *runner, n *node) Status {
	resume, tried := &r.words[n.state], r.marks(n)
	for {
		i := int(*resume>>1) - 1
		if i < 0 {
			var err error
			if i, err = draw(r, n, tried); err != nil {
				return r.fail(n, err)
			}
		}
		if i < 0 {
			break
		}
		tried.set(i)
		*resume &= 1
		switch r.tick(n.children[i]) {
		case Running:
			*resume |= int64(i+1) << 1
			return Running
		case Success:
			return r.finish(n, Success)
		case Failure:
			*resume = 1
		}
	}
	for i := range n.children {
		if !tried.has(i) || *resume == 1 {
			return r.finish(n, Failure)
		}
	}
	return r.finish(n, Skipped)
}

// draw picks by weight among the children not yet tried, or returns -1.
func draw(r *runner, n *node, tried marks) (int, error) {
	if r.rng == nil {
		return 0, errNoGenerator
	}
	weights := n.ports[0].list
	weight := func(i int) float64 {
		switch {
		case tried.has(i):
			return 0
		case weights == nil:
			return 1
		}
		return weights[i].value(r).Num
	}
	for i := range weights {
		v := weights[i].value(r)
		if v.Kind == script.Unset {
			return 0, fmt.Errorf("weights: %s is not set", weights[i].key)
		}
		if err := checkWeight(v); err != nil {
			return 0, fmt.Errorf("weights: %w", err)
		}
	}
	total, last := 0.0, -1
	for i := range n.children {
		if w := weight(i); w > 0 {
			total, last = total+w, i
		}
	}
	if last < 0 {
		return -1, nil
	}
	point, sum := r.rng.Float64()*total, 0.0
	for i := range last {
		if sum += weight(i); point < sum {
			return i, nil
		}
	}
	return last, nil
}
