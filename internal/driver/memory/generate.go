package memory

import "math/rand/v2"

// Generate returns a deterministic app whose transitions, at least one for each
// screen, form one closed tour. So the shortest walk that takes them all has
// exactly that many steps. Screens are told apart by their buttons alone, and
// cannot be opened by location.
func Generate(screens, transitions int, seed uint64) *App {
	rng := rand.New(rand.NewPCG(seed, 0))
	tour := make([]int, transitions)
	for i := range tour {
		tour[i] = i % screens
	}
	rng.Shuffle(len(tour), func(i, j int) { tour[i], tour[j] = tour[j], tour[i] })
	app := &App{Screens: make([]Screen, screens)}
	for i, from := range tour {
		s := &app.Screens[from]
		s.Location = "/"
		s.Buttons = append(s.Buttons, Button{Label: Word(from) + " " + Word(len(s.Buttons)), To: []int{tour[(i+1)%len(tour)]}})
	}
	return app
}

// Word spells a number in syllables, since identity masks digits.
func Word(n int) string {
	const consonants, vowels = "bdgklprvz", "aeiou"
	word := []byte("o")
	for ; n > 0 || len(word) == 1; n /= len(consonants) * len(vowels) {
		word = append(word, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return string(word)
}
