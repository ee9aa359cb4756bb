# Runs N random requests against an in-memory file system with folders, links
# and a quota. Requests that fail raise exceptions, which are counted by kind.
# size: 180000

.const int QUOTA = 60000

.sub main :main
    .param pmc argv
    .local pmc volume, names, outcomes, problem, kinds
    .local int requests, bytes_read
    .local string outcome
    requests = argv[1]
    $P0 = box 1969
    set_global 'seed', $P0
    $P0 = newclass 'Node'
    addattribute $P0, 'content'
    $P1 = subclass $P0, 'File'
    $P1 = subclass $P0, 'Folder'
    $P1 = subclass $P0, 'Link'
    $P0 = newclass 'Volume'
    addattribute $P0, 'root'
    addattribute $P0, 'used'
    volume = new 'Volume'
    names = split ' ', 'docs src music tmp notes draft index todo'
    outcomes = new 'Hash'
    bytes_read = 0
  next_request:
    push_eh failed
    $I0 = serve(volume, names)
    pop_eh
    bytes_read += $I0
    outcome = 'ok'
    goto count
  failed:
    .get_results (problem)
    pop_eh
    outcome = problem['message']
  count:
    $I0 = outcomes[outcome]
    inc $I0
    outcomes[outcome] = $I0
    dec requests
    if requests > 0 goto next_request

    kinds = split ',', 'ok,missing,exists,not a file,quota'
  next_kind:
    outcome = shift kinds
    $I0 = outcomes[outcome]
    print outcome
    print ': '
    say $I0
    if kinds goto next_kind
    print 'bytes read: '
    say bytes_read
    $P0 = getattribute volume, 'used'
    print 'bytes used: '
    say $P0
.end

.sub random_folder
    .param pmc names
    .local string path
    .local int depth
    depth = random_below(3)
    path = ''
  descend:
    if depth == 0 goto done
    $I0 = random_below(4)
    $S0 = names[$I0]
    path .= $S0
    path .= '/'
    dec depth
    goto descend
  done:
    .return (path)
.end

.sub serve
    .param pmc volume
    .param pmc names
    .local string path, folder
    .local int roll
    folder = random_folder(names)
    roll = random_below(100)
    $I0 = random_below(4)
    if roll < 12 goto named
    $I0 += 4
  named:
    $S0 = names[$I0]
    path = folder . $S0
    if roll < 8 goto make_folder
    if roll < 9 goto remove
    if roll < 12 goto measure
    if roll < 15 goto remove
    if roll < 18 goto make_link
    if roll < 55 goto write
    $P0 = volume.'find'(path)
    .tailcall $P0.'read'(volume)
  measure:
    $P0 = volume.'find'(path)
    .tailcall $P0.'size'()
  make_folder:
    $P0 = new 'Hash'
    volume.'create'(path, 'Folder', $P0)
    .return (0)
  make_link:
    # Links lead only to an index and never are one, so they cannot loop.
    $S0 = random_folder(names)
    $S0 .= 'index'
    path = folder . 'todo'
    volume.'create'(path, 'Link', $S0)
    .return (0)
  remove:
    volume.'remove'(path)
    .return (0)
  write:
    $I0 = random_below(900)
    volume.'append'(path, $I0)
    .return (0)
.end

.sub random_below
    .param int limit
    .local pmc state
    .local int seed
    state = get_global 'seed'
    seed = state
    seed *= 48271
    seed %= 2147483647
    state = seed
    seed %= limit
    .return (seed)
.end

.sub fail
    .param string kind
    .param string path
    $P0 = new 'Exception'
    $P0['message'] = kind
    $P1 = box path
    $P0['payload'] = $P1
    throw $P0
.end

.namespace ['Node']

.sub size :method
    .return (0)
.end

.sub grow :method
    .param int bytes
    .param string path
    fail('not a file', path)
.end

.namespace ['File']

.sub size :method
    $P0 = getattribute self, 'content'
    $I0 = $P0
    .return ($I0)
.end

.sub read :method
    .param pmc volume
    .tailcall self.'size'()
.end

.sub grow :method
    .param int bytes
    .param string path
    $P0 = getattribute self, 'content'
    $P0 += bytes
.end

.namespace ['Link']

.sub read :method
    .param pmc volume
    $P0 = getattribute self, 'content'
    $P1 = volume.'find'($P0)
    .tailcall $P1.'read'(volume)
.end

.namespace ['Folder']

.sub size :method
    .local pmc entries, it
    .local int total
    entries = getattribute self, 'content'
    it = iter entries
    total = 0
  next_entry:
    unless it goto done
    $S0 = shift it
    $P0 = entries[$S0]
    $I0 = $P0.'size'()
    total += $I0
    goto next_entry
  done:
    .return (total)
.end

.namespace ['Volume']

.sub init :vtable
    $P0 = new 'Folder'
    $P1 = new 'Hash'
    setattribute $P0, 'content', $P1
    setattribute self, 'root', $P0
    $P2 = box 0
    setattribute self, 'used', $P2
.end

# The entries of the folder that holds a path, and the last name in the path.
.sub locate :method
    .param string path
    .local pmc steps, node, entries
    .local string name
    steps = split '/', path
    node = getattribute self, 'root'
  descend:
    entries = getattribute node, 'content'
    name = shift steps
    unless steps goto arrived
    node = entries[name]
    if null node goto missing
    $I0 = isa node, 'Folder'
    if $I0 goto descend
  missing:
    fail('missing', path)
  arrived:
    .return (entries, name)
.end

.sub find :method
    .param string path
    ($P0, $S0) = self.'locate'(path)
    $P1 = $P0[$S0]
    unless null $P1 goto found
    fail('missing', path)
  found:
    .return ($P1)
.end

.sub create :method
    .param string path
    .param string kind
    .param pmc content
    ($P0, $S0) = self.'locate'(path)
    $I0 = exists $P0[$S0]
    unless $I0 goto vacant
    fail('exists', path)
  vacant:
    $P1 = new kind
    setattribute $P1, 'content', content
    $P0[$S0] = $P1
    .return ($P1)
.end

.sub remove :method
    .param string path
    $P0 = self.'find'(path)
    $I0 = $P0.'size'()
    $P1 = getattribute self, 'used'
    $P1 -= $I0
    ($P2, $S0) = self.'locate'(path)
    delete $P2[$S0]
.end

.sub append :method
    .param string path
    .param int bytes
    .local pmc used, node, problem
    used = getattribute self, 'used'
    $I0 = used
    $I0 += bytes
    if $I0 <= QUOTA goto look_up
    fail('quota', path)
  look_up:
    push_eh absent
    node = self.'find'(path)
    pop_eh
    goto write
  absent:
    .get_results (problem)
    pop_eh
    node = self.'create'(path, 'File', 0)
  write:
    node.'grow'(bytes, path)
    used += bytes
.end
