package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mailknock/mailknock/internal/app"
	"github.com/mailknock/mailknock/internal/lists"
	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/verify"
)

// longList is the number of rows to ask about, past which memory matters more than CPU time.
const longList = 5000

type bulkFlags struct {
	sheet, output, format  string
	columns, only, recheck []string
	sendReady              bool
}

func bulkCommand() *cobra.Command {
	var flags bulkFlags
	cmd := &cobra.Command{
		Use:        "bulk FILE",
		SuggestFor: []string{"clean"},
		Short:      "Check a whole list, and give it back with verdicts",
		Long: `Check a CSV, TSV, XLSX, ODS, vCard or plain-text list, and give it back with verdicts. FILE may be - for standard input.
If it is interrupted, the same command resumes.
The exit status is 0 if every row has its answer, 1 if some have none, and 2 if the list could not be checked.`,
		Example: `  mailknock bulk contacts.xlsx -o checked.xlsx
  mailknock bulk contacts.csv --send-ready -o send.csv
  mailknock bulk checked.xlsx --recheck none --only valid,catch_all -o keep.csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("bulk takes one list, and -o for the result, as in: mailknock bulk contacts.csv -o checked.csv")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			err := flags.run(cmd, args[0])
			if ambiguous, ok := errors.AsType[*sheet.AmbiguousError](err); ok {
				return fmt.Errorf("%w; choose one with --%s", err, ambiguous.Choice)
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write to this `file`, whose extension picks the format (default standard output)")
	cmd.Flags().StringVar(&flags.format, "format", "", "the `format` to write: csv, tsv, xlsx or jsonl (default the input's own)")
	cmd.Flags().StringArrayVar(&flags.columns, "column", nil, "the address column's `name`, number or letter; repeat it to check several")
	cmd.Flags().StringVar(&flags.sheet, "sheet", "", "the sheet's `name` or number, in a workbook")
	cmd.Flags().BoolVar(&flags.sendReady, "send-ready", false, "leave out opt-outs, bounces, repeats, and invalid, throwaway, mistyped, flagged or unreadable addresses")
	cmd.Flags().StringSliceVar(&flags.only, "only", nil, "write only the rows with these `verdicts` or codes, or with a \"suggestion\"")
	cmd.Flags().StringSliceVar(&flags.recheck, "recheck", nil, "in a file that mailknock wrote, ask afresh only about these `verdicts`, or none")
	cmd.Flags().String("max-paid", "", "the most `calls` that this list may make to paid backends (default MAILKNOCK_PAID_LIMIT)")
	cmd.Flags().String("max-age", "", "reuse no answer older than this `time`, such as 12h or 30d; 0 asks afresh (default MAILKNOCK_MAX_AGE)")
	completeWith(cmd, "format", []sheet.Format{sheet.CSV, sheet.TSV, sheet.XLSX, sheet.JSONL})
	completeWith(cmd, "only", lists.Choices())
	completeWith(cmd, "recheck", append(verify.Verdicts(), "none"))
	return addVerifierFlags(cmd)
}

func (f *bulkFlags) request() (request lists.Request, err error) {
	request = lists.Request{Options: sheet.Options{Sheet: f.sheet}, KeepEarlier: len(f.recheck) > 0}
	if len(f.columns) > 0 {
		request.Column, request.MoreColumns = f.columns[0], f.columns[1:]
	}
	request.Selection, err = lists.Select(f.only, f.sendReady)
	if err != nil {
		return request, fmt.Errorf("--only: %w", err)
	}
	if len(f.recheck) == 1 && strings.EqualFold(f.recheck[0], "none") {
		return request, nil
	}
	request.Recheck = make([]verify.Verdict, len(f.recheck))
	for i, name := range f.recheck {
		if err := request.Recheck[i].UnmarshalText([]byte(strings.ToLower(strings.TrimSpace(name)))); err != nil {
			return request, fmt.Errorf("--recheck: %w", err)
		}
	}
	return request, nil
}

func (f *bulkFlags) run(cmd *cobra.Command, path string) error {
	request, err := f.request()
	if err != nil {
		return err
	}
	a, err := startApp(cmd)
	if err != nil {
		return err
	}
	defer a.Close()
	in, err := openInput(cmd.Context(), path)
	if err != nil {
		return err
	}
	defer in.close()
	run, err := a.Lists.Open(in.file, request)
	if err != nil {
		return fmt.Errorf("%s: %w", in.name, err)
	}
	out, err := chooseOutput(f.output, f.format, in, run.Sheet.Format())
	if err != nil {
		return err
	}
	if err := run.CanWrite(out.format); err != nil {
		return err
	}

	asks := !request.KeepEarlier || len(request.Recheck) > 0
	if notice := a.Verifier.Notice(a.Depth); notice != "" && asks {
		cmd.PrintErrln(notice)
	}
	if run.Unproven() {
		cmd.PrintErrln("Rows with no checked_address keep their verdicts. If you corrected an address there, clear its verdict, or add that verdict to --recheck.")
	}
	err = f.cleanList(cmd, run, out, a.GreylistWait)
	if errors.Is(err, context.Canceled) {
		if isTerminal(os.Stderr) {
			cmd.PrintErrln() // past the ^C that the terminal showed beside the bar
		}
		return errors.New("interrupted; the same command resumes from here")
	}
	return err
}

func (f *bulkFlags) cleanList(cmd *cobra.Command, run *lists.Run, out output, greylistWait time.Duration) error {
	start := time.Now()
	if err := run.Begin(cmd.Context()); err != nil {
		return err
	}
	if !run.Resumes.IsZero() {
		cmd.PrintErrf("Resuming the run that began at %s, with its answers and its count of paid calls.\n", run.Resumes.Format("15:04 on 2 January"))
	}
	if warning := run.Estimate(cmd.Context()).Warning(); warning != "" {
		cmd.PrintErrln(warning, "At the limit this run stops, and the same command resumes it.")
	}
	if left := run.Progress(); left.Total-left.Done > longList {
		app.LimitGarbage() // it waits on the network, so it has time to spare and much to hold
	}
	stopProgress := showProgress(cmd.Context(), run, greylistWait)
	err := run.Check(cmd.Context())
	stopProgress()
	if err != nil {
		return err
	}

	var report lists.Report
	if err := out.write(func(w io.Writer) (err error) {
		report, err = run.Write(cmd.Context(), w, out.format)
		return err
	}); err != nil {
		return err
	}
	printReport(&report, run.Sheet, time.Since(start))
	if f.sendReady && report.Summary.Sources[verify.SourceHistory] == 0 {
		cmd.PrintErrln("To leave out your last campaign's bounces and opt-outs too, first run: mailknock history add FILE")
	}
	if f.output != "" && f.output != "-" {
		cmd.PrintErrf("Wrote %s.\n", printable(f.output))
	}
	if err := run.Finish(cmd.Context()); err != nil || report.Unanswered() == 0 {
		return err
	}
	cmd.PrintErrln(explainUnanswered(&report))
	return errNotAllWell
}
