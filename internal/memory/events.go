package memory

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"
)

// Kind is what became of mail to an address. Its numbers are a stored format.
type Kind uint8

// The kinds. The zero Kind is none.
const (
	Bounced Kind = iota + 1
	Delivered
	Unsubscribed
	Complained
)

var kindNames = []string{"", "bounced", "delivered", "unsubscribed", "complained"}

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{Bounced, Delivered, Unsubscribed, Complained} }

// KindNames lists their names.
func KindNames() []string { return slices.Clone(kindNames[1:]) }

func (k Kind) String() string { return kindNames[k] }

// MarshalText writes the kind's name.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads a kind's name, or nothing as the zero Kind.
func (k *Kind) UnmarshalText(text []byte) error {
	at := slices.Index(kindNames, string(text))
	if at < 0 {
		return fmt.Errorf("%.40q is not a kind of event: use bounced, delivered, unsubscribed or complained", text)
	}
	*k = Kind(at)
	return nil
}

const day = 24 * time.Hour

// packedEvent is an event as it is stored: the address's hash, the kind, and the
// day counted from 1970, which is 0 if the import gave none.
type packedEvent [11]byte

// recurring stands in place of day 0 for an event that is new each time it is reported.
const recurring = math.MaxUint16

func pack(hash uint64, kind Kind, date time.Time) (e packedEvent) {
	binary.BigEndian.PutUint64(e[:], hash)
	e[8] = byte(kind)
	if !date.IsZero() {
		binary.BigEndian.PutUint16(e[9:], uint16(date.Unix()/int64(day.Seconds())))
	}
	return e
}

func (e *packedEvent) setRecurring() { binary.BigEndian.PutUint16(e[9:], recurring) }

func (e *packedEvent) hash() uint64 { return binary.BigEndian.Uint64(e[:]) }

func (e *packedEvent) kind() Kind { return Kind(e[8]) }

func (e *packedEvent) day() int64 { return int64(binary.BigEndian.Uint16(e[9:]) % recurring) }

// mayBeOldNews is true of an undated event that a later file may only be listing again.
func (e *packedEvent) mayBeOldNews() bool { return binary.BigEndian.Uint16(e[9:]) == 0 }

// latest is the last moment at which the event can have happened, in Unix milliseconds.
// An answer from after it is surely newer.
func (e *packedEvent) latest(imported time.Time) int64 {
	if e.day() == 0 {
		return imported.UnixMilli()
	}
	return min((e.day()+1)*day.Milliseconds()-1, imported.UnixMilli())
}

// compareEvents sorts by address and kind, and then by day.
func compareEvents(a, b packedEvent) int {
	return cmp.Or(cmp.Compare(a.hash(), b.hash()), slices.Compare(a[8:], b[8:]))
}

func unpack(events []byte) []packedEvent {
	unpacked := make([]packedEvent, len(events)/len(packedEvent{}))
	for i := range unpacked {
		unpacked[i] = packedEvent(events[i*len(packedEvent{}):])
	}
	return unpacked
}

func join(events []packedEvent) []byte {
	joined := make([]byte, 0, len(events)*len(packedEvent{}))
	for _, e := range events {
		joined = append(joined, e[:]...)
	}
	return joined
}
