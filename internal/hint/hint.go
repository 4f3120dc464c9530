// Package hint attaches a remedy to an error.
package hint

import "fmt"

// Add returns an error that reads as err, then the remedy on a line of its own.
// It returns nil if err is nil.
func Add(err error, remedy string, args ...any) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\n%s", err, fmt.Sprintf(remedy, args...))
}
