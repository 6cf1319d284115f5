package replay

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"gatepost/policy"
)

const sqliteMagic = "SQLite format 3\x00"

var errDamaged = errors.New("the database is damaged, or changed while it was read")

// missingTableError says that a database lacks a table, or one of its columns.
type missingTableError struct {
	table   string
	columns []string
}

func (e *missingTableError) Error() string {
	return fmt.Sprintf("it has no table %q with the columns %s", e.table, strings.Join(e.columns, " and "))
}

// database reads the text columns of an SQLite file and of the committed pages
// in its write-ahead log, as sqlite.org/fileformat.html lays them out. It takes
// no lock and writes nothing.
//
// It stands in for modernc.org/sqlite, which every hook would pay for: merely
// linking v1.64.0 adds 0.25 ms to a hook's 2.5 ms on linux/amd64, in package
// initialisation and page faults. A library may add 0.2 ms.
type database struct {
	file, wal    *os.File
	size, usable int              // of a page, in bytes
	pages        int64            // an upper bound on their number
	logged       map[uint32]int64 // the offset of each page that the log holds
}

func be16(b []byte) int    { return int(binary.BigEndian.Uint16(b)) }
func be32(b []byte) uint32 { return binary.BigEndian.Uint32(b) }

func openDatabase(file *os.File) (*database, error) {
	var header [100]byte
	if _, err := file.ReadAt(header[:], 0); err != nil {
		return nil, errDamaged
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errDamaged
	}
	db := &database{file: file, size: be16(header[16:]), logged: map[uint32]int64{}}
	if db.size == 1 {
		db.size = 1 << 16
	}
	db.usable = db.size - int(header[20])
	if db.usable < 480 {
		return nil, errDamaged
	}
	if info, err := os.Stat(file.Name() + "-wal"); err == nil && info.Mode().IsRegular() {
		db.wal, err = os.Open(file.Name() + "-wal")
		if err != nil {
			return nil, err
		}
		db.readLog()
	}
	db.pages = info.Size()/int64(db.size) + int64(len(db.logged))
	return db, nil
}

func (db *database) close() {
	if db.wal != nil {
		db.wal.Close()
	}
}

// readLog finds the frames up to the last commit whose salt and checksum hold.
func (db *database) readLog() {
	in := bufio.NewReaderSize(db.wal, 1<<20)
	header, frame := make([]byte, 32), make([]byte, 24+db.size)
	if _, err := io.ReadFull(in, header); err != nil || be32(header)&^1 != 0x377f0682 {
		return
	}
	var order binary.ByteOrder = binary.LittleEndian
	if header[3]&1 == 1 {
		order = binary.BigEndian
	}
	a, b := be32(header[24:]), be32(header[28:])
	pending := map[uint32]int64{}
	for at := int64(len(header)); ; at += int64(len(frame)) {
		if _, err := io.ReadFull(in, frame); err != nil || string(frame[8:16]) != string(header[16:24]) {
			return
		}
		for _, part := range [...][]byte{frame[:8], frame[24:]} {
			for ; len(part) >= 8; part = part[8:] {
				a += order.Uint32(part) + b
				b += order.Uint32(part[4:]) + a
			}
		}
		if a != be32(frame[16:]) || b != be32(frame[20:]) {
			return
		}
		pending[be32(frame)] = at + 24
		if be32(frame[4:]) != 0 {
			for number, offset := range pending {
				db.logged[number] = offset
			}
			clear(pending)
		}
	}
}

// scan visits the named text columns of each row, in the order of insertion.
func (db *database) scan(table string, columns []string, visit func(row [][]byte)) (err error) {
	defer func() {
		// An offset that points outside its page is the usual sign of damage.
		if recover() != nil {
			err = errDamaged
		}
	}()
	var root uint32
	var names []string
	err = db.newTableReader().walk(1, 0, func(values [][]byte) {
		if string(values[0]) == "table" && string(values[1]) == table {
			names = columnNames(string(values[4]))
			for _, digit := range values[3] {
				root = root<<8 | uint32(digit)
			}
		}
	})
	var at []int
	for _, column := range columns {
		at = append(at, slices.Index(names, column))
	}
	if err != nil {
		return err
	}
	if slices.Contains(at, -1) {
		return &missingTableError{table, columns}
	}
	row := make([][]byte, len(at))
	return db.newTableReader().walk(root, 0, func(values [][]byte) {
		for i, index := range at {
			row[i] = nil
			if index < len(values) {
				row[i] = values[index]
			}
		}
		visit(row)
	})
}

