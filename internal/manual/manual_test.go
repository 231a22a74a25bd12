// Package manual holds the repository's Markdown to its own links, and to the code that it quotes.
package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	repository = os.DirFS("../..")

	codeSpan  = regexp.MustCompile("`[^`\n]*`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	image     = regexp.MustCompile(`<img src="([^"]+)"`)
	notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)
)

type page struct {
	anchors, links []string
	blocks         []block
}

// block is fenced code. One that opens with "```go PATH" quotes that file.
type block struct{ language, file, code string }

func parse(text string) (p page) {
	var open *block
	for line := range strings.Lines(text) {
		info, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case isFence && open == nil:
			language, file, _ := strings.Cut(info, " ")
			open = &block{language: language, file: file}
		case isFence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.code += line
		case strings.HasPrefix(line, "#"):
			p.anchors = append(p.anchors, slug(strings.TrimLeft(line, "# ")))
		default:
			line = codeSpan.ReplaceAllString(line, "")
			for _, match := range append(link.FindAllStringSubmatch(line, -1), image.FindAllStringSubmatch(line, -1)...) {
				p.links = append(p.links, match[1])
			}
		}
	}
	return p
}

// readPages returns every Markdown file by its path from the repository's root.
func readPages(t *testing.T) map[string]page {
	pages := map[string]page{}
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git"):
			return fs.SkipDir
		case path.Ext(name) == ".md":
			var text []byte
			text, err = fs.ReadFile(repository, name)
			pages[name] = parse(string(text))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// slug is the anchor that GitHub gives a heading.
func slug(heading string) string {
	return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func TestLinksResolveAndTheIndexHasEveryPage(t *testing.T) {
	const index = "docs/README.md"
	pages := readPages(t)
	indexed := map[string]bool{index: true}
	for name, p := range pages {
		for _, address := range p.links {
			if strings.Contains(address, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(address, "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s links to %s: %v", name, address, err)
			} else if anchor != "" && !slices.Contains(pages[target].anchors, anchor) {
				t.Errorf("%s links to %s, which has no such heading", name, address)
			}
			indexed[target] = indexed[target] || name == index
		}
	}
	for name := range pages {
		if strings.HasPrefix(name, "docs/") && !indexed[name] {
			t.Errorf("%s does not link to %s", index, name)
		}
	}
}

// flatten puts each line between two newlines, and evens out its white space.
func flatten(code string) string {
	flat := "\n"
	for line := range strings.Lines(code) {
		if words := strings.Fields(line); len(words) > 0 {
			flat += strings.Join(words, " ") + "\n"
		}
	}
	return flat
}

// A quote is whole lines of its file, in order. A line "// …" stands for some that are left out.
func TestQuotedCodeIsInItsFile(t *testing.T) {
	for name, p := range readPages(t) {
		mustQuote := strings.HasPrefix(name, "README") || strings.HasPrefix(name, "docs/tutorial-")
		for _, b := range p.blocks {
			if b.file == "" {
				if mustQuote && slices.Contains([]string{"go", "js", "ts"}, b.language) {
					t.Errorf("%s has code that names no file:\n%s", name, b.code)
				}
				continue
			}
			source, err := fs.ReadFile(repository, b.file)
			if err != nil {
				t.Errorf("%s: %v", name, err)
				continue
			}
			rest := flatten(string(source))
			for part := range strings.SplitSeq(b.code, "// …\n") {
				_, after, found := strings.Cut(rest, flatten(part))
				if !found {
					t.Errorf("%s quotes what %s does not have:\n%s", name, b.file, part)
					break
				}
				rest = "\n" + after
			}
		}
	}
}
