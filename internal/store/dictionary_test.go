package store

import (
	"testing"
	"time"
)

func TestDecodersGoWhenOutOfUseOrOutOfRoom(t *testing.T) {
	var d decoders
	start := time.Now()
	for id := range uint32(maxDecoders + 1) {
		d.add(id, nil, start.Add(time.Duration(id)*time.Millisecond))
	}
	if len(d.byID) != maxDecoders || d.byID[0] != nil {
		t.Errorf("%d decoders, and the least recently used is %v", len(d.byID), d.byID[0])
	}
	d.byID[1].used = start.Add(decoderLifetime)
	d.add(0, nil, start.Add(2*decoderLifetime))
	if len(d.byID) != 2 || d.byID[1] == nil {
		t.Errorf("%d decoders, want the one in use and the new one", len(d.byID))
	}
}
