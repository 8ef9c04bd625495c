package sheet

import (
	"strings"
	"testing"
)

func markedIn(list *List) string {
	var marked []string
	for _, row := range list.Rows() {
		if row.Marked {
			marked = append(marked, row.Address)
		}
	}
	return strings.Join(marked, " ")
}

func TestACRMsOwnColumnsMarkRows(t *testing.T) {
	for _, c := range []struct{ header, yes, no string }{
		{"HasOptedOutOfEmail", "1", "0"},
		{"Email Opt Out", "TRUE", "FALSE"},
		{"Email Opt Out", "WAHR", "FALSCH"},
		{"hs_email_optout", "true", ""},
		{"Unsubscribed from all email", "Yes", "No"},
		{"Opted out of email: Marketing Information", "true", "false"},
		{"Do not allow Bulk Emails", "Do Not Allow", "Allow"},
		{"Do not contact", "x", "-"},
		{"UNSUB_TIME", "2026-12-04 10:00:00", "0000-00-00 00:00:00"},
		{"unsubscribed_at", "Dec 4 2026", "NULL"},
		{"Unsubscribe", "y", "https://x.com/u/7"},
		{"Email hard bounce reason", "UNKNOWN_USER", ""},
		{"EmailBouncedReason", "550 5.1.1 No such user", "n/a"},
		{"CLEAN_TIME", "2026-12-04 10:00:00", ""},
		{"Accepts Email Marketing", "no", "yes"},
		{"Status", "Unsubscribed", "Customer"},
		{"Email Marketing Consent", "UNSUBSCRIBED", "SUBSCRIBED"},
	} {
		list := open(t, "Email,"+c.header+"\na@x.com,"+c.yes+"\nb@x.com,"+c.no+"\n", Options{})
		expect(t, c.header, markedIn(list), "a@x.com")
		expect(t, c.header, strings.Join(list.Reading().MarkColumns, ","), c.header)
	}
}

func TestOtherColumnsMarkNobody(t *testing.T) {
	for _, header := range []string{"SMS Opt Out", "HasOptedOutOfFax", "Do Not Call", "Do not allow Mails", "Soft_Bounce_Date", "Unsubscribe link", "SMS status", "Notes"} {
		expect(t, header, markedIn(open(t, "Email,"+header+"\na@x.com,unsubscribed\n", Options{})), "")
	}
	expect(t, "the addresses' own header", markedIn(open(t, "Name,Unsubscribed\nAnn,a@x.com\n", Options{Column: "Unsubscribed"})), "")
}

func TestAMarkHoldsForEveryRowOfItsAddress(t *testing.T) {
	list := open(t, "Email,Email Opt Out\na@x.com,0\nb@x.com,0\nA@x.com,1\nAnn <a@x.com>,0\nb@x.com,0\n", Options{})
	expect(t, "marked", markedIn(list), "a@x.com A@x.com Ann <a@x.com>")
}

func TestAListForSendingHasBareAddresses(t *testing.T) {
	list := open(t, "id,email\n1,Ann <a@x.com>\n2,mailto:b@x.com\n3, c@x.com\u00a0\n4,Di@X.com\n", Options{})
	for _, format := range []Format{CSV, XLSX} {
		written, _ := write(t, list, Output{Format: format, Keep: onlyValid, ForSending: true})
		var cells []string
		for _, row := range open(t, written, Options{}).Rows() {
			cells = append(cells, row.Address)
		}
		expect(t, string(format), strings.Join(cells, "|"), "a@x.com|b@x.com|c@x.com|Di@X.com")
	}
}
