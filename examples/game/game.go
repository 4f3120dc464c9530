// Package game is a small multi-player game server to test, with defects that
// can be switched on. Players dig for gold, shop, trade and fight a dragon.
package game

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"unicode"
)

var prices = map[string]int{"rope": 1, "torch": 2, "sword": 5}

// The dragon dies of this many blows with bare hands.
const dragonHealth = 6

type player struct {
	password, place      string
	gold, blows          int
	items                map[string]int
	logins, rests, trips int
}

type request struct {
	Name, Password, Place, Item, Text string
	Coins                             int
}

// A reply is a JSON object, or with the key "status" only that.
type reply map[string]any

func status(code int) reply { return reply{"status": code} }

type server struct {
	faulty bool

	mu       sync.Mutex
	players  map[string]*player
	sessions map[string]*player
}

// Handler returns a new game, with the Defects or without.
func Handler(faulty bool) http.Handler {
	s := &server{faulty: faulty, players: map[string]*player{}, sessions: map[string]*player{}}
	mux := http.NewServeMux()
	for pattern, act := range map[string]func(*player, request) reply{
		"POST /register": s.register, "POST /login": s.login, "POST /logout": s.logout, "GET /me": s.me, "GET /price/{item}": s.price,
		"POST /shout": s.shout, "POST /rest": s.rest, "POST /give": s.give, "POST /go": s.move,
		"POST /dig": s.dig, "POST /buy": s.buy, "POST /sell": s.sell, "POST /attack": s.attack,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			in := request{Item: r.PathValue("item")}
			_ = json.NewDecoder(r.Body).Decode(&in) // many requests have no body
			out := s.serve(r, act, in)
			if code, failed := out["status"].(int); failed {
				w.WriteHeader(code)
			}
			_ = json.NewEncoder(w).Encode(out) // the player may have gone
		})
	}
	return mux
}

func (s *server) serve(r *http.Request, act func(*player, request) reply, in request) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := r.Header.Get("Authorization")
	p := s.sessions[token]
	if p == nil && r.URL.Path != "/register" && r.URL.Path != "/login" {
		return status(http.StatusUnauthorized)
	}
	if r.URL.Path == "/logout" {
		delete(s.sessions, token)
	}
	return act(p, in)
}

func (s *server) register(_ *player, in request) reply {
	if s.players[in.Name] != nil {
		return status(http.StatusConflict)
	}
	s.players[in.Name] = &player{password: in.Password, place: "town", items: map[string]int{}}
	return reply{}
}

func (s *server) login(_ *player, in request) reply {
	p := s.players[in.Name]
	if p == nil || in.Password != p.password && (!s.faulty || in.Password != "") {
		return status(http.StatusUnauthorized)
	}
	if p.logins++; s.faulty && p.logins == 3 {
		return status(http.StatusUnauthorized)
	}
	token := rand.Text()
	s.sessions[token] = p
	return reply{"token": token}
}

func (*server) logout(*player, request) reply { return reply{} }

func (s *server) me(p *player, _ request) reply {
	if s.faulty && p.place == "shop" {
		return reply{"place": p.place}
	}
	return reply{"place": p.place, "gold": p.gold}
}

func (s *server) price(_ *player, in request) reply {
	if s.faulty && in.Item == "rope" {
		return reply{"price": 10}
	}
	return reply{"price": prices[in.Item]}
}

func (s *server) shout(p *player, in request) reply {
	if s.faulty && p.gold > 0 && strings.ContainsFunc(in.Text, func(r rune) bool { return r > unicode.MaxASCII }) {
		panic(http.ErrAbortHandler)
	}
	return reply{}
}

func (s *server) rest(p *player, _ request) reply {
	p.rests++
	return reply{"rested": !s.faulty || p.rests > 1}
}

func (s *server) give(p *player, in request) reply {
	other := s.players[in.Name]
	if other == nil || in.Coins < 0 || in.Coins > p.gold {
		return status(http.StatusBadRequest)
	}
	if other.gold += in.Coins; !s.faulty {
		p.gold -= in.Coins
	}
	return reply{}
}

func (s *server) trapped(p *player) bool { return s.faulty && p.place == "mine" && p.trips == 6 }

func (s *server) move(p *player, in request) reply {
	if s.trapped(p) || in.Place == "cave" && p.items["torch"] == 0 {
		return reply{"ok": false}
	}
	if p.place = in.Place; p.place == "mine" {
		p.trips++
	}
	return reply{"ok": true}
}

func (s *server) dig(p *player, _ request) reply {
	if s.trapped(p) {
		return reply{"ok": false, "gold": p.gold}
	}
	if p.gold++; s.faulty && p.gold == 8 {
		p.gold = 0
	}
	return reply{"ok": true, "gold": p.gold}
}

func (*server) buy(p *player, in request) reply {
	ok := p.gold >= prices[in.Item]
	if ok {
		p.gold -= prices[in.Item]
		p.items[in.Item]++
	}
	return reply{"ok": ok, "gold": p.gold}
}

func (s *server) sell(p *player, in request) reply {
	ok := p.items[in.Item] > 0
	if ok && s.faulty && in.Item == "torch" {
		return status(http.StatusInternalServerError)
	} else if ok {
		p.gold += prices[in.Item]
		p.items[in.Item]--
	}
	return reply{"ok": ok, "gold": p.gold}
}

func (s *server) attack(p *player, _ request) reply {
	if s.faulty && p.items["rope"] >= 2 {
		return status(http.StatusInternalServerError)
	}
	p.blows++
	armed := p.items["sword"] > 0
	return reply{"armed": armed, "slain": p.blows >= dragonHealth || armed && !s.faulty}
}
