package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/mailknock/mailknock/auth"
	"github.com/mailknock/mailknock/internal/app"
	"github.com/mailknock/mailknock/internal/store"
)

func inviteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "invite NAME",
		Short: "Print a link that lets a teammate in",
		Long:  "Print a link that signs one browser in as a member, within 7 days. A member connects their own apps, and sees only their own lists.\nFor another browser, invite the same name again.",
		Args:  needName("member", "Anna"),
		RunE:  withTeam(invite),
	}
}

func membersCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "members", Short: "List the team's members, or remove one", Args: cobra.NoArgs, RunE: withTeam(listMembers)}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the members", Args: cobra.NoArgs, RunE: withTeam(listMembers)},
		&cobra.Command{Use: "remove NAME", Short: "End all of a member's access", Args: needName("member", "Anna"), RunE: withTeam(removeMember)},
	)
	return cmd
}

func withTeam(run func(*cobra.Command, auth.Team, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return withDatabase(cmd, func(c app.Config, db *store.Store) error {
			team, err := auth.OpenTeam(cmd.Context(), db, c.Listen, c.PublicURL)
			if err != nil {
				return err
			}
			return run(cmd, team, args)
		})
	}
}

func invite(cmd *cobra.Command, team auth.Team, args []string) error {
	invitation, err := team.Invite(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	cmd.PrintErrf("Send this link to %s. %s\n", invitation.Member.Name, strings.Join(invitation.Notes(), "\n"))
	_, err = fmt.Fprintln(cmd.OutOrStdout(), invitation.URL)
	return err
}

func listMembers(cmd *cobra.Command, team auth.Team, _ []string) error {
	members, err := team.Members(cmd.Context())
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "NAME\tINVITED\tLAST SIGNED IN")
	for _, member := range members {
		fmt.Fprintf(table, "%s\t%s\t%s\n", member.Name, member.Created.Format(time.DateTime), timeOrNever(member.Joined))
	}
	return table.Flush()
}

func removeMember(cmd *cobra.Command, team auth.Team, args []string) error {
	members, err := team.Members(cmd.Context())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(members, func(m auth.Member) bool { return strings.EqualFold(m.Name, args[0]) })
	if i < 0 {
		return fmt.Errorf("no member is named %q", args[0])
	}
	if err := team.Remove(cmd.Context(), members[i].ID); err != nil {
		return err
	}
	cmd.PrintErrf("Removed %s, whose browsers and clients have no access now. Their lists are yours to see or delete.\n", members[i].Name)
	return nil
}
