package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// object is a JSON object whose members are decoded on demand, which spares a
// short-lived process the cost of reflection. A member that is absent or null
// reads as the zero value. So does one of the wrong type, which also sets *err.
type object struct {
	members []member
	err     *error // shared with the objects inside
}

type member struct {
	name  string
	value jsontext.Value
}

// parseObject reads data, which must be exactly one object.
func parseObject(data []byte) (object, error) {
	o := object{err: new(error)}
	if jsontext.Value(data).Kind() != '{' {
		return o, errors.New("it is not a JSON object")
	}
	err := o.parse(data)
	if err != nil {
		// JavaScript agents cut text between the halves of a surrogate pair.
		mended := jsontext.Value(bytes.Clone(data))
		if mended.Format(jsontext.AllowInvalidUTF8(true)) == nil {
			err = o.parse(mended)
		}
	}
	return o, err
}

func (o *object) parse(data []byte) error {
	o.members = make([]member, 0, 16)
	dec := jsontext.NewDecoder(bytes.NewBuffer(data))
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		value, err := dec.ReadValue()
		if err != nil {
			return err
		}
		end := int(dec.InputOffset())
		o.members = append(o.members, member{name, data[end-len(value) : end : end]})
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("text follows the JSON object")
	}
	return nil
}

// raw returns a member of any type, or nil.
func (o object) raw(name string) jsontext.Value {
	for _, m := range o.members {
		if m.name == name && m.value.Kind() != 'n' {
			return m.value
		}
	}
	return nil
}

func (o object) has(name string) bool { return o.raw(name) != nil }

// typed returns a member if it is of the given kind, or nil.
func (o object) typed(name string, kind jsontext.Kind, what string) jsontext.Value {
	value := o.raw(name)
	if value != nil && value.Kind() != kind {
		o.fail(fmt.Errorf("%q is not %s", name, what))
		return nil
	}
	return value
}

func (o object) fail(err error) {
	if *o.err == nil {
		*o.err = err
	}
}

func (o object) text(name string) string { return unquote(o.typed(name, '"', "a string")) }

// content is text for a member whose absence differs from the empty string.
func (o object) content(name string) *string {
	if !o.has(name) {
		return nil
	}
	return new(o.text(name))
}

// flag also accepts the string "true", as agents do.
func (o object) flag(name string) bool {
	value := o.raw(name)
	return value.Kind() == 't' || string(value) == `"true"`
}

func (o object) object(name string) object { return o.child(o.typed(name, '{', "an object")) }

func (o object) child(value jsontext.Value) object {
	inner := object{err: o.err}
	if value.Kind() == '{' {
		o.fail(inner.parse(value))
	}
	return inner
}

// list returns the elements of an array, or any other value as the only one.
// Each is an object with the one member called name.
func (o object) list(name string) []object {
	value := o.raw(name)
	if value == nil {
		return nil
	} else if value.Kind() != '[' {
		return []object{{[]member{{name, value}}, o.err}}
	}
	var items []object
	dec := jsontext.NewDecoder(bytes.NewBuffer(value))
	for _, err := dec.ReadToken(); err == nil && dec.PeekKind() != ']'; {
		var item jsontext.Value
		item, err = dec.ReadValue()
		items = append(items, object{[]member{{name, item.Clone()}}, o.err})
	}
	return items
}

// texts reads a string or an array of strings.
func (o object) texts(name string) (texts []string) {
	for _, item := range o.list(name) {
		texts = append(texts, item.text(name))
	}
	return texts
}

// objects reads an array of objects.
func (o object) objects(name string) (objects []object) {
	for _, item := range o.list(name) {
		objects = append(objects, item.object(name))
	}
	return objects
}

// with returns the object with the member called name added or replaced. The
// value is a string, a bool, an object or raw JSON. Empty ones are left out.
func (o object) with(name string, value any) object {
	var raw jsontext.Value
	switch v := value.(type) {
	case string:
		if v != "" {
			raw = quote(v)
		}
	case bool:
		raw = fmt.Append(nil, v)
	case object:
		raw = v.encode()
	case jsontext.Value:
		raw = v
	}
	if raw == nil {
		return o
	}
	members := make([]member, 0, len(o.members)+1)
	for _, m := range o.members {
		if m.name != name {
			members = append(members, m)
		}
	}
	return object{append(members, member{name, raw}), o.err}
}

// encode returns the object as JSON, or nil if it has no member.
func (o object) encode() jsontext.Value {
	if len(o.members) == 0 {
		return nil
	}
	var out []byte
	for _, m := range o.members {
		out = append(out, ',')
		out = append(out, quote(m.name)...)
		out = append(out, ':')
		out = append(out, m.value...)
	}
	out[0] = '{'
	return append(out, '}')
}

func quote(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 becomes U+FFFD
	return quoted
}

// unquote returns the text of a JSON string, and "" for any other value.
func unquote(value jsontext.Value) string {
	if value.Kind() != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, value) // the decoder has validated it
	return string(text)
}
