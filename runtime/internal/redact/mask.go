package redact

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

const plainMask = "[pii]"

// Mask returns what stands for value: with a key, a keyed hash that ignores
// case, and otherwise the same text for every value.
func Mask(key []byte, value string) string {
	if len(key) == 0 {
		return plainMask
	}
	return "[pii:" + hash(key, strings.ToLower(value)) + "]"
}

// hash returns 64 bits of value's HMAC-SHA256, in hexadecimal.
func hash(key []byte, value string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(value))
	return hex.EncodeToString(mac.Sum(nil)[:8])
}

var hashedMask = regexp.MustCompile(`^(\[(pii|key):[0-9a-f]{16}\])+$`)

func isMask(s []byte) bool {
	return bytes.HasPrefix(s, []byte("[")) && (string(s) == plainMask || hashedMask.Match(s))
}
