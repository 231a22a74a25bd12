package bt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/skirmish/skirmish/kit/bt"
)

const edited = `<?xml version="1.0" encoding="GBK"?>
<!-- ---- it's <fine> & dandy ---- -->
<root xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="bt.xsd" project_name="P">
  <BehaviorTree ID="Main Tree" _fullpath="">
    <Control ID="Sequence" name='say "hi"' _uid="1" _description="x" _skipIf="">
      <Action ID="Go Home" _while = "t < 2 && t &gt; 0 &amp;&amp; 1 & 1"/>
      <SubTree ID="Greet Them" _autoremap="false" __shared_blackboard="true"/>
    </Control>
  </BehaviorTree>
  <BehaviorTree ID="Greet Them"><Say text="{words}"/></BehaviorTree>
  <TreeNodesModel>
    <Action ID="Go Home" editable="true"><input_port name="do" default="S">What &nbsp; to do</input_port></Action>
    <SubTree ID="Greet Them"><input_port name="words" default="你好"/><inout_port name="_autoremap" default="false"/></SubTree>
  </TreeNodesModel>
  <EditorLayout zoom="2"/>
</root>`

func TestFilesAsTheyReallyAre(t *testing.T) {
	for name, text := range map[string]string{
		"plain":     edited,
		"BOM, CRLF": "\ufeff" + strings.ReplaceAll(edited, "\n", "\r\n"),
		"blank top": "\n\n" + edited,
		"DOCTYPE":   strings.Replace(edited, "<root", "<!DOCTYPE root>\n<root", 1),
		"UTF-16LE":  must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(edited)),
		"UTF-16BE":  must(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(edited)),
		"GBK":       must(simplifiedchinese.GBK.NewEncoder().String(edited)),
	} {
		t.Run(name, func(t *testing.T) {
			spawn(must(compile(text, actor("Go Home")))).expect(t, "Go Home 你好 S; 你好 S")
		})
	}
}

// doubling is trees that each use the next so many times.
func doubling(trees, uses int, leaf string) string {
	var text string
	for i := range trees {
		text += fmt.Sprintf("<Sequence>%s</Sequence>|T%d|", strings.Repeat(fmt.Sprintf(`<SubTree ID="T%d"/>`, i), uses), i)
	}
	return file(text + leaf)
}

var badFiles = [][2]string{
	{"", "xml:1: the file holds no XML element"},
	{"<html/>", "outermost element is <html>"},
	{"<root/>\n<root/>", "xml:2: <root> stands after the end"},
	{"<root>\n<BehaviorTree>\n\n", "xml:2: the file ends before <BehaviorTree> is closed"},
	{"<root><!-- \r\r -->\r<a></b></root>", "xml:4: bad XML: element <a> closed by </b>"},
	{"<root a='\xe9'/>", "not UTF-8"},
	{"<?xml encoding='x'?><root a='\xe9'/>", `unknown encoding "x"`},
	{`<root BTCPP_format="3"/>`, "only version 4"},
	{`<root><BehaviourTree/></root>`, "misspelled"},
	{`<root><include path="a.xml"/></root>`, "cannot include"},
	{`<root main_tree_to_execute="X"><BehaviorTree ID="Y"><A/></BehaviorTree></root>`, `no tree "X", only Y`},
	{file("<A/><B/>"), "needs exactly 1 child, but has 2"},
	{file("<A/>|Main|<B/>"), "already defined at xml:1"},
	{file("<Action/>"), "needs an ID"},
	{file(`<A do="S" do="F"/>`), "attribute do twice"},
	{file("\n<Inverter><A/><B/></Inverter>"), "xml:2: Inverter takes exactly 1 child, but has 2"},
	{file("<Sequence/>"), "at least 1 child"},
	{file("<IfThenElse><A/></IfThenElse>"), "2 or 3 children"},
	{file(`<Switch2 variable="1"><A/><B/></Switch2>`), "exactly 3 children"},
	{file(`<Action ID="A"><B/></Action>`), "no children"},
	{file(`<SubTree ID="X"><B/></SubTree>|X|<A/>`), "no children"},
	{file(`<Sequence><A/><A><B/></A></Sequence>`), "no children"},
	{file("\n\n<A\n_while='1 +'/>"), `xml:3: A: _while: bad expression "1 +": character 4`},
	{file(`<A _skipif="1"/>`), "_skipif is spelled _skipIf"},
	{file(`<A _skip_if="1"/>`), "_skip_if is spelled _skipIf"},
	{file(`<A _onSucess="a := 1"/>`), "_onSucess is spelled _onSuccess"},
	{file(`<Subtree ID="X"/>|X|<A/>`), `unknown node "Subtree"; did you mean <SubTree>?`},
	{file(`<SubTreePlus ID="X"/>|X|<A/>`), "version 4 calls it SubTree"},
	{file("<Sequence>\n<include path='a.xml'/></Sequence>"), "xml:2: <include> belongs directly in <root>"},
	{`<root><Sequence><A/></Sequence></root>`, "xml:1: there is no <BehaviorTree>"},
	{file(`<Script code=" "/>`), "code: the port is required"},
	{file(`<Sleep ms="1"/>`), "no port ms; it has msec"},
	{file(`<Sleep msec="1s"/>`), `"1s" is not a number of milliseconds`},
	{file(`<Repeat num_cycles="1.5"><A/></Repeat>`), "does not convert to int"},
	{file(`<Parallel success_count="2"><A/></Parallel>`), "success_count is 2, but it has only 1"},
	{file(`<Precondition if="1" else="NO"><A/></Precondition>`), `"NO" is not SUCCESS`},
	{file(`<RandomSelector weights="1;2"><A/></RandomSelector>`), "2 values"},
	{file(`<RandomSelector weights="-1"><A/></RandomSelector>`), "not a weight"},
	{file(`<SubTree ID="X" _autoremap="yes"/>|X|<A/>`), "neither true nor false"},
	{file(`<SubTree ID="X"/>|X|<SubTree ID="Y"/>|Y|` + "\n" + `<SubTree ID="X"/>`), "xml:2: cycle of subtrees: X, Y, then X again"},
	{strings.Replace(edited, ` default="你好"`, "", 1), `xml:7: subtree "Greet Them" needs the port words`},
	{strings.Repeat("<a>", 300), "nested more than 256"},
	{doubling(70, 1, "<A/>"), "nested more than 128"},
	{doubling(40, 2, "<A/>"), "more than 65536 nodes"},
	{doubling(12, 2, `<Say text="`+strings.Repeat("x", 5000)+`"/>`), "more than 8 MiB of attributes"},
}

