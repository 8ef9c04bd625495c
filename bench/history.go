package main

import (
	"encoding/csv"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mailknock/mailknock/internal/mailworld"
	"github.com/mailknock/mailknock/verify"
)

// measureReuse counts the probes that remembered answers and history spare a list.
func measureReuse() []row {
	l := newList(20_000)
	const firstRun = "A first run with no history"
	remembering := newDataFolder()
	first, second := l.probed(remembering), l.probed(remembering)
	informed := l.probed(l.withHistory(9))
	rows := []row{
		{sprintf("A second run of %d mailboxes: RCPTs", len(l.Rows)), count(second.recipients), firstRun, count(first.recipients), ratioAtMost(0.03)},
		{"A first run, with last month's events for nine rows in ten: RCPTs", count(informed.recipients), firstRun, count(first.recipients), ratioAtMost(0.15)},
	}
	if !*long {
		return rows
	}
	const defaultPace = "MAILKNOCK_SMTP_RATE=5"
	informed, first = l.probed(l.withHistory(9), defaultPace), l.probed(newDataFolder(), defaultPace)
	return append(rows, row{"… its time at the default pace", span(informed.time), firstRun, span(first.time), ratioAtMost(0.166)})
}

// measureHistory is what a large history costs.
func measureHistory() []row {
	l := newList(1_000_000)
	events := l.saveEvents(10)
	importing := race(3, func() sample { return importEvents(newDataFolder(), events) }, list{csv: events}.copyCSV)
	informed := newDataFolder()
	importEvents(informed, events)

	lists := race(3, l.atSyntax(informed, true), l.atSyntax(newDataFolder(), false))
	deliveries := command([]string{informed}, built("mailknock"), "history", "add", "-", "--as", "delivered")
	deliveries.Stdin = strings.NewReader(strings.Join(allMailboxes(), "\n"))
	run(deliveries)
	world := openHarbor()
	defer world.Close()
	with, without := serveCached(built("mailknock"), append(world.Env(), informed)), serveCached(built("mailknock"), world.Env())
	defer with.stop()
	defer without.stop()
	// With pauses, so that each check reads the database afresh.
	single := load{endpoint: rest, callers: 1, pause: 150 * time.Millisecond, want: []string{valid}}
	checks := race(3, single.on(with, 3*time.Second), single.on(without, 3*time.Second))

	const copied, none = "A copy of the CSV through encoding/csv", "The same with no history"
	return []row{
		{sprintf("`history add`, %d events", len(l.Rows)), span(importing[0].time), copied, span(importing[1].time), atMost(span(20 * time.Second))},
		{"… its memory", memory(importing[0].peak), copied, memory(importing[1].peak), atMost(memory(200e6))},
		{sprintf("With that history, `bulk --depth syntax` on its %d rows", len(l.Rows)), span(lists[0].time), none, span(lists[1].time), ratioAtMost(3)},
		{"… a single check on a server, of an address with a delivery", span(checks[0].time), none, span(checks[1].time), addsAtMost(span(time.Millisecond))},
	}
}

// newDataFolder is the setting for a folder that outlives one run.
func newDataFolder() string { return "MAILKNOCK_DATA_DIR=" + newFolder() }

// hasEvent picks so many addresses in ten.
func hasEvent(row mailworld.Case, inTen uint32) bool {
	return crc32.ChecksumIEEE([]byte(row.Address))%10 < inTen
}

// saveEvents writes a sender's log of a campaign that went to the list a month ago.
func (l list) saveEvents(inTen uint32) (path string) {
	path = filepath.Join(newFolder(), "events.csv")
	file, err := os.Create(path)
	must(err)
	out := csv.NewWriter(file)
	must(out.Write([]string{"timestamp", "event", "email", "reason"}))
	sent := time.Now().AddDate(0, 0, -30)
	for i, row := range l.Rows {
		event, reply := "delivered", "250 2.0.0 Ok"
		switch {
		case !hasEvent(row, inTen):
			continue
		case row.Truth == mailworld.Undeliverable:
			event, reply = "bounce", fmt.Sprintf("550 5.1.1 <%s>: Recipient address rejected: User unknown", row.Address)
		case strings.HasSuffix(row.About, "mailbox full"):
			event, reply = "bounce", "552 5.2.2 Mailbox full"
		}
		must(out.Write([]string{sent.Add(time.Duration(i) * time.Millisecond).Format(time.RFC3339), event, row.Address, reply}))
	}
	out.Flush()
	must(out.Error())
	must(file.Close())
	return path
}

func importEvents(dataFolder, events string) sample {
	s, printed := run(command([]string{dataFolder}, built("mailknock"), "history", "add", events))
	checkHas(printed, " bounced, ", " delivered.")
	return s
}

func (l list) withHistory(inTen uint32) (dataFolder string) {
	dataFolder = newDataFolder()
	importEvents(dataFolder, l.saveEvents(inTen))
	return dataFolder
}

// probed runs bulk in a fresh world. An answer from history is right if it tells the truth.
func (l list) probed(settings ...string) sample {
	return l.inWorld(func(world *mailworld.World) sample {
		out := filepath.Join(newFolder(), "results.jsonl")
		s, _ := run(command(slices.Concat(world.Env(), settings), built("mailknock"), "bulk", l.csv, "--format", "jsonl", "-o", out))
		l.checkJSONL(out, func(row mailworld.Case, got verify.Result) bool {
			if got.Source == verify.SourceHistory {
				return (got.Code == verify.Delivered) == (row.Truth == mailworld.Deliverable)
			}
			return rightAtMailbox(row, got)
		})
		return s
	})()
}

// atSyntax expects the bounces of [list.saveEvents] if the folder is informed of them.
func (l list) atSyntax(dataFolder string, informed bool) contestant {
	return func() sample {
		return l.cleanCSVTo(func(row mailworld.Case) verify.Code {
			if informed && row.Truth == mailworld.Undeliverable && codeAtSyntax(row) == verify.SyntaxOK {
				return verify.Bounced
			}
			return codeAtSyntax(row)
		}, dataFolder)
	}
}
