package file

import (
	"crypto/sha256"
	"encoding/hex"
)

// Digest returns the SHA-256 of text in hexadecimal. It also makes a file name
// of any path or id.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
