version: 1
target: tcp://127.0.0.1:6667
timeout: 30s

keywords:
  room: [red, green, own]

variables:
  nick: player.name
  fresh: () => Math.random().toString(36).slice(2, 8)

connect:
  - {send: CAP LS, await: ' CAP \* LS '}
  - send: CAP END
heartbeat: {every: 30s, send: PING alive}
unsolicited:
  - match: ^PING (.*)
    send: PONG ${match[1]}
errors:
  - ^\S+ [45]\d\d\s
  - {match: ^ERROR, type: connection}

triggers:
  join too early: {send: "JOIN #red", await: '^\S+ 451 '}
  register:
    - send: NICK ${nick}
    - {send: "USER tester 0 * :A tester", await: '^\S+ 376 '}
  quit: {send: "QUIT :bye", closes: true}
  ping:
    - set: {word: fresh()}
    - {send: "PING ${word}", await: "PONG .*${word}"}
  change nick:
    - set: {next: "'n' + player.name.slice(1, 6) + fresh().slice(0, 3)"}
    - send: NICK ${next}
      await: ^:${nick}!\S+ NICK :(\S+)
      then: nick = next
      expect: match[1] === next
  whisper:
    - barrier: {name: whisper, share: "{nick, word: fresh()}"}
      within: 200ms
    - send: PRIVMSG ${party[1 - seat].nick} :${party[seat].word}
    - await: ^:${party[1 - seat].nick}!\S+ PRIVMSG ${nick} :(.*)
      expect: match[1] === party[1 - seat].word
  join:
    - each: room
      set: {channel: "'#' + (room === 'own' ? player.name : room)"}
    - send: JOIN ${channel}
      await: '^\S+ 366 ${nick} ${channel} '
      set:
        names: reply.lines.filter(l => l.includes(' 353 ')).flatMap(l => l.split(' :')[1].split(' '))
      expect: names.includes(nick) || names.includes('@' + nick)
  say:
    send: PRIVMSG ${channel} :hello
  part: {send: "PART ${channel}", await: '^:${nick}!\S+ PART '}
  set topic:
    - set: {topic: fresh()}
    - send: TOPIC ${channel} :${topic}
      await: ^:${nick}!\S+ TOPIC \S+ :(.*)
      expect: match[1] === topic
  try to kick: {send: "KICK ${channel} ${nick}", await: '^\S+ 482 '}
  go away: {send: "AWAY :lunch", await: '^\S+ 306 '}
  come back: {send: AWAY, await: '^\S+ 305 '}

guards:
  first in: names.includes('@' + nick)

states:
  Away:
    send: USERHOST ${nick}
    await: '^\S+ 302 \S+ :\S+=(.)'
    expect: match[1] === '-'
