package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/mailknock/mailknock/internal/lists"
	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/verify"
)

const (
	chartWidth   = 30
	reasonsShown = 5
)

// describeChecked says how many of a file's addresses were checked, and where they are.
func describeChecked(file *sheet.List) string {
	text, reading := english.Plural(file.Len(), "row", ""), file.Reading()
	if columns := file.Columns(); len(columns) > 1 {
		for i := range columns {
			columns[i] = strconv.Quote(columns[i])
		}
		text = english.Plural(file.Len(), "cell", "") + " of columns " + english.WordSeries(columns, "and")
	} else if reading.HasColumns() {
		text += fmt.Sprintf(" of column %q", reading.Column)
	}
	if len(reading.OtherSheets) > 0 {
		text += fmt.Sprintf(" in sheet %q", reading.Sheet)
	}
	return text
}

func printReport(report *lists.Report, file *sheet.List, took time.Duration) {
	s := &report.Summary
	var text strings.Builder
	fmt.Fprintf(&text, "Checked %s in %.1f s", describeChecked(file), took.Seconds())
	if isTerminal(os.Stderr) {
		text.WriteString("\n\n" + chart(s) + "\n")
	} else {
		fmt.Fprintf(&text, ": %d valid, %d risky, %d unknown, %d invalid.\n", s.Valid, s.Risky, s.Unknown, s.Invalid)
	}
	fmt.Fprintf(&text, "With no problem found: %s.\n", s.Evidence())

	var sources []string
	for _, source := range slices.Sorted(maps.Keys(s.Sources)) {
		sources = append(sources, fmt.Sprintf("%s %d", printable(source), s.Sources[source]))
	}
	fmt.Fprintf(&text, "Answers by source: %s.\n", strings.Join(sources, ", "))
	if s.Reused > 0 {
		fmt.Fprintf(&text, "Reused the remembered answers of %s. --max-age 0 asks afresh.\n", english.Plural(s.Reused, "row", ""))
	}
	if len(s.Providers) > 0 {
		fmt.Fprintf(&text, "Rows by provider: %s.\n", printable(lists.Ranked(s.Providers)))
	}
	if report.Suggestions > 0 {
		fmt.Fprintf(&text, "Suggested a spelling for %s, and changed none. --only suggestion picks them out.\n", english.Plural(report.Suggestions, "row", ""))
	}
	for _, note := range report.Notes {
		fmt.Fprintln(&text, "Note:", note)
	}
	fmt.Fprint(os.Stderr, text.String())
}

func chart(s *verify.Summary) string {
	var text strings.Builder
	row := func(label string, count int) {
		total := max(s.Total, 1)
		bar := strings.Repeat("█", (count*chartWidth+total-1)/total)
		fmt.Fprintf(&text, "  %-20s %9d %5.1f%%  %s\n", label, count, 100*float64(count)/float64(total), bar)
	}
	for _, verdict := range verify.Verdicts() {
		row(string(verdict), s.Count(verdict))
	}
	if problems := s.Problems(); len(problems) > 0 {
		text.WriteString("\nCommonest reasons\n")
		for _, code := range problems[:min(len(problems), reasonsShown)] {
			row(string(code), s.Codes[code])
		}
	}
	return text.String()
}

func explainUnanswered(report *lists.Report) string {
	text := fmt.Sprintf("mailknock: %d of the rows have no answer (backend_unavailable)", report.Unanswered())
	if report.Failure == nil {
		return text + " from an earlier run. Ask again with --recheck unknown."
	}
	resume := "the same command resumes"
	if limit, reached := errors.AsType[*lists.PaidLimitError](report.Failure); reached {
		resume += fmt.Sprintf(" with --max-paid %d", limit.Spent+limit.Needed)
	}
	if held, ok := errors.AsType[*lists.HeldError](report.Failure); ok && held.Obstacle == verify.PortClosed {
		resume += ". For a list today, with no mailbox checks, add --depth domain"
	}
	return fmt.Sprintf("%s: %v.\nThe other answers are saved, and %s.", text, report.Failure, resume)
}
