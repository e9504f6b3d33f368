// Package account names the user that the process runs as.
package account

import (
	"os"
	"os/user"
	"strconv"
)

// Name is the default tenant of a local server. It is the same after a restart,
// which a resent write depends on.
func Name() string {
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	return "uid:" + strconv.Itoa(os.Getuid())
}
