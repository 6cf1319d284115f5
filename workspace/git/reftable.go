package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// Git's Documentation/technical/reftable describes the format. No maintained Go
// library reads it.

const maxTable = 256 << 20

// What a ref record holds after its name.
const (
	recordDeleted = iota
	recordObject
	recordPeeled
	recordSymbolic
)

var errBadTable = errors.New("a reftable cannot be read")

// refRecord is what one table says about one ref.
type refRecord struct {
	name   string
	kind   int
	target string // for recordSymbolic
}

// reftableTarget returns the ref that a symbolic ref names in the git
// directory dir, or "" if the ref is missing or not symbolic.
func reftableTarget(dir, name string) (string, error) {
	list, _, err := file.ReadBytes(filepath.Join(dir, "reftable", "tables.list"), maxPointer)
	if err != nil {
		return "", err
	}
	// A later table overrides the earlier ones.
	for _, path := range slices.Backward(strings.Fields(string(list))) {
		table, _, err := file.ReadBytes(filepath.Join(dir, "reftable", filepath.Base(path)), maxTable)
		if err != nil {
			return "", err
		}
		record, err := findRef(table, name)
		if err != nil || record.name == name {
			return record.target, err
		}
	}
	return "", nil
}

// findRef returns the table's record for name, or the zero record.
func findRef(table []byte, name string) (refRecord, error) {
	const headerSize, blockHeaderSize = 24, 4
	if len(table) < headerSize+2*blockHeaderSize || !bytes.HasPrefix(table, []byte("REFT")) {
		return refRecord{}, errBadTable
	}
	pos, hashSize := headerSize, sha1.Size
	if table[4] == 2 { // this version names its hash
		if string(table[pos:pos+4]) == "s256" {
			hashSize = sha256.Size
		}
		pos += 4
	}
	// The first block's length includes the table's header.
	for start := 0; pos+blockHeaderSize <= len(table) && table[pos] == 'r'; start = pos {
		end := start + bigEndian(table[pos+1:pos+blockHeaderSize])
		if end > len(table) || end < pos+blockHeaderSize+2 {
			return refRecord{}, errBadTable
		}
		// A block ends with three bytes for each restart point, and their count.
		recordsEnd := end - 2 - 3*bigEndian(table[end-2:end])
		var record refRecord
		for pos += blockHeaderSize; pos < recordsEnd; {
			record, pos = readRef(table[:recordsEnd], pos, record.name, hashSize)
			if pos < 0 {
				return refRecord{}, errBadTable
			}
			if record.name == name {
				return record, nil
			}
		}
		pos = len(table) - len(bytes.TrimLeft(table[end:], "\x00")) // past the padding
	}
	return refRecord{}, nil
}

// readRef decodes the record at pos, whose name shares a prefix with the
// previous one. next is negative if the record is damaged.
func readRef(data []byte, pos int, previous string, hashSize int) (record refRecord, next int) {
	number := func() (value int) {
		if pos >= 0 {
			value, pos = varint(data, pos)
		}
		if value < 0 {
			pos = -1
		}
		return value
	}
	text := func(length int) string {
		if pos < 0 || length < 0 || length > len(data)-pos {
			pos = -1
			return ""
		}
		pos += length
		return string(data[pos-length : pos])
	}
	shared := number()
	lengthAndKind := number()
	if shared < 0 || shared > len(previous) {
		return record, -1
	}
	record.name = previous[:shared] + text(lengthAndKind>>3)
	record.kind = lengthAndKind & 7
	number() // the update index
	switch record.kind {
	case recordDeleted:
	case recordObject:
		text(hashSize)
	case recordPeeled:
		text(2 * hashSize)
	case recordSymbolic:
		record.target = text(number())
	default:
		return record, -1
	}
	return record, pos
}

func bigEndian(digits []byte) (value int) {
	for _, digit := range digits {
		value = value<<8 | int(digit)
	}
	return value
}
