package web

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"

	"github.com/mailknock/mailknock/internal/lists"
	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/verify"
)

// downloads has the address of each download of a list.
type downloads struct{ SendReady, Confirmed, Suggestions, All string }

// Downloads are what the page offers.
func (v listView) Downloads() downloads {
	all := v.Root + "lists/" + v.List.ID + "/download"
	return downloads{all + lists.SendReadyQuery, all + lists.ConfirmedQuery, all + lists.SuggestionsQuery, all}
}

// Download sends the list's file with its results, whole or as the query selects.
func (c *Console) Download(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	sendReady, err := strconv.ParseBool(cmp.Or(query.Get("send_ready"), "false"))
	if err != nil { // or a mangled link would give every row, opt-outs included
		c.fail(w, &lists.UserError{Cause: errors.New("send_ready must be true or false")})
		return
	}
	selection, err := lists.Select(query["only"], sendReady)
	if err != nil {
		c.fail(w, err)
		return
	}
	format, _ := sheet.ParseFormat(query.Get("format")) // by default, the file's own
	file, err := c.config.Service.Download(r.Context(), r.PathValue("id"), format, selection)
	if err != nil {
		c.fail(w, err)
		return
	}
	c.config.SendDownload(w, r, file)
}

// Unconfirmed counts the rows that are ready to send, and whose mailbox nobody has confirmed.
func (l shownList) Unconfirmed() int { return l.SendReady.Kept - l.SendReady.Confirmed }

// LeftOut has each cause for which the list that is ready to send lacks rows, commonest first.
func (l shownList) LeftOut() (causes []chip) {
	for _, cause := range verify.Commonest(l.SendReady.LeftOut) {
		name := cmp.Or(kindLabels[lists.RowKind(cause)], label(verify.Code(cause)))
		if cause == lists.Marked {
			name = "Marked in the file"
		}
		causes = append(causes, chip{Label: name, Count: l.SendReady.LeftOut[cause]})
	}
	return causes
}

// SuggestionsLink leads to the rows that have a suggestion.
func (shownList) SuggestionsLink() string { return rowTable{Kind: lists.SuggestionRows}.link() }

// worthRechecking reports whether asking again could settle any row.
func (l shownList) worthRechecking(checksMailboxes bool) bool {
	unknown := l.count(rowTable{Verdict: verify.Unknown}) - l.Counts.Distinct[verify.Unreadable]
	return l.Finished() && (unknown > 0 || l.Undone || (checksMailboxes && l.Summary.NotChecked > 0))
}

// Recheck starts a list that has this one's answers, and asks again about its unknown rows.
func (c *Console) Recheck(w http.ResponseWriter, r *http.Request) {
	list, err := c.config.Service.Recheck(r.Context(), r.PathValue("id"))
	if err != nil {
		c.fail(w, err)
		return
	}
	c.goTo(w, r, "lists/"+list.ID, nil)
}
