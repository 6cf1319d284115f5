package git

import (
	"bytes"
	"encoding/binary"

	"gatepost/workspace/file"
)

// index is git's list of tracked files, sorted by name.
type index struct {
	entries  []entry
	data     []byte // the file
	names    []byte // what entries' names point into
	hashSize int
	written  int64 // the file's mtime
	complete bool  // false when entries may be missing
}

// entry holds offsets, not slices, so that the collector need not scan it.
type entry struct{ record, name, nameEnd uint32 }

// Offsets of the fields of an entry's record.
const (
	atChanged  = 0
	atModified = 8
	atInode    = 20
	atMode     = 24
	atSize     = 36
	atHash     = 40
)

const (
	maxIndex     = 512 << 20
	flagExtended = 0x4000
	flagStage    = 0x3000
)

func (r *Repo) loadIndex() *index {
	r.indexOnce.Do(func() {
		if r.Dir != "" {
			r.index = *r.readIndex(r.IndexFile())
		}
	})
	return &r.index
}

// readIndex reads an index of this repository. A missing one is complete and empty.
func (r *Repo) readIndex(path string) *index {
	st, _ := file.Lstat(path) // first, so that the time is never later than the data
	data, _, err := file.ReadBytes(path, maxIndex)
	if err != nil {
		return &index{complete: file.Missing(err)}
	}
	x := &index{data: data, hashSize: 20, written: st.Modified}
	if s, _ := r.Config().Get("extensions", "", "objectformat"); s.Value == "sha256" {
		x.hashSize = 32
	}
	x.complete = x.parse()
	if !x.complete {
		x.entries = nil
	}
	return x
}

// unchanged reports whether a work file's times show that it is as the index has
// it. One written in the same tick as the index may have changed unseen.
func (x *index) unchanged(e entry, st file.Stat) bool {
	return st.Size > 0 && st.Modified < x.written && st.Modified == x.time(e, atModified) && uint32(st.Size) == x.field(e, atSize) &&
		(st.Inode == 0 || st.Changed == x.time(e, atChanged) && uint32(st.Inode) == x.field(e, atInode))
}

func (x *index) name(e entry) []byte { return x.names[e.name:e.nameEnd] }

func (x *index) field(e entry, at int) uint32 {
	return binary.BigEndian.Uint32(x.data[int(e.record)+at:])
}

func (x *index) time(e entry, at int) int64 {
	return int64(x.field(e, at))*1e9 + int64(x.field(e, at+4))
}

func (x *index) flags(record int) uint16 {
	return binary.BigEndian.Uint16(x.data[record+atHash+x.hashSize:])
}

// parse reads versions 2 to 4 of gitformat-index(5), and reports whether the
// entries are all that git tracks.
func (x *index) parse() bool {
	if len(x.data) < 12+x.hashSize || string(x.data[:4]) != "DIRC" {
		return false
	}
	data := x.data[:len(x.data)-x.hashSize] // without the checksum
	fixed := atHash + x.hashSize + 2        // the length of a record before its name
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 || int64(count) > int64(len(data)/fixed) {
		return false
	}
	if version < 4 {
		x.names = data
	}
	x.entries = make([]entry, count)
	pos, previous := 12, []byte(nil)
	for i := range x.entries {
		record := pos
		pos += fixed
		if pos+2 > len(data) {
			return false
		}
		if x.flags(record)&flagExtended != 0 {
			pos += 2
		}
		strip := 0
		if version == 4 {
			strip, pos = varint(data, pos)
			if strip < 0 || strip > len(previous) {
				return false
			}
		}
		length := bytes.IndexByte(data[pos:], 0)
		if length < 0 || len(x.names) > maxIndex {
			return false
		}
		if version == 4 {
			start := len(x.names)
			x.names = append(x.names, previous[:len(previous)-strip]...)
			x.names = append(x.names, data[pos:pos+length]...)
			x.entries[i] = entry{uint32(record), uint32(start), uint32(len(x.names))}
			previous = x.names[start:]
			pos += length + 1
		} else {
			x.entries[i] = entry{uint32(record), uint32(pos), uint32(pos + length)}
			pos = record + (pos-record+length+8)&^7 // records are padded to 8 bytes
		}
	}
	// A lower-case extension changes the meaning of the entries: "link" keeps
	// most of them in another file. "sdir" only announces sparse directories.
	for pos+8 <= len(data) {
		if (data[pos] < 'A' || data[pos] > 'Z') && string(data[pos:pos+4]) != "sdir" {
			return false
		}
		pos += 8 + int(min(binary.BigEndian.Uint32(data[pos+4:]), maxIndex))
	}
	return pos == len(data)
}

// varint decodes git's offset encoding. The value is negative if it is broken.
func varint(data []byte, pos int) (value, next int) {
	for ; pos < len(data) && value < 1<<20; pos++ {
		value = value<<7 | int(data[pos]&0x7f)
		if data[pos] < 0x80 {
			return value, pos + 1
		}
		value++
	}
	return -1, pos
}
