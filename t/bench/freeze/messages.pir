# Freeze and thaw of N nested messages, as a web service has them: text, tags, and parts that may be absent.
# size: 20000
# json: yes

.include 'timing.inc'

.sub build
    .param int n
    .local pmc words, messages, message, author, parts
    .local int i, state, count
    words = split ' ', utf8:"the goat ate my \"hat\" again and caf\u00e9 was closed so we walked home in rain"
    messages = new 'ResizablePMCArray'
    state = 1
    i = 0
  each_message:
    message = new 'Hash'
    $I0 = i + 1000000
    message['id'] = $I0
    .next_random()
    author = new 'Hash'
    $I0 = state % 5000
    $S0 = $I0
    $S0 = 'user' . $S0
    author['name'] = $S0
    $I0 = state % 700
    author['followers'] = $I0
    message['author'] = author

    parts = new 'ResizableStringArray'
    count = state % 20
    count += 5
  each_word:
    .next_random()
    $I0 = state % 16
    $S0 = words[$I0]
    push parts, $S0
    dec count
    if count goto each_word
    $S0 = join ' ', parts
    message['text'] = $S0

    parts = new 'ResizablePMCArray'
    message['tags'] = parts
    count = state % 4
  each_tag:
    unless count goto place
    .next_random()
    $I0 = state % 300
    $S0 = $I0
    $S0 = 'tag' . $S0
    push parts, $S0
    dec count
    goto each_tag
  place:
    $I0 = state % 3
    if $I0 goto add
    parts = new 'ResizablePMCArray'
    $I0 = state % 90000
    $N0 = $I0
    $N0 /= 1000.0
    push parts, $N0
    $N0 /= 7.0
    push parts, $N0
    message['place'] = parts
  add:
    push messages, message
    inc i
    if i < n goto each_message
    .return (messages)
.end

.sub walk
    .param pmc messages
    .local pmc it, message
    .local int check
    check = 0
    it = iter messages
  each_message:
    unless it goto done
    message = shift it
    $I0 = message['id']
    .mix($I0)
    $I0 = message['author'; 'followers']
    .mix($I0)
    $S0 = message['text']
    $I0 = length $S0
    .mix($I0)
    $P0 = message['tags']
    $I0 = elements $P0
    .mix($I0)
    $P0 = message['place']
    if null $P0 goto each_message
    $N0 = $P0[1]
    $N0 *= 1000000.0
    $I0 = $N0
    .mix($I0)
    goto each_message
  done:
    .return (check)
.end
