package graph

import "math"

// dots multiplies each row of a with each row of b. All rows have the given length.
func dots(length int) kernel {
	return func(out, a, b []float32) {
		for ; len(a) > 0; a = a[length:] {
			rows := b
			for ; len(rows) >= 4*length; rows, out = rows[4*length:], out[4:] {
				out[0], out[1], out[2], out[3] = dot4(a[:length], rows)
			}
			for ; len(rows) > 0; rows, out = rows[length:], out[1:] {
				var sum float32
				for i, x := range a[:length] {
					sum += x * rows[i]
				}
				out[0] = sum
			}
		}
	}
}

// dot4 multiplies x with four rows at once. One sum alone would wait for each addition in turn.
func dot4(x, rows []float32) (s0, s1, s2, s3 float32) {
	n := len(x)
	r0, r1, r2, r3 := rows[:n], rows[n:][:n], rows[2*n:][:n], rows[3*n:][:n]
	for i, v := range x {
		s0 += v * r0[i]
		s1 += v * r1[i]
		s2 += v * r2[i]
		s3 += v * r3[i]
	}
	return s0, s1, s2, s3
}

func add(out, a, b []float32) {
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

func tanh(out, a, _ []float32) {
	for i, v := range a {
		out[i] = float32(math.Tanh(float64(v)))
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
