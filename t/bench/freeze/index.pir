# Freeze and thaw of one hash from N words to the numbers of the pages that have them, added in no order.
# size: 60000
# json: yes

.include 'timing.inc'

.sub build
    .param int n
    .local pmc index, pages
    .local int i, state, mentions
    index = new 'Hash'
    mentions = n * 6
    state = 1
    i = 0
  each_mention:
    .next_random()
    $I0 = state % n
    $S0 = $I0
    $S0 = 'word' . $S0
    pages = index[$S0]
    unless null pages goto add
    pages = new 'ResizablePMCArray'
    index[$S0] = pages
  add:
    $I0 = i / 50
    push pages, $I0
    inc i
    if i < mentions goto each_mention
    .return (index)
.end

# The sum does not depend on the order of the keys.
.sub walk
    .param pmc index
    .local pmc words, pages
    .local int total, check
    total = 0
    words = iter index
  each_word:
    unless words goto done
    $S0 = shift words
    check = length $S0
    $P0 = index[$S0]
    pages = iter $P0
  each_page:
    $I0 = shift pages
    .mix($I0)
    if pages goto each_page
    total += check
    goto each_word
  done:
    .return (total)
.end
