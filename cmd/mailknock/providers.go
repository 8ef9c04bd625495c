package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mailknock/mailknock/verify/live"
)

// providersShown keeps the table short: a list may have thousands of self-hosted domains.
const providersShown = 25

func providersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "providers",
		Short: "Show what each mail provider has been asked, and which refuse us",
		Args:  cobra.NoArgs,
		RunE:  listProviders,
	}
	cmd.Flags().Bool("json", false, "print every provider, as JSON")
	cmd.AddCommand(&cobra.Command{Use: "resume NAME", Short: "End a provider's pause", Args: needName("provider", "microsoft"), RunE: resumeProvider})
	return cmd
}

func listProviders(cmd *cobra.Command, _ []string) error {
	a, err := startApp(cmd)
	if err != nil {
		return err
	}
	defer a.Close()
	providers, err := a.Providers(cmd.Context())
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return json.NewEncoder(out).Encode(providers)
	}
	if len(providers) == 0 {
		cmd.PrintErrln("No mail provider has been asked under these settings in the last 24 hours.")
		return nil
	}
	shown := providers[:min(len(providers), providersShown)]
	if err := printProviders(out, shown); err != nil {
		return err
	}
	if more := len(providers) - len(shown); more > 0 {
		fmt.Fprintf(out, "and %d more, which --json lists\n", more)
	}
	for _, provider := range shown {
		printPauses(out, provider)
	}
	return nil
}

func printProviders(out io.Writer, providers []live.Provider) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "PROVIDER\tPROBES IN 24 H\tDECIDED\tSTATE")
	for _, p := range providers {
		probes, state := strconv.Itoa(p.Probes), "ok"
		if p.DailyLimit > 0 {
			probes += " of " + strconv.Itoa(p.DailyLimit)
		}
		switch {
		case p.Blocked():
			state = "blocks us"
		case len(p.Pauses) > 0:
			state = "paused"
		}
		fmt.Fprintf(table, "%s\t%s\t%d%%\t%s\n", printable(p.Name), probes, p.PercentDecided(), state)
	}
	return table.Flush()
}

func printPauses(out io.Writer, provider live.Provider) {
	for _, pause := range provider.Pauses {
		who, what := printable(provider.Name), "is busy"
		if pause.Domain != "" && pause.Domain != provider.Name {
			who = printable(pause.Domain) + ", at " + who + ","
		}
		if pause.Blocked {
			what = "refuses our probes"
		}
		fmt.Fprintf(out, "\n%s %s, and is not asked until %s.\n", who, what, pause.Until.Local().Format("2006-01-02 15:04 MST"))
		fmt.Fprintf(out, "  It said:      %s\n", printable(pause.Reply))
		if pause.Delisting != "" {
			fmt.Fprintf(out, "  Delisting:    %s\n", printable(pause.Delisting))
		}
		fmt.Fprintf(out, "  To try again: mailknock providers resume %s\n", printable(provider.Name))
	}
}

func resumeProvider(cmd *cobra.Command, args []string) error {
	a, err := startApp(cmd)
	if err != nil {
		return err
	}
	defer a.Close()
	provider, err := a.ResumeProvider(cmd.Context(), strings.ToLower(args[0]))
	switch {
	case err != nil:
		return err
	case len(provider.Pauses) > 0:
		cmd.PrintErrf("Resumed %s. To settle the rows that it refused, check a list's unknown rows again.\n", printable(provider.Name))
	default:
		cmd.PrintErrln(printable(provider.Name), "was not paused")
	}
	return nil
}
