package index

import (
	"encoding/binary"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// node is a directory as it was last read.
type node struct {
	name   string
	marked bool
	packed string // the fields below as stored, until they are needed

	stamp stamp // zero when the directory must be read again
	size  int   // all its entries
	files []markedFile
	dirs  []node // sorted by name
}

type markedFile struct {
	name string
	link bool
}

type stamp struct{ modified, changed, inode uint64 }

func stampOf(st file.Stat) stamp { return stamp{uint64(st.Modified), uint64(st.Changed), st.Inode} }

func (n *node) find(name string) (int, bool) {
	return slices.BinarySearchFunc(n.dirs, name, func(d node, name string) int { return strings.Compare(d.name, name) })
}

// child returns the node for a subdirectory, which n need not have listed yet.
func (n *node) child(name string) *node {
	n.unpack()
	i, ok := n.find(name)
	if !ok {
		n.stamp, n.dirs = stamp{}, slices.Insert(n.dirs, i, node{name: name})
	}
	return &n.dirs[i]
}

// pack appends the stored form: the stamp, the size, the files, and each
// subdirectory behind its length, so that a reader can step over it.
func (n *node) pack(out []byte) []byte {
	if n.packed != "" {
		return append(out, n.packed...)
	}
	for _, field := range [...]uint64{n.stamp.modified, n.stamp.changed, n.stamp.inode} {
		out = binary.LittleEndian.AppendUint64(out, field)
	}
	for _, count := range [...]int{n.size, len(n.files), len(n.dirs)} {
		out = binary.AppendUvarint(out, uint64(count))
	}
	for _, f := range n.files {
		out = packName(out, f.name, f.link)
	}
	for i := range n.dirs {
		out = append(packName(out, n.dirs[i].name, n.dirs[i].marked), 0, 0, 0, 0)
		start := len(out)
		out = n.dirs[i].pack(out)
		binary.LittleEndian.PutUint32(out[start-4:], uint32(len(out)-start))
	}
	return out
}

func packName(out []byte, name string, flag bool) []byte {
	head := uint64(len(name)) << 1
	if flag {
		head |= 1
	}
	return append(binary.AppendUvarint(out, head), name...)
}

// unpack decodes one level. A damaged node comes out as never read.
func (n *node) unpack() {
	if n.packed == "" {
		return
	}
	r := reader{rest: n.packed}
	n.packed = ""
	n.stamp = stamp{r.fixed(8), r.fixed(8), r.fixed(8)}
	n.size = int(min(r.varint(), MaxEntries+1))
	n.files, n.dirs = make([]markedFile, r.count()), make([]node, r.count())
	for i := range n.files {
		n.files[i].name, n.files[i].link = r.name()
	}
	for i := range n.dirs {
		n.dirs[i].name, n.dirs[i].marked = r.name()
		n.dirs[i].packed = r.take(r.fixed(4))
	}
	if r.broken || r.rest != "" {
		*n = node{name: n.name, marked: n.marked}
	}
}

type reader struct {
	rest   string
	broken bool
}

func (r *reader) take(length uint64) (taken string) {
	if length > uint64(len(r.rest)) {
		r.rest, r.broken = "", true
		return ""
	}
	taken, r.rest = r.rest[:length], r.rest[length:]
	return taken
}

func (r *reader) fixed(length uint64) uint64 {
	var bytes [8]byte
	copy(bytes[:], r.take(length))
	return binary.LittleEndian.Uint64(bytes[:])
}

func (r *reader) varint() uint64 {
	value, length := binary.Uvarint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	r.broken = r.broken || length <= 0
	r.take(uint64(max(length, 0)))
	return value
}

// count reads the length of a list, which cannot exceed the bytes left.
func (r *reader) count() uint64 { return min(r.varint(), uint64(len(r.rest))) }

func (r *reader) name() (string, bool) {
	head := r.varint()
	return r.take(head >> 1), head&1 != 0
}
