package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/mailknock/mailknock/internal/app"
	"github.com/mailknock/mailknock/internal/history"
	"github.com/mailknock/mailknock/internal/memory"
	"github.com/mailknock/mailknock/internal/sheet"
)

type historyFlags struct {
	history.Options
	date string
}

func historyAddCommand() *cobra.Command {
	var flags historyFlags
	cmd := &cobra.Command{
		Use:   "add FILE",
		Short: "Import a sender's export, or any list of one kind",
		Long: `Import bounces, deliveries, unsubscribes and complaints from any file that bulk reads. FILE may be - for standard input.
The exports of Mailchimp, SendGrid, Mailgun, Postmark, Brevo and listmonk are taken as they are.
An import is whole or not at all, and changes nothing when it is repeated.`,
		Example: `  mailknock history add activity.csv
  mailknock history add opened.xlsx --as delivered --date 2026-12-03`,
		Args: needName("file", "bounces.csv"),
		RunE: withApp(flags.run),
	}
	cmd.Flags().TextVar(&flags.As, "as", flags.As, "the `kind` of the whole file: bounced, delivered, unsubscribed or complained")
	cmd.Flags().StringVar(&flags.date, "date", "", "the `day` of every event (default each row's own date, or else its first import's)")
	cmd.Flags().TextVar(&flags.Order, "dates", flags.Order, "the `order` of dates such as 03/04/2026: day-first or month-first")
	cmd.Flags().StringVar(&flags.Column, "column", "", "the address column's `name`, number or letter")
	cmd.Flags().StringVar(&flags.Sheet, "sheet", "", "the sheet's `name` or number, in a workbook")
	completeWith(cmd, "as", memory.KindNames())
	completeWith(cmd, "dates", []history.DateOrder{history.DayFirst, history.MonthFirst})
	return cmd
}

func (f *historyFlags) run(cmd *cobra.Command, a *app.App, args []string) (err error) {
	f.Date, err = history.ParseDay(f.date)
	if err != nil {
		return fmt.Errorf("--date: %w", err)
	}
	in, err := openInput(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	defer in.close()
	info, err := in.file.Stat()
	if err != nil {
		return err
	}
	report, err := history.AddFile(cmd.Context(), a.Memory, filepath.Base(in.name), io.NewSectionReader(in.file, 0, info.Size()), f.Options)
	if err != nil {
		return fmt.Errorf("nothing was imported from %s: %w%s", printable(in.name), err, flagThatSettles(err))
	}
	printImport(cmd.OutOrStdout(), &report)
	imports, err := a.Memory.Imports(cmd.Context(), 2)
	if err != nil {
		return err
	}
	if report.Changed && len(imports) == 1 { // the first, which ends approval by one click
		cmd.PrintErr(a.ApprovedClients(cmd.Context()))
	}
	return nil
}

func flagThatSettles(err error) string {
	if ambiguous, ok := errors.AsType[*sheet.AmbiguousError](err); ok {
		return "; choose one with --" + string(ambiguous.Choice)
	}
	if _, ok := errors.AsType[*history.WhichOrderError](err); ok {
		return ". Which is it? Add --dates day-first or --dates month-first"
	}
	if errors.Is(err, history.ErrWhichKind) {
		return ". Which is it? Add --as and one of " + strings.Join(memory.KindNames(), ", ")
	}
	return ""
}

func printImport(out io.Writer, report *history.Report) {
	rows := func(n int) string { return humanize.Comma(int64(n)) + " " + english.PluralWord(n, "row", "") }
	if report.ID == "" {
		fmt.Fprintf(out, "Read %s, and took none.\n", rows(report.Rows))
	} else {
		fmt.Fprintf(out, "Read %s, and took %s.\n", rows(report.Rows), report.Taken)
	}
	for _, skip := range report.Skipped {
		fmt.Fprintf(out, "Skipped %s (first at row %d): %s.\n", rows(skip.Rows), skip.FirstRow, skip.Cause.Explanation())
	}
	if len(report.DateColumns) > 0 {
		fmt.Fprintf(out, "The dates are from %s.\n", printable(strings.Join(report.DateColumns, ", ")))
	}
	if report.Undated > 0 && report.Changed {
		fmt.Fprintf(out, "No date in %s: each counts from today, or from the first import that had it. To give the day, undo this and add --date.\n", rows(report.Undated))
	}
	switch {
	case report.Changed:
		fmt.Fprintln(out, "To take this back: mailknock history undo", report.ID)
	case report.ID != "":
		fmt.Fprintf(out, "Nothing changed: the same events were imported on %s. If they have happened again, add --date.\n", report.Imported.Format(time.DateOnly))
	}
}
