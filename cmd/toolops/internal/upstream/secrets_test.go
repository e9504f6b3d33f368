package upstream

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheCredentialsOfAnAddressAreHidden(t *testing.T) {
	const value = "long-enough"
	hidden := func(url, text string) string { return string(secretsOf(Address{URL: url}).hide([]byte(text))) }
	for _, name := range []string{"key", "apiKey", "keyId", "API_KEY", "access_token", "auth", "authCode", "authorization", "sig", "X-Amz-Signature"} {
		assert.Equal(t, "[credential]", hidden("https://a.example/?"+name+"="+value, value), name)
	}
	for _, name := range []string{"author", "AUTHOR", "assignee", "design", "keyword", "keyspace"} {
		assert.Equal(t, value, hidden("https://a.example/?"+name+"="+value, value), name)
	}
	for user, sent := range map[string]string{"ann:" + value: "ann:" + value, value: value + ":"} {
		header := "Basic " + base64.StdEncoding.EncodeToString([]byte(sent))
		assert.Equal(t, "Basic [credential]", hidden("https://"+user+"@a.example/", header), user)
	}
}
