package main

import (
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/mailknock/mailknock/auth"
	"github.com/mailknock/mailknock/internal/app"
	"github.com/mailknock/mailknock/internal/store"
)

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke API keys",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	create := &cobra.Command{Use: "create NAME", Short: "Print a new key, once", Args: needName("key", "my-app"), RunE: withKeys(createKey)}
	create.Flags().Bool("history", false, "let the key write history, which changes every caller's verdicts")
	cmd.AddCommand(
		create,
		&cobra.Command{Use: "list", Short: "List the keys", Args: cobra.NoArgs, RunE: withKeys(listKeys)},
		&cobra.Command{Use: "revoke NAME", Short: "End a key", Args: needName("key", "my-app"), RunE: withKeys(revokeKey)},
		&cobra.Command{
			Use:   "revoke-clients",
			Short: "End every client approved by the owner or by one click",
			Long:  "End every client approved by the owner or by one click, and stop its running lists. Yours will ask for approval again.\nKeys and members' clients stay.",
			Args:  cobra.NoArgs,
			RunE:  revokeClients,
		},
	)
	return cmd
}

func needName(kind, example string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("name one %s, in quotes if the name has spaces, as in: %s %s", kind, cmd.CommandPath(), example)
		}
		return nil
	}
}

// withDatabase opens the database, and names it: a key or a link made in another
// one than the server's is a common puzzle.
func withDatabase(cmd *cobra.Command, run func(app.Config, *store.Store) error) error {
	c, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	db, err := c.OpenStore(cmd.Context())
	if err != nil {
		return err
	}
	defer db.Close()
	cmd.PrintErrln("Database:", db.Name())
	return run(c, db)
}

func withKeys(run func(*cobra.Command, auth.Keys, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return withDatabase(cmd, func(_ app.Config, db *store.Store) error { return run(cmd, auth.NewKeys(db), args) })
	}
}

func createKey(cmd *cobra.Command, keys auth.Keys, args []string) error {
	keys.ForHistory, _ = cmd.Flags().GetBool("history")
	key, err := keys.Create(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), key)
	return err
}

func listKeys(cmd *cobra.Command, keys auth.Keys, _ []string) error {
	all, err := keys.List(cmd.Context())
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "NAME\tCREATED\tLAST USED")
	for _, key := range all {
		fmt.Fprintf(table, "%s\t%s\t%s", key.Name, key.Created.Format(time.DateTime), timeOrNever(key.LastUsed))
		if key.WritesHistory {
			fmt.Fprint(table, "\twrites history")
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}

func timeOrNever(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Format(time.DateTime)
}

func revokeKey(cmd *cobra.Command, keys auth.Keys, args []string) error {
	if err := keys.Revoke(cmd.Context(), args[0]); err != nil {
		return err
	}
	cmd.PrintErrln("Revoked", args[0])
	return nil
}

func revokeClients(cmd *cobra.Command, _ []string) error {
	return withDatabase(cmd, func(_ app.Config, db *store.Store) error {
		count, err := auth.RevokeOwnersClients(cmd.Context(), db)
		if err != nil {
			return err
		}
		cmd.PrintErrln("Revoked", english.Plural(count, "client", ""))
		return nil
	})
}