// columnNames returns the first word of each item in a CREATE TABLE statement.
func columnNames(statement string) (names []string) {
	depth, expected := 0, false
	for word := range strings.FieldsSeq(strings.NewReplacer("(", " ( ", ")", " ) ", ",", " , ").Replace(statement)) {
		if expected {
			names = append(names, strings.Trim(word, "`\"[]'"))
		}
		switch word {
		case "(":
			depth++
		case ")":
			depth--
		}
		expected = depth == 1 && (word == "(" || word == ",")
	}
	return names
}

// tableReader walks one table. It reads at most budget pages, which ends a walk
// whose links loop.
type tableReader struct {
	*database
	budget int64
}

func (db *database) newTableReader() *tableReader { return &tableReader{db, db.pages} }

func (t *tableReader) page(number uint32) ([]byte, error) {
	file, offset := t.file, (int64(number)-1)*int64(t.size)
	if at, ok := t.logged[number]; ok {
		file, offset = t.wal, at
	}
	page := make([]byte, t.size)
	t.budget--
	if t.budget < 0 {
		return nil, errDamaged
	} else if _, err := file.ReadAt(page, offset); err != nil {
		return nil, errDamaged
	}
	return page, nil
}

// walk visits the rows in the b-tree under a page.
func (t *tableReader) walk(number uint32, depth int, visit func(values [][]byte)) error {
	const interior, leaf, maxDepth = 5, 13, 20
	page, err := t.page(number)
	if err != nil {
		return err
	}
	header := page
	if number == 1 {
		header = page[100:]
	}
	if depth > maxDepth || header[0] != interior && header[0] != leaf {
		return errDamaged
	}
	for i := 0; i < be16(header[3:]) && err == nil; i++ {
		if header[0] == interior {
			err = t.walk(be32(page[be16(header[12+2*i:]):]), depth+1, visit)
			continue
		}
		var record []byte
		record, err = t.payload(page[be16(header[8+2*i:]):])
		if record != nil {
			visit(split(record))
		}
	}
	if err == nil && header[0] == interior {
		return t.walk(be32(header[8:]), depth+1, visit)
	}
	return err
}

// payload joins a cell with its overflow pages. It is nil for a row past the limit on a message.
func (t *tableReader) payload(cell []byte) ([]byte, error) {
	size, cell := varint(cell)
	_, cell = varint(cell) // the row id
	most, least := t.usable-35, (t.usable-12)*32/255-23
	if size <= most {
		return cell[:size], nil
	} else if size > policy.MaxMessage {
		return nil, nil
	}
	local := least + (size-least)%(t.usable-4)
	if local > most {
		local = least
	}
	record := append(make([]byte, 0, size), cell[:local]...)
	for next := be32(cell[local:]); len(record) < size; {
		page, err := t.page(next)
		if err != nil {
			return nil, err
		}
		next = be32(page)
		record = append(record, page[4:min(t.usable, 4+size-len(record))]...)
	}
	return record, nil
}

// split returns the bytes of each value in a record.
func split(record []byte) (values [][]byte) {
	end, rest := varint(record)
	types, body := record[len(record)-len(rest):end], record[end:]
	for len(types) > 0 {
		var kind int
		kind, types = varint(types)
		size := (kind - 12) / 2
		if kind < 12 {
			size = [...]int{0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0}[kind]
		}
		values = append(values, body[:size])
		body = body[size:]
	}
	return values
}

// varint reads one of SQLite's variable-length integers.
func varint(data []byte) (n int, rest []byte) {
	for i, b := range data[:min(8, len(data))] {
		n = n<<7 | int(b&0x7f)
		if b < 0x80 {
			return n, data[i+1:]
		}
	}
	return n<<8 | int(data[8]), data[9:]
}
