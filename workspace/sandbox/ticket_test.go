package sandbox

import (
	"encoding/base64"
	"os"
	"strings"
	"testing"
)

func TestTicketFormat(t *testing.T) {
	sample, err := os.ReadFile("../../testdata/formats/ticket-1.json")
	if err != nil {
		t.Fatal(err)
	}
	encode := base64.RawURLEncoding.EncodeToString
	if got, err := ParseTicket(encode(sample)); err != nil || got.Sandbox.Mode != "workspace-write" || got.Identity.Digest != "f1" {
		t.Errorf("the sample is %+v, %v", got, err)
	}
	newer := strings.Replace(string(sample), `"version":1`, `"version":2`, 1)
	if _, err := ParseTicket(encode([]byte(newer))); err == nil || !strings.Contains(err.Error(), "another version of Gatepost") {
		t.Errorf("a newer ticket gives %v", err)
	}
}
