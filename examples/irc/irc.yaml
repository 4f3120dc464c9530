version: 1
name: IRC client
initial: Connected
final: Gone
states:
  Connected:
  Registered:
    regions:
      - initial: Lobby
        states: {Lobby: , Joined: choice, Channel: {initial: Member, states: [Member, Operator]}}
      - initial: Present
        states: [Present, Away]
transitions:
  - Connected -> Connected: join too early
  - Connected -> Registered: register
  - Registered -> Gone: quit
  - Registered: ping
  - Lobby: change nick
  - Lobby: whisper
  - Lobby -> Joined: join
  - Joined -> Operator: [first in]
  - Joined -> Channel: [else]
  - Channel: say
  - Channel -> Lobby: part
  - Operator: set topic
  - Member: try to kick
  - Present -> Away: go away
  - Away -> Present: come back
