package lists

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/verify"
)

// Selection picks the rows to write, in every interface. The zero value picks all.
type Selection struct {
	only      []string // verdicts, codes or WithSuggestion: any of these
	sendReady bool
}

// WithSuggestion picks the rows that have a suggestion, where a verdict or a code would pick others.
const WithSuggestion = "suggestion"

var (
	confirmedCodes = []string{string(verify.Delivered), string(verify.MailboxExists)}
	// unfitCodes are no proof that mail cannot arrive, but nobody should send to them.
	unfitCodes = []verify.Code{verify.Disposable, verify.LikelyTypo, verify.Flagged, verify.Suppressed, verify.Unreadable}
)

// The queries that ask a download for the usual selections.
const (
	SendReadyQuery   = "?send_ready=true"
	ConfirmedQuery   = SendReadyQuery + "&only=" + string(verify.MailboxExists) + "," + string(verify.Delivered)
	SuggestionsQuery = "?only=" + WithSuggestion
)

// Choices lists what rows can be picked by.
func Choices() (names []string) {
	for _, verdict := range verify.Verdicts() {
		names = append(names, string(verdict))
	}
	for _, code := range verify.Codes() {
		names = append(names, string(code))
	}
	return append(names, WithSuggestion)
}

// Select picks the rows that match any of some [Choices], which commas may part, or else
// all rows. With sendReady it leaves out, of those, repeats and what is unfit to send to.
func Select(only []string, sendReady bool) (Selection, error) {
	names := strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(only, " "), ",", " ")))
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range names {
		if !slices.Contains(Choices(), name) {
			const advice = "use valid, risky, unknown or invalid, a code such as catch_all, or " + WithSuggestion
			return Selection{}, &UserError{fmt.Errorf("%.40q is not a verdict or a code: %s", name, advice)}
		}
	}
	return Selection{names, sendReady}, nil
}

// Suffix goes before the extension in a file's name, so that one selection is not taken for another.
func (s Selection) Suffix() string {
	switch {
	case s.sendReady && slices.Equal(s.only, confirmedCodes):
		return ".confirmed"
	case slices.Equal(s.only, []string{WithSuggestion}):
		return ".suggestions"
	case s.sendReady:
		return ".ready"
	}
	return ".checked"
}

func (s Selection) keeps(result *verify.Result) bool {
	unfit := result.Verdict == verify.Invalid || slices.Contains(unfitCodes, result.Code)
	if s.sendReady && unfit {
		return false
	}
	return len(s.only) == 0 || slices.ContainsFunc(s.only, func(name string) bool {
		return name == string(result.Verdict) || name == string(result.Code) || (name == WithSuggestion && result.Suggestion != "")
	})
}

// output writes the selection, and counts it in a tally.
func (s Selection) output(format sheet.Format, tally *Tally) sheet.Output {
	return sheet.Output{Format: format, Keep: s.filter(tally), ForSending: s.sendReady}
}

// filter counts what it is shown. It is nil if the selection is the whole file.
func (s Selection) filter(tally *Tally) sheet.Filter {
	if len(s.only) == 0 && !s.sendReady {
		return nil
	}
	return func(row *sheet.Judged) bool {
		fit, barred := s.keeps(&row.Result), s.sendReady && (row.Duplicate || row.Row.Marked)
		kept := fit && !barred
		switch {
		case kept:
			tally.keep(row.Result.Code, 1)
		case s.sendReady && row.Repeat:
			tally.leaveOut(Duplicate, 1)
		case fit:
			tally.leaveOut(Marked, 1)
		case sheet.IsBlank(&row.Result):
			tally.leaveOut(Blank, 1)
		default:
			tally.leaveOut(string(row.Result.Code), 1)
		}
		return kept
	}
}

// withHistory keeps a bounce or an opt-out out of a list that is ready to send, though
// it was imported after the row's check, or the row never got its answer.
func (s Selection) withHistory(ctx context.Context, verifier *verify.Verifier, result verify.Result) (verify.Result, error) {
	if !s.sendReady || !s.keeps(&result) {
		return result, nil
	}
	latest, _, err := verifier.Known(ctx, result.Address, verify.Options{Depth: verify.DepthSyntax, Bulk: true})
	if latest.Code == verify.Bounced || latest.Code == verify.Suppressed {
		return latest, err
	}
	return result, err
}
