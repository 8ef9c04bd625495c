package sheet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func expectRows(t *testing.T, cases map[string]string) {
	t.Helper()
	for file, want := range cases {
		expect(t, file, describe(open(t, file, Options{})), want)
	}
}

func TestHeaderWithNoWordForEmail(t *testing.T) {
	expectRows(t, map[string]string{
		"Spring fair;Stand 4;Exported 2026-01-01\n\nName;Kontakt\nAnn;a@x.com": "4:a@x.com",
		"Spring fair;Main hall\nWer;Wohin\nAnn;a@x.com":                        "3:a@x.com",
		"Contacts\nWohin;Wer\na@x.com;Ann":                                     "3:a@x.com",
		"By,me@z.com\nName,Kontakt,Ort\nAnn,a@x.com,Oslo":                      "3:a@x.com",
		"Name,Kontakt,2024\nAnn,a@x.com,7":                                     "2:a@x.com",
		"Wer,Wohin\nAnn,n/a\nBen,b@y.com":                                      "2:n/a 3:b@y.com",
		"id,user.handle,name\n1,a@x.com,Ann":                                   "2:a@x.com",
	})
}

func TestMalformedFirstRowIsNoHeader(t *testing.T) {
	for _, first := range []string{
		"Ann,ann at harbor.com,Oslo", "Ann,Ann(at)harbor(dot)com,Oslo", "Ann,annlee,Oslo", "Ann,None,Oslo", "Ann,555 0100,Oslo",
		"Ann,Ask her,Bergen", "7,Ask her,Oslo", "Ann,/o=Firm/cn=Ann,Oslo",
	} {
		expect(t, first, open(t, first+"\nBen,ben@harbor.com,Bergen\n8,cy@harbor.com,Bergen\n", Options{}).Len(), 3)
	}
}

func TestSomeoneElsesAddressIsNeverCheckedUnasked(t *testing.T) {
	var owned, invited, unfilled strings.Builder
	for i := range 40 {
		fmt.Fprintf(&owned, "user%d@x.com,owner%d@z.com\n", i, i%2)
		fmt.Fprintf(&invited, "user%d@x.com,%s\n", i, strings.Repeat("sam@z.com", 1-min(i%10, 1)))
		fmt.Fprintf(&unfilled, ",owner%d@z.com\n", i)
	}
	for _, file := range []string{
		"Contact,Owner Email\n" + owned.String(),
		"Username,Invited by (email)\n" + invited.String(),
		"Customer email,Email\n" + owned.String(),
		"Email,Owner Email\n" + unfilled.String(),
	} {
		expect(t, file[:12], strings.HasPrefix(refusal(t, file, Options{}).Error(), "more than one column"), true)
	}
	expect(t, "beside a few owners", open(t, "Customer email,Owner\n"+owned.String(), Options{}).Column(), "Customer email")
	expect(t, "beside a CRM's owners", open(t, "Email,Contact owner email\n"+owned.String(), Options{}).Column(), "Email")

	// A stored list is read again as it was read then.
	stored := open(t, "Contact,Owner Email\n"+owned.String(), Options{Checked: map[int]string{2: "owner0@z.com", 3: "owner1@z.com"}})
	expect(t, "as before", stored.Column(), "Owner Email")
}

func TestContactExportsGiveTheirFirstAddress(t *testing.T) {
	for header, others := range map[string]string{
		"E-mail 1 - Label,E-mail 1 - Value,E-mail 2 - Value,Notes":        `"E-mail 2 - Value", "Notes"`,
		"E-mail Type,E-mail Address,E-mail Display Name,E-mail 2 Address": `"E-mail Display Name", "E-mail 2 Address"`,
		"Nickname,Primary Email,Secondary Email,Display Name":             `"Secondary Email", "Display Name"`,
	} {
		list := open(t, header+"\nx,,b@y.com,\nx,a@x.com,c@y.com,d@y.com\n", Options{})
		expect(t, header, describe(list), "2:? 3:a@x.com")
		_, notes := write(t, list, Output{})
		expect(t, header, strings.HasSuffix(strings.Join(notes, ""), "more addresses in "+others), true)
	}
}

