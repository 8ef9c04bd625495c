package lists

import (
	"fmt"
	"strings"

	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/verify"
)

// Report is the outcome of a Run.
type Report struct {
	Summary     verify.Summary
	Problems    []Problem // the first few
	Suggestions int       // rows that have one
	Notes       []string  // what the output lacks, and what to do next
	Failure     error     // why rows are BackendUnavailable, if that happened in this run
}

// Problem is a row whose check found something wrong, or failed.
type Problem struct {
	Row        int            `json:"row"`
	Address    string         `json:"address"`
	Verdict    verify.Verdict `json:"verdict"`
	Code       verify.Code    `json:"code"`
	Suggestion string         `json:"suggestion,omitempty"`
}

const problemsShown = 10

// Unanswered counts the rows that the backends failed on.
func (r *Report) Unanswered() int { return r.Summary.Codes[verify.BackendUnavailable] }

func (r *Report) add(row sheet.Row, result verify.Result) {
	r.Summary.Add(result)
	if result.Suggestion != "" {
		r.Suggestions++
	}
	if result.Code.Problem() && len(r.Problems) < problemsShown {
		address := fmt.Sprintf("%.254s", result.Address) // a cell can be far longer
		r.Problems = append(r.Problems, Problem{row.Line, address, result.Verdict, result.Code, result.Suggestion})
	}
}

// Refusals names the providers that refused our probes, and the rows that it cost. It is empty if none did.
func Refusals(s *verify.Summary) string {
	if len(s.Refused) == 0 {
		return ""
	}
	return fmt.Sprintf("Rows left unknown because their provider refused our probes: %s.", Ranked(s.Refused))
}

// Ranked words the biggest few of some counts, as in "google 120, microsoft 7, other 2".
func Ranked(counts map[string]int) string {
	const shown = 5
	var parts []string
	others := 0
	for _, name := range verify.Commonest(counts) {
		if len(parts) == shown || name == verify.OtherProviders {
			others += counts[name]
		} else {
			parts = append(parts, fmt.Sprintf("%s %d", name, counts[name]))
		}
	}
	if others > 0 {
		parts = append(parts, fmt.Sprintf("%s %d", verify.OtherProviders, others))
	}
	return strings.Join(parts, ", ")
}

// noteLocalFault speaks up when providers refused us, or a run has learnt next to nothing.
func (r *Report) noteLocalFault() {
	s := &r.Summary
	if refusals := Refusals(s); refusals != "" {
		r.Notes = append(r.Notes, refusals+" `mailknock providers` says why.")
	}
	for _, code := range []verify.Code{verify.DNSFailure, verify.Unreachable} {
		if asked := s.Total - s.Sources[verify.SourceLocal]; 2*s.Codes[code] > asked {
			r.Notes = append(r.Notes, fmt.Sprintf("most checks ended in %s, so the fault may be this host's: `mailknock doctor` looks for it", code))
		}
	}
}
