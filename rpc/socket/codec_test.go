package socket

import (
	"errors"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"gatepost/rpc/gate"
)

// fill gives a value to everything that isSent, so that a new field of a kind
// that the codec lacks fails here.
func fill(t *rapid.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); isSent(field) {
				fill(t, v.Field(i))
			} else if field.Tag != `json:"-"` {
				t.Fatalf("%s.%s would be lost", v.Type(), field.Name)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case reflect.Slice:
		n := rapid.IntRange(0, 2).Draw(t, "length")
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(t, v.Index(i))
		}
	case reflect.String:
		v.SetString(string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")))
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "flag"))
	default:
		v.Set(reflect.ValueOf(rapid.Int64().Draw(t, "number")).Convert(v.Type()))
	}
}

func TestEveryMessageSurvivesTheCodec(t *testing.T) {
	for _, message := range []any{gate.Request{}, gate.Answer{}, gate.Event{}, gate.Receipt{}, gate.Proposal{}} {
		kind := reflect.TypeOf(message)
		rapid.Check(t, func(t *rapid.T) {
			sent, got := reflect.New(kind), reflect.New(kind).Interface()
			fill(t, sent.Elem())
			body := appendValue(nil, sent)
			if err := decode(body, got); err != nil || !reflect.DeepEqual(got, sent.Interface()) {
				t.Fatalf("sent %+v\ngot %+v, %v", sent, got, err)
			}
			at := rapid.IntRange(0, len(body)-1).Draw(t, "at")
			if decode(body[:at], got) == nil {
				t.Fatal("a cut-off body was taken")
			}
			body[at] = rapid.Byte().Draw(t, "damage")
			_ = decode(body, got) // must not panic
		})
	}
}

func TestAnUnknownFieldIsAnotherVersion(t *testing.T) {
	body := appendValue(nil, reflect.ValueOf(struct{ Newer bool }{true}))
	if err := decode(body, new(gate.Request)); !errors.Is(err, errVersion) {
		t.Errorf("got %v", err)
	}
}
