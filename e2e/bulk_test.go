package e2e

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const contacts = `name,email
Anna,anna@example.com
Ben,invalid@example.com
Cleo,risky@example.com
Dan,unknown@example.com
Eve,not-an-email
Anna again,ANNA@example.com
`

// column joins one column of a CSV, without its header.
func column(t *testing.T, text, name string) string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	at := slices.Index(rows[0], name)
	if at < 0 {
		t.Fatalf("no column %s in:\n%s", name, text)
	}
	var cells []string
	for _, row := range rows[1:] {
		cells = append(cells, row[at])
	}
	return strings.Join(cells, " ")
}

func TestBulkGivesTheListBackWithVerdicts(t *testing.T) {
	t.Parallel()
	b := startBackend(t)
	sh := newShell(t, b.settings...)
	sh.write("list.csv", contacts)
	out := sh.run("bulk", "list.csv").exits(0).says("2 valid, 1 risky, 1 unknown, 2 invalid").stdout.String()

	contains(t, out, "name,email,verdict,code,reason,suggestion,flags,depth,source,checked_address,checked_at\n", "Anna again,ANNA@example.com,valid,", "duplicate")
	equal(t, "the verdicts", column(t, out, "verdict"), "valid invalid risky unknown invalid valid")
	equal(t, "addresses asked about", len(b.drain()), 4)
	equal(t, "standard input's output", undated(sh.pipe(contacts, "bulk", "-").exits(0).stdout.String()), undated(out))
}

func TestBulkReadsAddressesFromAPipe(t *testing.T) {
	t.Parallel()
	got := newShell(t).pipe("invalid@example.com\n\nanna@example.com", "bulk", "-", "--mock", "--format", "jsonl").exits(0).results()
	equal(t, "the results", verdicts(got), "invalid@example.com no_mailbox\nanna@example.com mailbox_exists\n")
}

func TestBulkSaysWhenMailboxesAreNotChecked(t *testing.T) {
	t.Parallel()
	newShell(t).pipe("not@an@address\nalice@example.com\n", "bulk", "-").exits(0).says("mailknock setup")
}

func TestBulkOnlyAndRecheck(t *testing.T) {
	t.Parallel()
	b := startBackend(t)
	sh := newShell(t, b.settings...)
	sh.write("list.csv", contacts)
	equal(t, "--only", column(t, sh.run("bulk", "list.csv", "--only", "valid,risky").exits(0).stdout.String(), "name"), "Anna Cleo Anna again")
	sh.run("bulk", "list.csv", "-o", "checked.csv").exits(0)
	b.drain()

	filtered := sh.run("bulk", "checked.csv", "--recheck", "none", "--only", "invalid").exits(0).stdout.String()
	equal(t, "--recheck none", column(t, filtered, "name"), "Ben Eve")
	equal(t, "addresses asked about", len(b.drain()), 0)

	rechecked := sh.run("bulk", "checked.csv", "--recheck", "unknown").exits(0).stdout.String()
	equal(t, "addresses asked about", strings.Join(b.drain(), " "), "unknown@example.com")
	equal(t, "the output, with one block of verdicts", undated(rechecked), undated(sh.read("checked.csv")))

	sh.run("bulk", "list.csv", "--recheck", "unknown").exits(2).says("no earlier verdicts")
	sh.run("bulk", "list.csv", "--only", "good").exits(2).says("--only", `"good"`)
}

func TestTheMonthlyRoutineGivesAListReadyToSend(t *testing.T) {
	t.Parallel()
	sh := newShell(t, startBackend(t).settings...)
	sh.write("contacts.csv", contacts+"Fay,fay@example.com\nGil,gil@example.com\nHal,hal@example.com;\nIda,\n")
	sh.run("bulk", "contacts.csv", "-o", "last.csv").exits(0).says("Wrote last.csv")
	sh.run("bulk", "contacts.csv", "--send-ready").exits(0).says("mailknock history add")
	sh.write("activity.csv", "email,event\nfay@example.com,hard_bounce\n")
	sh.write("left.csv", "gil@example.com\n")
	sh.run("history", "add", "activity.csv").exits(0)
	sh.run("history", "add", "left.csv", "--as", "unsubscribed").exits(0)

	sh.run("bulk", "contacts.csv", "--send-ready", "-o", "send.csv").exits(0).says(
		"3 of the 10 rows: 1 confirmed, and 2 not confirmed, which may bounce", "Suggested a spelling for 1 row",
		"left out: bad_syntax 2, blank 1, bounced 1, duplicate 1, no_mailbox 1, suppressed 1")
	equal(t, "the rows to send to", column(t, sh.read("send.csv"), "name"), "Anna Cleo Dan")
	filtered := sh.run("bulk", "last.csv", "--recheck", "none", "--send-ready").exits(0).stdout.String()
	equal(t, "those of a file checked before the imports", column(t, filtered, "name"), "Anna Cleo Dan")
	equal(t, "by code or suggestion", column(t, sh.run("bulk", "contacts.csv", "--only", "bounced,suggestion").exits(0).stdout.String(), "name"), "Fay Hal")
}

