package subject

import (
	"os"
	"path/filepath"
)

// User and Password log in to the PHP apps, whose set-up scripts give them these.
const (
	User     = "admin"
	Password = "bench-password"
)

// ReadFile returns a file of the running app's, or nothing if there is none.
func (c *Copy) ReadFile(name string) string {
	data, _ := os.ReadFile(filepath.Join(c.dir, "app", name))
	return string(data)
}
