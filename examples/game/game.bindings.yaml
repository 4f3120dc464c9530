version: 1
target: http://127.0.0.1:8070
patience: 100ms

keywords:
  guess: [letmein, ""]
  words: [hello, "héllo ☃"]
  item: [rope, torch, sword]

variables:
  token: "''"
  gold: 0
  prices: "{rope: 1, torch: 2, sword: 5}"

headers:
  Authorization: ${token}

initial:
  - request: POST /register
    json: {name: "${player.name}", password: "pw-${player.name}"}

triggers:
  guess password:
    each: guess
    request: POST /login
    json: {name: "${player.name}", password: "${guess}"}
    status: 401
    type: connection
  sign in:
    request: POST /login
    json: {name: "${player.name}", password: "pw-${player.name}"}
    set: {token: reply.json.token}
  sign out: {request: POST /logout}
  shout:
    each: words
    request: POST /shout
    json: {text: "${words}"}
  rest:
    request: POST /rest
    expect: reply.json.rested === true
  trade:
    - barrier: {name: market, share: player.name}
      within: 50ms
    - request: POST /give
      json: {name: "${party[1 - seat]}", coins: "${Math.min(gold, 1)}"}
    - barrier: {name: "paid ${party[0]}", share: "Math.min(gold, 1)"}
    - request: GET /me
      set: {before: gold, gold: reply.json.gold}
      expect: gold === before - party[seat] + party[1 - seat]
  enter mine: {request: POST /go, json: {place: mine}}
  enter shop: {request: POST /go, json: {place: shop}}
  enter cave: {request: POST /go, json: {place: cave}}
  go home: {request: POST /go, json: {place: town}}
  dig:
    request: POST /dig
    set: {before: gold, gold: reply.json.gold}
    expect: gold === before + 1
  count gold:
    request: GET /me
    expect: reply.json.gold === gold
  ask price:
    each: item
    request: GET /price/${item}
    expect: reply.json.price === prices[item]
  buy:
    each: item
    request: POST /buy
    json: {item: "${item}"}
    set: {before: gold, gold: reply.json.gold}
    expect: gold === before - prices[item]
  sell:
    each: item
    request: POST /sell
    json: {item: "${item}"}
    set: {before: gold, gold: reply.json.gold}
    expect: gold === before + prices[item]
  attack:
    request: POST /attack
    expect:
      that: reply.json.slain || !reply.json.armed
      message: a sword should slay the dragon

guards:
  allowed: reply.json.ok === true
  dragon slain: reply.json.slain
