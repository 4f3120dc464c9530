package explore

import (
	"hash/maphash"
	"strings"
	"sync"

	"github.com/rummage-test/rummage/internal/identity"
)

// copies finds the pages that a server shows again under a deeper address, as one
// does that answers every unknown path with an index. The relative links of such a
// page lead deeper still, without end.
type copies struct {
	mu sync.Mutex
	// folders gives, by the hash of a page's text, the folder in which it was first seen.
	folders map[uint64]string
}

// copied is why the links of a copy are filtered.
const copied = "the page is a copy of another, and this link leads only to a further one"

// folderOf returns a location's path up to its last slash.
func folderOf(location string) string {
	if end := strings.IndexAny(location, "?#"); end >= 0 {
		location = location[:end]
	}
	return location[:strings.LastIndex(location, "/")+1]
}

// filter leaves alone the links that lead below a page, if it is a copy.
func (c *copies) filter(page *identity.Noted, text string) {
	folder := folderOf(page.Location)
	if text == "" || !identity.IsAddress(page.Location) {
		return
	}
	if first := c.firstFolder(text, folder); first == folder || !strings.HasPrefix(folder, first) {
		return
	}
	for i := range page.Widgets {
		if link := page.Widgets[i].Link; strings.HasPrefix(link, folder) && identity.Leaves(link, page.Location) {
			page.LeaveAlone(i, copied)
		}
	}
}

func (c *copies) firstFolder(text, folder string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	// The pages that are copied are among the first, so later ones need not be kept.
	const maxPages = 20_000
	sum := maphash.String(instanceSeed, text)
	if first, seen := c.folders[sum]; seen {
		return first
	}
	if c.folders == nil {
		c.folders = map[uint64]string{}
	}
	if len(c.folders) < maxPages {
		c.folders[sum] = strings.Clone(folder)
	}
	return folder
}
