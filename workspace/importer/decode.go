package importer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"

	"gatepost/workspace/file"
)

// decodeJSON accepts comments, trailing commas and an empty file. Its errors quote no value.
func decodeJSON(text string, into any) error {
	err := file.UnmarshalJSONC(text, into, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(false))
	if invalid, ok := errors.AsType[*file.JSONCError](err); ok {
		return fmt.Errorf("line %d is not valid JSON", invalid.Line)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s: %w", keyPath(syntax.JSONPointer), syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s has the wrong type", keyPath(semantic.JSONPointer))
	}
	return err
}

func keyPath(pointer jsontext.Pointer) string {
	if pointer == "" {
		return "the file's content"
	}
	return strings.ReplaceAll(string(pointer[1:]), "/", ".")
}

func decodeTOML(text string, into any) error {
	err := toml.Unmarshal([]byte(text), into)
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		return fmt.Errorf("line %d is not valid TOML, or has a value of the wrong type", line)
	}
	return err
}

// object is a JSON object that keeps its order.
type object[T any] []member[T]

type member[T any] struct {
	key   string
	value T
}

func (o *object[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if token, err := dec.ReadToken(); err != nil || token.Kind() == 'n' {
		return err
	} else if token.Kind() != '{' {
		return errors.New("not an object")
	}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return err
		}
		m := member[T]{key: token.String()}
		if err := json.UnmarshalDecode(dec, &m.value); err != nil {
			return err
		}
		*o = append(*o, m)
	}
	_, err := dec.ReadToken()
	return err
}

func (o object[T]) MarshalJSONTo(enc *jsontext.Encoder) error {
	err := enc.WriteToken(jsontext.BeginObject)
	for _, m := range o {
		err = errors.Join(err, enc.WriteToken(jsontext.String(m.key)), json.MarshalEncode(enc, m.value))
	}
	return errors.Join(err, enc.WriteToken(jsontext.EndObject))
}

// texts reads a value that is one string or a list of them.
func texts(value any) (list []string, ok bool) {
	switch value := value.(type) {
	case nil:
	case string:
		list = []string{value}
	case []any:
		for _, item := range value {
			text, ok := item.(string)
			if !ok {
				return nil, false
			}
			list = append(list, text)
		}
	default:
		return nil, false
	}
	return list, true
}

// shorthand is an ordered object for which a string s stands as {"*": s}.
type shorthand[T any] struct{ members object[T] }

func (s *shorthand[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '"' {
		return s.members.UnmarshalJSONFrom(dec)
	}
	s.members = object[T]{{key: "*"}}
	return json.UnmarshalDecode(dec, &s.members[0].value)
}
