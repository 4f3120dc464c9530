version: 1
name: Dragon's Mine
initial: Title
final: Won
states:
  Title:
  Away:
  Playing:
    initial: Town
    states: {Town: , Mine: , Shop: , Cave: , Blow: choice}
transitions:
  - Title -> Title: guess password
  - Title -> Playing: sign in
  - Town -> Away: sign out
  - Away -> Playing: sign in
  - Town: shout
  - Town: rest
  - Town: trade
  - Town -> Mine: enter mine
  - Mine: dig [allowed]
  - Mine -> Town: go home [allowed]
  - Town -> Shop: enter shop
  - Shop: count gold
  - Shop: ask price
  - Shop: buy [allowed]
  - Shop: sell [allowed]
  - Shop -> Town: go home
  - Town -> Cave: enter cave [allowed]
  - Cave -> Blow: attack
  - Blow -> Won: [dragon slain]
  - Blow -> Cave: [else]
  - Cave -> Town: go home
