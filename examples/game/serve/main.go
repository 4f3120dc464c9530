// Serve runs the example game on loopback.
package main

import (
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/rummage-test/rummage/examples/game"
)

func main() {
	sound := flag.Bool("sound", false, "leave out the planted defects")
	flag.Parse()
	server := &http.Server{Addr: "127.0.0.1:8070", Handler: game.Handler(!*sound), ReadHeaderTimeout: time.Minute}
	log.Println("the game is at http://" + server.Addr)
	log.Fatal(server.ListenAndServe())
}