func TestBulkAsksWhichColumn(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("list.csv", "Work email,Home email\nanna@example.com,invalid@example.com\n")
	sh.run("bulk", "list.csv", "--mock", "-o", "out.csv").exits(2).says("Work email", "Home email", "--column")
	equal(t, "files beside the list", len(files(t, sh.dir))-1, 0)

	out := sh.run("bulk", "list.csv", "--mock", "--column", "home email").exits(0).stdout.String()
	equal(t, "the verdict", column(t, out, "verdict"), "invalid")
}

func TestBulkChecksSeveralColumns(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("list.csv", "Work,Home\nanna@example.com,invalid@example.com\ninvalid@example.com,anna@example.com\n")
	out := sh.run("bulk", "list.csv", "--mock", "--column", "Work", "--column", "Home", "--only", "valid").exits(0).
		says(`4 cells of columns "Work" and "Home"`, "1 of the 2 rows").stdout.String()
	equal(t, "the verdicts", column(t, out, "verdict")+" "+column(t, out, "verdict_2"), "valid invalid")
}

func TestBulkRechecksCorrectedAddresses(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	checked := sh.pipe("email\ninvalid@example.com\n", "bulk", "-", "--mock").exits(0).stdout.String()
	sh.write("nine.csv", strings.Replace(checked, "invalid@", "anna@", 1))
	sh.write("seven.csv", "email,verdict,code,reason,suggestion,flags,depth,source\nanna@example.com,invalid,no_mailbox,gone,,,mailbox,live\n")
	sh.run("bulk", "seven.csv", "--recheck", "none", "--only", "invalid", "-o", "once.csv").exits(0).says("keep their verdicts", "1 of the 1 rows")
	sh.run("bulk", "once.csv", "--recheck", "none", "--only", "invalid", "-o", "twice.csv").exits(0).says("1 of the 1 rows")
	kept := sh.run("bulk", "twice.csv", "--mock", "--recheck", "unknown").exits(0).says("keep their verdicts").stdout.String()
	equal(t, "an older file's verdict", column(t, kept, "code"), "no_mailbox")
	equal(t, "is not vouched for", column(t, kept, "checked_address"), "")
	sh.write("offline.csv", "email,verdict,code,reason,suggestion,flags,depth,source\nanna@example.com,risky,disposable,throwaway,,,syntax,local\n")
	for _, name := range []string{"nine.csv", "offline.csv"} {
		equal(t, name, column(t, sh.run("bulk", name, "--mock", "--recheck", "unknown").exits(0).stdout.String(), "verdict"), "valid")
	}
	sh.run("bulk", "nine.csv", "--mock", "--recheck", "none").exits(2).says("row 2 has no earlier verdict")
}

func TestBulkDoesNotPretendToWriteVCards(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write("a.vcf", "BEGIN:VCARD\nEMAIL:anna@example.com\nEND:VCARD\n")
	sh.run("bulk", "a.vcf", "--mock", "-o", "b.vcf").exits(2).says("csv, tsv, xlsx or jsonl")
}

func TestBulkNeverReplacesItsInput(t *testing.T) {
	t.Parallel()
	b := startBackend(t)
	sh := newShell(t, b.settings...)
	sh.write("list.csv", contacts)
	must(t, os.Link(sh.path("list.csv"), sh.path("hard.csv")))
	names := []string{"list.csv", "./list.csv", sh.path("list.csv"), "hard.csv"}
	if os.Symlink("list.csv", sh.path("soft.csv")) == nil { // Windows may not allow it
		names = append(names, "soft.csv")
	}
	for _, name := range names {
		sh.run("bulk", "list.csv", "-o", name).exits(2).says("is the input")
	}

	list, err := os.Open(sh.path("list.csv"))
	must(t, err)
	defer list.Close()
	redirected := sh.command(built("mailknock"), "bulk", "-", "-o", "list.csv")
	redirected.Stdin = list
	launch(t, redirected).exits(2).says("is the input")

	sh.run("bulk", "list.csv", "-o", "missing/out.csv").exits(2).says("cannot write")
	equal(t, "the input", sh.read("list.csv"), contacts)
	equal(t, "addresses asked about in vain", len(b.drain()), 0)
}

func TestBulkOutputAppearsWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	const rows, earlier = 50_000, "an earlier result\n"
	var list strings.Builder
	for row := range rows {
		fmt.Fprintf(&list, "person%d@gmail.com\n", row)
	}
	sh := newShell(t)
	sh.write("list.txt", list.String())
	sh.write("out.jsonl", earlier)

	p := sh.start("bulk", "list.txt", "--depth", "syntax", "-o", "out.jsonl")
	eventually(t, "the writing to begin", func() bool {
		return slices.ContainsFunc(files(t, sh.dir), func(path string) bool {
			info, err := os.Stat(path)
			return err == nil && info.Name() != "list.txt" && info.Size() > int64(len(earlier))
		})
	})
	p.kill()
	if out := sh.read("out.jsonl"); out != earlier {
		equal(t, "rows of the output", strings.Count(out, "\n"), rows)
	}
}
