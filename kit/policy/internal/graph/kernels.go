package graph

import "math"

// multiply multiplies each row of a by the matrix b, whose rows have the given width.
func multiply(width int) kernel {
	return func(out, a, b []float32) {
		clear(out)
		for height := len(b) / width; len(out) > 0; out, a = out[width:], a[height:] {
			sums, x, rows := out[:width], a[:height], b
			for ; len(x) >= 8; x, rows = x[8:], rows[8*width:] {
				addEightRows(sums, (*[8]float32)(x), rows)
			}
			for row, v := range x {
				for i, w := range rows[row*width:][:len(sums)] {
					sums[i] += v * w
				}
			}
		}
	}
}

// addEightRows adds rows to sums, each times its factor. The factors stay in registers,
// and the brackets spare each addition from waiting for the one before.
func addEightRows(sums []float32, factors *[8]float32, rows []float32) {
	n := len(sums)
	r0, r1, r2, r3 := rows[:n], rows[n:][:n], rows[2*n:][:n], rows[3*n:][:n]
	r4, r5, r6, r7 := rows[4*n:][:n], rows[5*n:][:n], rows[6*n:][:n], rows[7*n:][:n]
	a, b, c, d, e, f, g, h := factors[0], factors[1], factors[2], factors[3], factors[4], factors[5], factors[6], factors[7]
	for i := range sums {
		sums[i] += (a*r0[i] + b*r1[i]) + (c*r2[i] + d*r3[i]) + ((e*r4[i] + f*r5[i]) + (g*r6[i] + h*r7[i]))
	}
}

func add(out, a, b []float32) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = a[i] + b[i]
	}
}

func scale(factor float32) kernel {
	return func(out, a, _ []float32) {
		for i, v := range a {
			out[i] = v * factor
		}
	}
}

func relu(out, a, _ []float32) {
	for i, v := range a {
		out[i] = max(v, 0)
	}
}

const (
	tanhSteps = 64 // table entries for each unit
	tanhReach = 10 // from here on, tanh is ±1 in a float32
	tanhSize  = 2048
	// tanhRounder is so large that adding it rounds a float32 to a multiple of
	// 1/tanhSteps, and leaves that multiple in the sum's low bits.
	tanhRounder = 3 << 22 / tanhSteps
)

// tanhTable holds tanh(i/tanhSteps) at i modulo its size.
var tanhTable = func() (table [tanhSize]float32) {
	for i := -tanhReach * tanhSteps; i <= tanhReach*tanhSteps; i++ {
		table[i&(tanhSize-1)] = float32(math.Tanh(float64(i) / tanhSteps))
	}
	return table
}()

// tanh takes two terms of the Taylor series around the nearest table entry, which is
// right to 3e-7. With math.Tanh, it would cost a small network as much as its products.
func tanh(out, a, _ []float32) {
	out = out[:len(a)]
	for i, v := range a {
		if !(v*v < tanhReach*tanhReach) {
			out[i] = min(max(v, -1), 1)
			continue
		}
		rounded := float32(v + tanhRounder)
		t, d := tanhTable[math.Float32bits(rounded)%tanhSize], v-(rounded-tanhRounder)
		out[i] = t + (1-t*t)*d*(1-t*d)
	}
}

func sigmoid(out, a, _ []float32) {
	for i, v := range a {
		out[i] = float32(1 / (1 + math.Exp(-float64(v))))
	}
}

// softmax normalises each run of length numbers that lie stride apart.
func softmax(length, stride int) kernel {
	return func(out, a, _ []float32) {
		for block := 0; block < len(a); block += length * stride {
			end := block + length*stride
			for first := block; first < block+stride; first++ {
				top, sum := a[first], 0.0
				for i := first; i < end; i += stride {
					top = max(top, a[i])
				}
				for i := first; i < end; i += stride {
					out[i] = float32(math.Exp(float64(a[i] - top)))
					sum += float64(out[i])
				}
				for i := first; i < end; i += stride {
					out[i] /= float32(sum)
				}
			}
		}
	}
}

// interleave takes runs from a and b in turn.
func interleave(fromA, fromB int) kernel {
	return func(out, a, b []float32) {
		for ; len(out) > 0; out, a, b = out[fromA+fromB:], a[fromA:], b[fromB:] {
			copy(out, a[:fromA])
			copy(out[fromA:], b[:fromB])
		}
	}
}

// gather fills a tensor of the given shape, moving through a by a stride for each dimension.
func gather(shape, strides []int) kernel {
	return func(out, a, _ []float32) {
		for i := range out {
			from := 0
			for dim, rest := len(shape)-1, i; dim >= 0; dim-- {
				from += rest % shape[dim] * strides[dim]
				rest /= shape[dim]
			}
			out[i] = a[from]
		}
	}
}
