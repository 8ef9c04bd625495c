package main

import (
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/mailknock/mailknock/internal/app"
	"github.com/mailknock/mailknock/internal/history"
	"github.com/mailknock/mailknock/internal/lists"
	"github.com/mailknock/mailknock/internal/memory"
)

const importsListed = 100

func historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history",
		Short: "Learn from the bounces, deliveries and opt-outs of your own mail",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	needAddress := needName("address", "anna@example.com")
	cmd.AddCommand(
		historyAddCommand(),
		&cobra.Command{Use: "list", Short: "List the latest imports", Args: cobra.NoArgs, RunE: withApp(listImports)},
		&cobra.Command{Use: "undo ID", Short: "Take an import back", Args: needName("import", "3f9a2c41d07b85e6"), RunE: withApp(undoImport)},
		&cobra.Command{Use: "show ADDRESS", Short: "Print what is known of an address", Args: needAddress, RunE: withApp(showAddress)},
		&cobra.Command{Use: "forget ADDRESS", Short: "Erase an address's history and remembered answers", Args: needAddress, RunE: withApp(forgetAddress)},
	)
	return cmd
}

func withApp(run func(*cobra.Command, *app.App, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := loadConfig(cmd)
		if err != nil {
			return err
		}
		a := app.Prepare(c)
		defer a.Close()
		return run(cmd, a, args)
	}
}

func listImports(cmd *cobra.Command, a *app.App, _ []string) error {
	imports, err := a.Memory.Imports(cmd.Context(), importsListed)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "ID\tIMPORTED\tFROM\tADDRESSES")
	for _, i := range imports {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", i.ID, i.Imported.Local().Format(time.DateTime), printable(i.Name), i.Counts)
	}
	return table.Flush()
}

func undoImport(cmd *cobra.Command, a *app.App, args []string) error {
	err := a.Memory.Undo(cmd.Context(), args[0])
	if errors.Is(err, memory.ErrNoImport) {
		return fmt.Errorf("%w: `mailknock history list` shows their ids", err)
	}
	if err == nil {
		cmd.PrintErrln("Undone. What other imports say of the same addresses still counts.")
	}
	return err
}

func showAddress(cmd *cobra.Command, a *app.App, args []string) error {
	parsed, err := history.ParseAddress(args[0])
	if err != nil {
		return err
	}
	facts, err := history.Known(cmd.Context(), a.Memory, parsed)
	if err != nil {
		return err
	}
	if len(facts) == 0 {
		cmd.PrintErrf("Nothing is known of %s.\n", printable(parsed.String()))
	}
	for _, fact := range facts {
		fmt.Fprintf(cmd.OutOrStdout(), "%s  %s\n", fact.At.Format(time.DateOnly), printable(fact.What()))
	}
	return nil
}

func forgetAddress(cmd *cobra.Command, a *app.App, args []string) error {
	parsed, err := history.ParseAddress(args[0])
	if err != nil {
		return err
	}
	remembered, err := a.Memory.Forget(cmd.Context(), parsed)
	if err != nil {
		return err
	}
	journaled, err := lists.ForgetInJournals(a.DataFolder, parsed)
	switch {
	case err != nil:
		return err
	case remembered, journaled:
		cmd.PrintErrf("Forgot the history and remembered answers of %s.\n", printable(parsed.String()))
	default:
		cmd.PrintErrf("Nothing was known of %s.\n", printable(parsed.String()))
	}
	cmd.PrintErrln("Checked files and the server's lists may still hold it. Delete those on the console's Lists page.")
	return nil
}
