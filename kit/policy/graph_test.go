package policy_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/kit/policy"
	"github.com/skirmish/skirmish/kit/policy/internal/onnx"
)

type (
	shape   = []int64
	floats  = []float32
	integer = map[string]int64
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func wantClose(t *testing.T, got, want floats) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func value(name string, s shape) onnx.Value {
	return onnx.Value{Name: name, Type: onnx.Float, Shape: s, HasShape: true}
}

// single is a graph of one node, from an input x of the given shape to y. It may use the weights w, v and s.
func single(op string, x shape, ints integer, inputs ...string) *onnx.Model {
	return &onnx.Model{
		Opset:  17,
		Nodes:  []onnx.Node{{Op: op, Inputs: inputs, Outputs: []string{"y"}, Ints: ints}},
		Inputs: []onnx.Value{value("x", x)}, Outputs: []onnx.Value{{Name: "y"}},
		Weights: []onnx.Tensor{
			{Name: "w", Type: onnx.Float, Shape: shape{2, 3}, Data: floats{1, 2, 3, 4, 5, 6}},
			{Name: "v", Type: onnx.Float, Shape: shape{3}, Data: floats{10, 20, 30}},
			{Name: "s", Type: onnx.Float, Data: floats{100}},
		},
	}
}

func with(m *onnx.Model, change func(*onnx.Model)) *onnx.Model {
	change(m)
	return m
}

var ln3 = float32(math.Log(3))

var operatorCases = []struct {
	model *onnx.Model
	x, y  floats
	shape []int
}{
	{single("Relu", shape{onnx.Dynamic, 2}, nil, "x"), floats{-1, 2}, floats{0, 2}, []int{1, 2}},
	{single("Tanh", shape{3}, nil, "x"), floats{-1e30, ln3, 0}, floats{-1, 0.8, 0}, []int{3}},
	{single("Sigmoid", shape{3}, nil, "x"), floats{-1e30, ln3, 1e30}, floats{0, 0.75, 1}, []int{3}},
	{single("Identity", shape{1}, nil, "v"), floats{0}, floats{10, 20, 30}, []int{3}},
	{single("Flatten", shape{1, 2, 1}, nil, "x"), floats{1, 2}, floats{1, 2}, []int{1, 2}},
	{single("Flatten", shape{1, 2, 1}, integer{"axis": -1}, "x"), floats{1, 2}, floats{1, 2}, []int{2, 1}},
	{single("Add", shape{2, 1}, nil, "x", "v"), floats{1, 2}, floats{11, 21, 31, 12, 22, 32}, []int{2, 3}},
	{single("Add", shape{2}, nil, "s", "x"), floats{1, 2}, floats{101, 102}, []int{2}},
	{single("Concat", shape{2, 1}, integer{"axis": -1}, "x", "w", "x"), floats{8, 9}, floats{8, 1, 2, 3, 8, 9, 4, 5, 6, 9}, []int{2, 5}},
	{single("Concat", shape{1, 3}, integer{"axis": 0}, "w", "x"), floats{7, 8, 9}, floats{1, 2, 3, 4, 5, 6, 7, 8, 9}, []int{3, 3}},
	{single("MatMul", shape{2}, nil, "x", "w"), floats{1, 10}, floats{41, 52, 63}, []int{3}},
	{single("MatMul", shape{2, 1, 2}, nil, "x", "w"), floats{1, 0, 0, 2}, floats{1, 2, 3, 8, 10, 12}, []int{2, 1, 3}},
	{single("MatMul", shape{3}, nil, "w", "x"), floats{1, 0, 1}, floats{4, 10}, []int{2}},
	{single("MatMul", shape{2, 2}, nil, "x", "x"), floats{1, 2, 3, 4}, floats{7, 10, 15, 22}, []int{2, 2}},
	{single("Gemm", shape{1, 2}, nil, "x", "w", ""), floats{1, 10}, floats{41, 52, 63}, []int{1, 3}},
	{single("Gemm", shape{1, 3}, integer{"transB": 1}, "x", "w", "s"), floats{1, 0, 1}, floats{104, 110}, []int{1, 2}},
	{with(single("Gemm", shape{2, 1}, integer{"transA": 1}, "x", "w", "v"), func(m *onnx.Model) {
		m.Nodes[0].Floats = map[string]float32{"alpha": 2, "beta": -1}
		m.Inputs = append([]onnx.Value{value("w", shape{2, 3})}, m.Inputs...)
	}), floats{1, 10}, floats{72, 84, 96}, []int{1, 3}},
	{single("Softmax", shape{1, 2, 2}, nil, "x"), floats{0, ln3, 1000, 1000}, floats{0.25, 0.75, 0.5, 0.5}, []int{1, 2, 2}},
	{single("Softmax", shape{1, 2, 2}, integer{"axis": 1}, "x"), floats{0, 5, ln3, 5}, floats{0.25, 0.5, 0.75, 0.5}, []int{1, 2, 2}},
	{with(single("Softmax", shape{1, 2, 2}, nil, "x"), func(m *onnx.Model) { m.Opset = 12 }),
		floats{0, ln3, ln3, ln3}, floats{0.1, 0.3, 0.3, 0.3}, []int{1, 2, 2}},
}

func TestOperators(t *testing.T) {
	for _, c := range operatorCases {
		t.Run(c.model.Nodes[0].Op, func(t *testing.T) {
			m := must(policy.Parse(c.model.Encode()))
			r := m.NewRunner()
			clear(must(r.Infer(c.x))) // what a caller does to a result must not reach the next
			wantClose(t, must(r.Infer(c.x)), c.y)
			if got := m.Outputs()[0].Shape; !slices.Equal(got, c.shape) {
				t.Errorf("shape %v, want %v", got, c.shape)
			}
		})
	}
}

func TestTanhIsAsExactAsAFloat32(t *testing.T) {
	x := make(floats, 100_001)
	for i := range x {
		x[i] = float32(i-len(x)/2) * 0.00023
	}
	model := must(policy.Parse(single("Tanh", shape{int64(len(x))}, nil, "x").Encode()))
	for i, y := range must(model.NewRunner().Infer(x)) {
		if want := math.Tanh(float64(x[i])); math.Abs(float64(y)-want) > 3e-7 || y < -1 || y > 1 {
			t.Fatalf("tanh(%v) = %v, want %v", x[i], y, want)
		}
	}
}

func TestRandomNetworksMatchPlainArithmetic(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(n int) floats {
		values := make(floats, n)
		for i := range values {
			values[i] = float32(rng.NormFloat64())
		}
		return values
	}
	for range 100 {
		x := random(1 + rng.IntN(20))
		want := x
		var layers []policy.Layer
		for range 1 + rng.IntN(3) {
			outputs := 1 + rng.IntN(20)
			layer := policy.Layer{Weights: random(outputs * len(want)), Bias: random(outputs), Activation: "Tanh"}
			next := make(floats, outputs)
			for o := range next {
				sum := float64(layer.Bias[o])
				for i, v := range want {
					sum += float64(v) * float64(layer.Weights[o*len(want)+i])
				}
				next[o] = float32(math.Tanh(sum))
			}
			layers, want = append(layers, layer), next
		}
		wantClose(t, must(must(policy.Parse(must(policy.Encode(layers...)))).NewRunner().Infer(x)), want)
	}
}

func TestSeveralInputsAndOutputs(t *testing.T) {
	m := single("Relu", shape{2}, nil, "x")
	m.Nodes = append(m.Nodes, onnx.Node{Op: "Identity", Inputs: []string{"state_ins"}, Outputs: []string{"state_outs"}})
	m.Inputs, m.Outputs = append(m.Inputs, value("state_ins", shape{onnx.Dynamic})), append(m.Outputs, onnx.Value{Name: "state_outs"})
	path := filepath.Join(t.TempDir(), "bot.onnx")
	if err := os.WriteFile(path, m.Encode(), 0o600); err != nil {
		t.Fatal(err)
	}
	model := must(policy.Load(path))
	r := model.NewRunner()
	r.Input(model.Inputs()[1].Name)[0] = -1
	wantClose(t, must(r.Infer(floats{-1, 1})), floats{0, 1})
	wantClose(t, r.Output("state_outs"), floats{-1})
	if r.Input("y") != nil {
		t.Error("found an input that is not there")
	}
}

func TestBadFilesAreRefusedByCause(t *testing.T) {
	changed := func(change func(*onnx.Model)) *onnx.Model {
		return with(single("MatMul", shape{1, 2}, nil, "x", "w"), change)
	}
	for want, m := range map[string]*onnx.Model{
		`operators ["Conv" "LSTM"]`: changed(func(m *onnx.Model) { m.Nodes = []onnx.Node{{Op: "LSTM"}, {Op: "Conv"}, {Op: "LSTM"}} }),
		`"com.example.MatMul"`:      changed(func(m *onnx.Model) { m.Nodes[0].Domain = "com.example" }),
		"opset 8 is outside":        changed(func(m *onnx.Model) { m.Opset = 8 }),
		"opset_version=17":          changed(func(m *onnx.Model) { m.Opset = 18 }),
		"in another file":           changed(func(m *onnx.Model) { m.Weights[0].External = true }),
		"only float32":              changed(func(m *onnx.Model) { m.Weights[0].Type = 10 }),
		"5 numbers for the shape":   changed(func(m *onnx.Model) { m.Weights[0].Data = m.Weights[0].Data[1:] }),
		`"w": one is NaN`:           changed(func(m *onnx.Model) { m.Weights[0].Data[1] = float32(math.NaN()) }),
		"it has no shape":           changed(func(m *onnx.Model) { m.Inputs[0].HasShape = false }),
		"0 outputs":                 changed(func(m *onnx.Model) { m.Outputs = nil }),
		"defined twice":             changed(func(m *onnx.Model) { m.Nodes[0].Outputs[0] = "x" }),
		"fields besides":            changed(func(m *onnx.Model) { m.Nodes = make([]onnx.Node, 100_000) }),
		`defines "y"`:               single("Relu", shape{1}, nil, "y"),
		"cannot have 1 inputs":      single("Add", shape{1}, nil, "x"),
		"must be fixed":             single("Relu", shape{1, onnx.Dynamic}, nil, "x"),
		"hold 1 to":                 single("Relu", shape{1 << 40, 1 << 40}, nil, "x"),
		"holds more than":           single("Relu", shape{1 << 24}, nil, "x"),
		"multiplications":           single("MatMul", shape{1000, 1000}, nil, "x", "x"),
		"5 numbers reach a layer":   single("Gemm", shape{1, 5}, nil, "x", "w"),
		"does not fit the product":  single("Gemm", shape{1, 2}, nil, "x", "w", "w"),
		"cannot add":                single("Add", shape{2}, nil, "x", "v"),
		"cannot join":               single("Concat", shape{2, 2}, integer{"axis": 0}, "x", "w"),
		"no axis 2":                 single("Softmax", shape{1, 2}, integer{"axis": 2}, "x"),
	} {
		_, err := policy.Parse(m.Encode())
		wantError(t, err, want)
	}
	for want, data := range map[string]string{
		"not ONNX": "<html>", "Git LFS": "version https://git-lfs.github.com/spec/v1", "zip archive": "PK\x03\x04",
		"limit of 32 MiB": strings.Repeat("x", policy.MaxBytes+1),
	} {
		_, err := policy.Parse([]byte(data))
		wantError(t, err, want)
	}
	whole := operatorCases[0].model.Encode()
	for length := range whole {
		_, err := policy.Parse(whole[:length])
		wantError(t, err, "cut short")
	}
	_, err := policy.Encode(policy.Layer{Weights: floats{1, 2, 3}, Bias: floats{1, 2}})
	wantError(t, err, "equal rows")
}

func FuzzParse(f *testing.F) {
	for _, c := range operatorCases {
		f.Add(c.model.Encode())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := policy.Parse(data)
		if err != nil {
			return
		}
		r := m.NewRunner()
		_ = r.Run()
		out, size := m.Outputs()[0], 1
		for _, length := range out.Shape {
			size *= length
		}
		if got := len(r.Output(out.Name)); got != size {
			t.Fatalf("%d numbers for the shape %v", got, out.Shape)
		}
	})
}
