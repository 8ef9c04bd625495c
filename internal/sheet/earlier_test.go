package sheet

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mailknock/mailknock/verify"
)

// earlierCodes gives each row's earlier code, with a "?" if it is unproven, or "-".
func earlierCodes(list *List) string {
	var codes []string
	for _, row := range list.Rows() {
		code := "-"
		if row.Earlier != nil {
			code = string(row.Earlier.Code)
		}
		if row.Unproven {
			code += "?"
		}
		codes = append(codes, code)
	}
	return strings.Join(codes, " ")
}

func TestAVerdictIsKeptOnlyForTheCheckedAddress(t *testing.T) {
	written, _ := write(t, open(t, "Email,Work\na@x.com,w@z.com\nB@y.com,b@y.com\n", Options{}), Output{})
	expect(t, "unchanged", earlierCodes(open(t, written, Options{})), "syntax_ok syntax_ok")
	expect(t, "corrected", earlierCodes(open(t, strings.Replace(written, "a@x.com", "c@x.com", 1), Options{})), "- syntax_ok")
	expect(t, "another column", earlierCodes(open(t, written, Options{Column: "Work"})), "- syntax_ok")

	written, _ = write(t, open(t, "Home,Work\na@x.com,w@z.com\n", Options{Column: "Work"}), Output{})
	expect(t, "the column is found again", open(t, written, Options{}).Column(), "Work")

	bare, _ := write(t, open(t, bookFrom(oddSheet), Options{}), Output{})
	book := reopen(bare)
	expect(t, "error", book.SetCellStr("List", "B1", "c@x.com"), nil)
	expect(t, "no header", earlierCodes(open(t, must(book.WriteToBuffer()).String(), Options{})), "- syntax_ok")
}

func TestCheckedAtComesBack(t *testing.T) {
	checked := verify.SyntaxOK.Result()
	checked.Address, checked.CheckedAt = "a@x.com", time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	for _, format := range []Format{CSV, XLSX, JSONL} {
		written, _ := write(t, open(t, "a@x.com", Options{}), Output{Format: format, Result: func(int, Row) (verify.Result, error) { return checked, nil }})
		expect(t, string(format), open(t, written, Options{}).Row(0).Earlier.CheckedAt, checked.CheckedAt)
	}
}

// The first release wrote these files, with seven columns.
func TestFilesWithSevenColumns(t *testing.T) {
	for _, name := range []string{"seven-columns.csv", "seven-columns.xlsx"} {
		list := open(t, string(must(os.ReadFile("testdata/"+name))), Options{})
		// The last row has a second address, which may be the one that was checked.
		expect(t, name, earlierCodes(list), "syntax_ok? disposable? bad_syntax? - -")
		written, _ := write(t, list, Output{})
		again := open(t, written, Options{})
		expect(t, name, strings.Join(again.layout.header[3:], ","), strings.Join(blockNames[:], ","))
		expect(t, name, earlierCodes(again), "syntax_ok syntax_ok bad_syntax - syntax_ok")
	}

	const seven, valid = "verdict,code,reason,suggestion,flags,depth,source", "valid,syntax_ok,old,,,syntax,local"
	written, _ := write(t, open(t, "email,"+seven+",checked_at\na@x.com,"+valid+",May\nTotal,invalid,bad_syntax,why,,,syntax,local\n", Options{}), Output{})
	expect(t, "a column after ours", written,
		"email,"+seven+",checked_at,checked_address,mailknock_checked_at\na@x.com,valid,syntax_ok,why,,,syntax,local,May,a@x.com,\nTotal,,,,,,,,,,\n")
	expect(t, "read again", earlierCodes(open(t, strings.Replace(written, "a@x.com", "b@x.com", 1), Options{})), "-")
}

func TestEachColumnGetsItsOwnBlock(t *testing.T) {
	const file = "Home,Work\na@x.com,bad@\nbad@,b@y.com\nb@y.com,\n"
	both := Options{Column: "Home", MoreColumns: []string{"work", "A"}}
	list := open(t, file, both)
	expect(t, "rows", describe(list), "2:a@x.com 2:bad@ 3:bad@ 3:b@y.com 4:b@y.com")

	filtered, _ := write(t, list, Output{Keep: onlyValid})
	expect(t, "filtered by the first", filtered, spelt("Home,Work<H>,"+strings.Join(blockNames[:], "_2,")+"_2\n"+
		"a@x.com,bad@<V a@x.com>,invalid,bad_syntax,why,,,syntax,local,bad@,\nb@y.com,<V b@y.com>,,,,,,,,,\n", ","))

	for _, format := range []Format{CSV, XLSX} {
		written, _ := write(t, list, Output{Format: format})
		expect(t, "both again", earlierCodes(open(t, written, both)), "syntax_ok bad_syntax bad_syntax syntax_ok syntax_ok")
		second := open(t, written, Options{Column: "Work"})
		expect(t, "the second alone", earlierCodes(second), "bad_syntax syntax_ok -")
		again, _ := write(t, second, Output{})
		expect(t, "the first is left", earlierCodes(open(t, again, Options{Column: "Home"})), "syntax_ok bad_syntax syntax_ok")
	}
}

func TestAFilterSeesRepeatsOfKeptRowsOnly(t *testing.T) {
	keep := func(row *Judged) bool { return !row.Duplicate && row.Row.Line > 2 }
	written, _ := write(t, open(t, "id,email\n1,a@x.com\n2,A@x.com\n3,a@x.com\n", Options{}), Output{Keep: keep})
	expect(t, "kept", written, spelt("id,email<H>\n2,A@x.com<V a@x.com>\n", ","))
}
