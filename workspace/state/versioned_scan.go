package state

import (
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// scan decodes a file of the known version through s.Leaf. It reports false
// for anything else, which reflection then reads or explains.
func (s Versioned[T]) scan(data []byte) (value T, ok bool) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data))
	var path []string
	var walk func() bool
	walk = func() bool {
		token, err := dec.ReadToken()
		kind := token.Kind()
		switch {
		case err != nil:
			return false
		case len(path) == 1 && path[0] == "version":
			ok = kind == '0' && token.String() == strconv.Itoa(s.Version)
			return ok
		case kind != '{' && kind != '[':
			return s.Leaf(&value, path, token)
		}
		for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
			name := ""
			if kind == '{' {
				token, err = dec.ReadToken()
				if err != nil {
					return false
				}
				name = token.String()
			}
			path = append(path, name)
			if !walk() {
				return false
			}
			path = path[:len(path)-1]
		}
		_, err = dec.ReadToken()
		return err == nil
	}
	if !walk() {
		return value, false
	}
	_, err := dec.ReadToken()
	return value, ok && errors.Is(err, io.EOF)
}