func TestMistakesAreFoundWithOrWithoutARegistry(t *testing.T) {
	for _, bad := range badFiles {
		_, err := compile(bad[0])
		wantError(t, err, bad[1])
		if doc, err := bt.Parse(bad[0]); err == nil {
			_, err = doc.Check()
			wantError(t, err, bad[1])
		}
	}
	_, err := bt.Parse(strings.Repeat(" ", 9<<20))
	wantError(t, err, "more than 8 MiB")
}

func TestCompileReportsWhatIsMissingOnce(t *testing.T) {
	_, err := compile(file("<Sequence><SubTree ID='X'/><SubTree ID='X'/>\n<say/>\n<X/>\n<SubTree ID='Y'/></Sequence>|X|\n<SequenceStar/>"))
	want := `xml:5: unknown node "SequenceStar"; version 4 calls it SequenceWithMemory
xml:2: unknown node "say"; did you mean "Say"?
xml:3: unknown node "X"; a tree is used as <SubTree ID="X"/>
xml:4: unknown subtree "Y"`
	if fmt.Sprint(err) != want {
		t.Fatal(err)
	}
}

func TestSubtreeLiteralsAreNumbersThatKeepTheirSpelling(t *testing.T) {
	playAll(t, [][2]string{
		{`<SubTree ID="X" a="10" b="9.0"/>|X|<Say text="{sum}" _while="sum := a + b; a > b"/>`, "19 S"},
		{`<SubTree ID="X" a="007"/>|X|<Sequence><Say text="{a}" _post="a += 1"/><Say text="{a}"/></Sequence>`, "007 8 S"},
		{`<SubTree ID="X" a="2"/>|X|<Say text="{a}" _skipIf="a == 'auto'" _while="a = 'off'; true"/>`, "off S"},
		{`<SubTree ID="X" a="ab" b="c"/>|X|<Say text="{sum}" _while="sum := a + b; a < b"/>`, "abc S"},
	})
}

func TestBareEqualsSignNamesThePort(t *testing.T) {
	playAll(t, [][2]string{{`<Say text="=" _while="text := 'hi'; true"/>`, "hi S"}})
}