func TestPastedRecipients(t *testing.T) {
	expectRows(t, map[string]string{
		"Lee, Ann <a@x.com>; Ott, Ben <b@y.com>\n":           "1:Lee, Ann <a@x.com> 2:Ott, Ben <b@y.com>",
		`"Lee, Ann" <a@x.com>, b@y.com, Cy <c@z.com>`:        `1:"Lee, Ann" <a@x.com> 2:b@y.com 3:Cy <c@z.com>`,
		"To: a@x.com; b@y.com;\r\n\r\nCc: c@z.com\r\n":       "1:a@x.com 2:b@y.com 3:c@z.com",
		"Email,<none>\na@x.com,b@y.com":                      "2:a@x.com",
		"a@x.com,b@y.com":                                    "1:a@x.com 2:b@y.com",
		"a@x.com b@y.com\tc@z.com":                           "1:a@x.com 2:b@y.com 3:c@z.com",
		"a@x.com; Ben Ott; c@z.com":                          "1:a@x.com 2:Ben Ott 3:c@z.com",
		"'a@x.com' <a@x.com>; O\"Neil <b@y.com>":             "1:'a@x.com' <a@x.com> 2:O\"Neil <b@y.com>",
		"a@x.com\nb@y.com; c@z.com\nd@z.com\n":               "1:a@x.com 2:b@y.com 3:c@z.com 4:d@z.com",
		"Recipients\nLee, Ann <a@x.com>; Ott, Ben <b@y.com>": "2:Lee, Ann <a@x.com>; Ott, Ben <b@y.com>?",
	})
	stored := Options{Checked: map[int]string{1: "a@x.com", 3: "d@z.com"}}
	expect(t, "as before", describe(open(t, "a@x.com\nb@y.com; c@z.com\nd@z.com\n", stored)), "1:a@x.com 2:b@y.com; c@z.com? 3:d@z.com")
}

func TestTotalsAndFootersGetNoResult(t *testing.T) {
	const list = "name,email,seats\nAnn,a@x.com,1\n"
	expectRows(t, map[string]string{
		list + "Total,,1\nBen,b@y.com,2\n,Grand total:,3":       "2:a@x.com 4:b@y.com",
		list + "North total,,1\nSumme,1 Kunde,1":                "2:a@x.com",
		list + ",,\nConfidential,Do not share,\n\nPage 1":       "2:a@x.com",
		list + "Total,b@y.com,2\nTotal Energies,none,3":         "2:a@x.com 3:b@y.com 4:none",
		list + ",ben.total.com,2\n\nCy,cy,3\nDi,d@z.com,4":      "2:a@x.com 3:ben.total.com 5:cy 6:d@z.com",
		list + "\nBen,/o=Firm/cn=ben,2":                         "2:a@x.com 4:/o=Firm/cn=ben?",
		"a@x.com\n\nb@y.com\n\nc@z.com\n\nd.z.com\n":            "1:a@x.com 3:b@y.com 5:c@z.com 7:d.z.com",
		"email\n/O=FIRM/OU=X/CN=RECIPIENTS/CN=b@y.com\na@x.com": "2:/O=FIRM/OU=X/CN=RECIPIENTS/CN=b@y.com? 3:a@x.com",
	})
	report := open(t, "Fair\nTotal: 2\n"+list+"Ben,bad,2\nTotal,,3\n\n2 people\n", Options{})
	whole, _ := write(t, report, Output{})
	expect(t, "whole", strings.HasSuffix(whole, "\nTotal,,3\n\n2 people\n"), true)
	filtered, _ := write(t, report, Output{Keep: onlyValid})
	expect(t, "filtered", filtered, spelt("Fair\n\nname,email,seats<H>\nAnn,a@x.com,1<V a@x.com>\n", ","))

	unlabelled := bookOf(t, func(b *excelize.File) []error {
		return []error{addSheet(b, "List", "email", "a@x.com"), b.SetCellInt("List", "A3", 1), b.SetCellFormula("List", "A3", "SUBTOTAL(103,A2:A2)")}
	})
	expect(t, "formula", describe(open(t, unlabelled, Options{})), "2:a@x.com")
}
