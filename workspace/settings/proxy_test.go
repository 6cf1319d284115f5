package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDirect(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "127.0.0.2": true, "::1": true, "corp.test": true, "a.CORP.test.": true, "printer.lan": true,
		"notcorp.test": false, "corp.test.example": false, "localhost.example": false,
	} {
		if got := direct(host, []string{"corp.test", ".lan", ""}); got != want {
			t.Errorf("%s: direct = %v", host, got)
		}
	}
	if !direct("any.test", []string{"*"}) {
		t.Error("* does not match everything")
	}
}

func TestBadSettingsFail(t *testing.T) {
	notPEM := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(notPEM, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, p := range []Proxy{
		{URL: "socks5://me:hunter2@proxy.test"}, {URL: "http://me:hunter2@pro xy"}, {CAFile: notPEM}, {CAFile: notPEM + ".missing"},
	} {
		if _, err := HTTPClient(p); err == nil || !strings.HasPrefix(err.Error(), "proxy.") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v", p, err)
		}
	}
}
