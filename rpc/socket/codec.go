package socket

import (
	"encoding/binary"
	"errors"
	"reflect"
)

// A frame's body is not JSON, for two reasons: the first use of a JSON library
// costs a hook a quarter of its time, and JSON cannot carry a path that is not
// UTF-8. A number or a bool is a varint; a string or a list is its length and
// then its contents; a struct is the name and value of each field that is not
// zero, and then an empty name. Fields tagged json:"-" are not sent.

// maxStructs bounds the memory that a body of empty structs can claim.
const maxStructs = 1 << 18

var errMalformed = errors.New("the message is malformed")

func appendValue(b []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return appendString(b, v.String())
	case kind == reflect.Bool && v.Bool():
		return append(b, 1)
	case kind == reflect.Bool:
		return append(b, 0)
	case v.CanInt():
		return binary.AppendUvarint(b, uint64(v.Int()))
	case v.CanUint():
		return binary.AppendUvarint(b, v.Uint())
	case kind == reflect.Pointer:
		return appendValue(b, v.Elem())
	case isBytes(v):
		return append(binary.AppendUvarint(b, uint64(v.Len())), v.Bytes()...)
	case kind == reflect.Slice:
		b = binary.AppendUvarint(b, uint64(v.Len()))
		for i := range v.Len() {
			b = appendValue(b, v.Index(i))
		}
		return b
	}
	for i := range v.NumField() {
		if v.Field(i).IsZero() {
			continue
		}
		if field := v.Type().Field(i); isSent(field) {
			b = appendValue(appendString(b, field.Name), v.Field(i))
		}
	}
	return appendString(b, "")
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

func isBytes(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8
}

func isSent(field reflect.StructField) bool { return field.IsExported() && field.Tag != `json:"-"` }

// decode fills in what into points to. A field that it does not know might
// have narrowed a session or an answer, so that is errVersion.
func decode(body []byte, into any) error {
	d := decoder{rest: body}
	d.value(reflect.ValueOf(into).Elem())
	if d.err == nil && len(d.rest) > 0 {
		return errMalformed
	}
	return d.err
}

// decoder yields zero values after its first error.
type decoder struct {
	rest    []byte
	structs int
	err     error
}

func (d *decoder) fail(err error) {
	d.rest = nil
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail(errMalformed)
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// length reads a count of things that take at least a byte each.
func (d *decoder) length() int {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.fail(errMalformed)
		return 0
	}
	return int(n)
}

func (d *decoder) bytes() (b []byte) {
	n := d.length()
	b, d.rest = d.rest[:n:n], d.rest[n:]
	return b
}

func (d *decoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		v.SetString(string(d.bytes()))
	case kind == reflect.Bool:
		v.SetBool(d.number() != 0)
	case v.CanInt():
		v.SetInt(int64(d.number()))
	case v.CanUint():
		v.SetUint(d.number())
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(v.Elem())
	case isBytes(v):
		v.SetBytes(d.bytes())
	case kind == reflect.Slice:
		d.list(v)
	default:
		d.fields(v)
	}
}

func (d *decoder) list(v reflect.Value) {
	n := d.length()
	if v.Type().Elem().Kind() == reflect.Struct {
		d.structs += n
		if d.structs > maxStructs {
			d.fail(errMalformed)
			return
		}
	}
	v.Set(reflect.MakeSlice(v.Type(), n, n))
	for i := range n {
		d.value(v.Index(i))
	}
}

func (d *decoder) fields(v reflect.Value) {
	for name := d.bytes(); len(name) > 0; name = d.bytes() {
		field, known := v.Type().FieldByName(string(name))
		if !known || len(field.Index) > 1 || !isSent(field) {
			d.fail(errVersion)
			return
		}
		d.value(v.Field(field.Index[0]))
	}
}
