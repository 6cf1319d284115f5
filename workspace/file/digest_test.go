package file_test

import (
	"testing"

	"gatepost/workspace/file"
)

// Digests name stored files and sit in them, so their values must never change.
func TestDigestsKeepTheirValues(t *testing.T) {
	if got := file.Digest("abc"); got != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("Digest: %s", got)
	}
	if got := file.DigestList("ab", "", "c"); got != "3027d4287f40a001ba8016b4e118c73a" {
		t.Errorf("DigestList: %s", got)
	}
}
