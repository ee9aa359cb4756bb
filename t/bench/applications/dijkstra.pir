# Shortest paths from N sources over 5,000 towns, with edge objects and a binary heap.
# size: 80

.const int TOWNS = 5000

.sub main :main
    .param pmc argv
    .local int n, check
    .local pmc graph, distances, it
    n = argv[1]
    $P0 = box 1
    set_global 'seed', $P0
    $P0 = newclass 'Edge'
    addattribute $P0, 'target'
    addattribute $P0, 'weight'
    $P0 = newclass 'Heap'
    addattribute $P0, 'keys'
    addattribute $P0, 'items'
    graph = build_graph()
    check = 0
  source:
    $I0 = random(TOWNS)
    distances = shortest_paths(graph, $I0)
    it = iter distances
  tally:
    $I0 = shift it
    check *= 31
    check += $I0
    check %= 1000000007
    if it goto tally
    dec n
    if n > 0 goto source
    say check
.end

.sub build_graph
    .local pmc graph, edges, edge
    .local int town, roads
    graph = new 'ResizablePMCArray'
    town = 0
  next_town:
    edges = new 'ResizablePMCArray'
    roads = random(6)
    roads += 2
  road:
    edge = new 'Edge'
    $P0 = random(TOWNS)
    setattribute edge, 'target', $P0
    $P0 = random(100)
    inc $P0
    setattribute edge, 'weight', $P0
    push edges, edge
    dec roads
    if roads goto road
    push graph, edges
    inc town
    if town < TOWNS goto next_town
    .return (graph)
.end

.sub shortest_paths
    .param pmc graph
    .param int source
    .local pmc distances, heap, it, edge
    .local int town, distance, target, total
    distances = new 'ResizableIntegerArray'
    town = 0
  fill:
    push distances, 1000000
    inc town
    if town < TOWNS goto fill
    distances[source] = 0
    heap = new 'Heap'
    heap.'insert'(0, source)
  visit:
    $I0 = heap.'size'()
    unless $I0 goto done
    (distance, town) = heap.'extract'()
    $I0 = distances[town]
    if distance > $I0 goto visit
    $P0 = graph[town]
    it = iter $P0
  relax:
    unless it goto visit
    edge = shift it
    $P0 = getattribute edge, 'target'
    target = $P0
    $P0 = getattribute edge, 'weight'
    total = $P0
    total += distance
    $I0 = distances[target]
    if total >= $I0 goto relax
    distances[target] = total
    heap.'insert'(total, target)
    goto relax
  done:
    .return (distances)
.end

.namespace ['Heap']

.sub init :vtable :method
    $P0 = new 'ResizableIntegerArray'
    setattribute self, 'keys', $P0
    $P0 = new 'ResizableIntegerArray'
    setattribute self, 'items', $P0
.end

.sub size :method
    $P0 = getattribute self, 'keys'
    $I0 = elements $P0
    .return ($I0)
.end

.sub insert :method
    .param int key
    .param int item
    .local pmc keys, items
    .local int hole, parent
    keys = getattribute self, 'keys'
    items = getattribute self, 'items'
    hole = elements keys
  rise:
    if hole == 0 goto place
    parent = hole - 1
    parent /= 2
    $I0 = keys[parent]
    if $I0 <= key goto place
    keys[hole] = $I0
    $I0 = items[parent]
    items[hole] = $I0
    hole = parent
    goto rise
  place:
    keys[hole] = key
    items[hole] = item
.end

.sub extract :method
    .local pmc keys, items
    .local int top_key, top_item, key, item, size, hole, child
    keys = getattribute self, 'keys'
    items = getattribute self, 'items'
    top_key = keys[0]
    top_item = items[0]
    key = pop keys
    item = pop items
    size = elements keys
    if size == 0 goto done
    hole = 0
  sink:
    child = hole * 2
    inc child
    if child >= size goto place
    $I0 = keys[child]
    $I1 = child + 1
    if $I1 >= size goto chosen
    $I2 = keys[$I1]
    if $I2 >= $I0 goto chosen
    child = $I1
    $I0 = $I2
  chosen:
    if key <= $I0 goto place
    keys[hole] = $I0
    $I0 = items[child]
    items[hole] = $I0
    hole = child
    goto sink
  place:
    keys[hole] = key
    items[hole] = item
  done:
    .return (top_key, top_item)
.end

.namespace []

# A seeded random number below `bound`.
.sub random
    .param int bound
    $P0 = get_hll_global 'seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= bound
    .return ($I0)
.end