func TestIncludes(t *testing.T) {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"main.xml":   `<include path="./lib/a.xml"/><include path="lib\b.xml"/><BehaviorTree ID="M"><SubTree ID="A"/></BehaviorTree>`,
		"lib/a.xml":  `<include path="../lib/b.xml"/><BehaviorTree ID="A"><SubTree ID="B"/></BehaviorTree>`,
		"lib/b.xml":  `<BehaviorTree ID="B"><B/></BehaviorTree><BehaviorTree ID="Spare"><C/></BehaviorTree>`,
		"apart.xml":  `<include ros_pkg="p" path="b.xml"/><BehaviorTree ID="N"><SubTree ID="B"/></BehaviorTree>`,
		"loop.xml":   `<include path="lib/to.xml"/>`,
		"lib/to.xml": "\n" + `<include path="../loop.xml"/>`,
		"lost.xml":   "\n" + `<include path="none.xml"/>`,
	} {
		files[name] = &fstest.MapFile{Data: []byte("<root>" + text + "</root>")}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	for _, read := range []func(string) (*bt.Document, error){
		func(name string) (*bt.Document, error) { return bt.ReadFS(files, name) },
		func(name string) (*bt.Document, error) { return bt.Read(filepath.Join(dir, name)) },
	} {
		doc := must(read("main.xml"))
		spawn(must(registry().Compile(doc, ""))).expect(t, "B S")
		spawn(must(registry().Compile(doc, "Spare"))).expect(t, "C S")
		_, err := read("loop.xml")
		wantError(t, err, "to.xml:2: cycle of includes")
		_, err = read("lost.xml")
		wantError(t, err, "lost.xml:2: open")
		_, err = registry().Compile(must(read("lib/b.xml")), "")
		wantError(t, err, "set main_tree_to_execute to one of B, Spare")
	}
	spawn(must(registry().Compile(must(bt.ReadFS(files, "apart.xml", "lib/b.xml")), ""))).expect(t, "B S")
}

func TestTooManyFiles(t *testing.T) {
	files := fstest.MapFS{}
	for i := range 1100 {
		files[fmt.Sprint(i)] = &fstest.MapFile{Data: fmt.Appendf(nil, `<root><include path="%d"/></root>`, i+1)}
	}
	_, err := bt.ReadFS(files, "0")
	wantError(t, err, "1023:1: more than 1024 files")
}

func TestCheckListsNeeds(t *testing.T) {
	text := file(`<Pipe><Pipe hz="1"><Go b="1" _while="x"/></Pipe>
		<Go a="{x}" b="2"/><Condition ID="Near"/><SubTree ID="Go" v="1"/><Cooldown secs="1"><Go/></Cooldown></Pipe>`)
	text = strings.Replace(text, "</root>", `<TreeNodesModel><Decorator ID="Cooldown"><input_port name="secs"/></Decorator></TreeNodesModel></root>`, 1)
	got := fmt.Sprint(must(must(bt.Parse(text)).Check()))
	if want := "[{Cooldown Decorator [secs] xml 2} {Go Action [a b] xml 1} {Go SubTree [v] xml 2} {Near Condition [] xml 2} {Pipe Control [hz] xml 1}]"; got != want {
		t.Fatal(got)
	}
}

func TestMermaidDrawsEachTreeOnceAndKeepsTextAsText(t *testing.T) {
	got := must(bt.Parse(file(`<Sequence name='"]&#10;<b>_x_ direction LR'><SubTree ID="end"/><SubTree ID="end" _uid="3"/></Sequence>|end|<A _while="a_b < 0.5"/>`))).Mermaid()
	want := `flowchart TD
    subgraph t0["Main"]
        r0["Sequence<br>#34;#93;#10;#60;b#62;#95;x#95;#32;direction#32;LR"]
        n1[["end"]]
        r0 --> n1
        n2[["end"]]
        r0 --> n2
    end
    subgraph t1["end"]
        r1(["A<br>#95;while = a_b #60;#32;0.5"])
    end
    n1 -.-> r1
    n2 -.-> r1
`
	if got != want {
		t.Fatal(got)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(edited)
	f.Add(file(`<Parallel success_count="{t}"><RandomSelector weights="1;{t}"><A do="RF"/><Sleep msec="5"/></RandomSelector>
		<SubTree ID="X" v="{t}" _autoremap="true"/></Parallel>|X|<Repeat num_cycles="-1" _post="v += 1"><SetBlackboard output_key="k" value="{v}"/></Repeat>`))
	for _, bad := range badFiles {
		if len(bad[0]) < 1000 {
			f.Add(bad[0])
		}
	}
	leaf := bt.Action("A", func(c *context) bt.Status { return anyStatus(c.Rand()) }, bt.Input[string]("do", ""))
	known := bt.NewRegistry(leaf, say)
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := bt.Parse(text)
		if err == nil {
			for line := range strings.Lines(doc.Mermaid()) {
				if quotes := strings.Count(line, `"`); quotes != 0 && quotes != 2 {
					t.Fatalf("text escaped its label: %s", line)
				}
			}
			_, err = doc.Check()
		}
		if err != nil {
			if !strings.HasPrefix(err.Error(), "xml:") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		if tree, err := known.Compile(doc, ""); err == nil {
			p := spawn(tree)
			for i := range 4 {
				bt.Set(p.Agent, "t", i)
				_, _ = p.Tick(step)
			}
			_ = p.Halt()
		}
	})
}
