package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skirmish/skirmish/kit/bt"
)

func treeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "tree", Short: "Work with a behaviour tree in BehaviorTree.CPP's version 4 XML"}
	cmd.AddCommand(
		onCheckedTree("check FILE", "Check a tree's structure, and list the custom nodes and subtrees that it needs", printNeeds),
		onCheckedTree("draw FILE", "Print a tree and its subtrees as a Mermaid flowchart",
			func(out io.Writer, doc *bt.Document, _ []bt.Need) error {
				_, err := io.WriteString(out, doc.Mermaid())
				return err
			}),
	)
	return cmd
}

func onCheckedTree(use, short string, show func(io.Writer, *bt.Document, []bt.Need) error) *cobra.Command {
	return &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			doc, err := bt.Read(args[0])
			if err != nil {
				return err
			}
			needs, err := doc.Check()
			if err != nil {
				return err
			}
			return show(cmd.OutOrStdout(), doc, needs)
		},
	}
}

func printNeeds(out io.Writer, doc *bt.Document, needs []bt.Need) error {
	trees := "no trees"
	if ids := doc.Trees(); len(ids) > 0 {
		trees = "defines " + strings.Join(ids, ", ")
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "ok: %s\n", trees)
	if len(needs) == 0 {
		fmt.Fprintln(table, "It needs no custom nodes, and no subtrees from elsewhere.")
	} else {
		fmt.Fprintln(table, "\nNEEDS\tKIND\tPORTS")
	}
	for _, need := range needs {
		ports := "-"
		if len(need.Ports) > 0 {
			ports = strings.Join(need.Ports, ", ")
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", need.ID, need.Kind, ports)
	}
	return table.Flush()
}
