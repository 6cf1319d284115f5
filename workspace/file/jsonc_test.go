package file_test

import (
	"errors"
	"maps"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/workspace/file"
)

func TestUnmarshalJSONC(t *testing.T) {
	for text, want := range map[string]map[string]int{
		" \r\n":                             nil,
		`{"a": 1}`:                          {"a": 1},
		`{"a": 1, "a": 2}`:                  {"a": 2},
		"{/* one */ \"a\": 1,\r\n} // last": {"a": 1},
	} {
		var got map[string]int
		if err := file.UnmarshalJSONC(text, &got); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestUnmarshalJSONCErrors(t *testing.T) {
	var into map[string]int
	err := file.UnmarshalJSONC("{\n// fine\n\"a\": oops}", &into)
	if syntax, ok := errors.AsType[*file.JSONCError](err); !ok || syntax.Line != 3 {
		t.Errorf("got %v, want a JSONCError for line 3", err)
	}
	err = file.UnmarshalJSONC(`{"a": 1, "a": 2,}`, &into, jsontext.AllowDuplicateNames(false))
	if !errors.Is(err, jsontext.ErrDuplicateName) {
		t.Errorf("got %v, want the repeated name refused", err)
	}
}
